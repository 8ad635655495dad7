package npz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/tensor"
)

// An .npy file is a magic string, a version, the length of a header, the header as
// a Python dictionary, and the elements. The npyio package is of no help here: it
// panics on a damaged header, and takes the shape to write from nested Go arrays.
const (
	magic           = "\x93NUMPY"
	maxHeaderSize   = 1<<16 - 1
	headerAlignment = 64
)

var headerPattern = regexp.MustCompile(
	`^\{'descr': '([<>|])([a-zA-Z])(\d*)', 'fortran_order': (True|False), 'shape': \(([\dL, ]*)\),? ?\}\s*$`)

// codes holds NumPy's name for each dtype that it has: a kind and a size in bytes.
var codes = map[tensor.DType]string{
	tensor.Bool: "b1",
	tensor.I8:   "i1", tensor.I16: "i2", tensor.I32: "i4", tensor.I64: "i8",
	tensor.U8: "u1", tensor.U16: "u2", tensor.U32: "u4", tensor.U64: "u8",
	tensor.F16: "f2", tensor.F32: "f4", tensor.F64: "f8",
	tensor.C64: "c8", tensor.C128: "c16",
}

type header struct {
	dtype     tensor.DType
	shape     tensor.Shape
	itemSize  int
	wordSize  int // of the numbers or characters that make up an item
	bigEndian bool
	fortran   bool
}

func readHeader(r io.Reader) (*header, error) {
	prefix := make([]byte, len(magic)+2)
	if _, err := io.ReadFull(r, prefix); err != nil || !bytes.HasPrefix(prefix, []byte(magic)) {
		return nil, errors.New("not a NumPy array")
	}
	var size [4]byte
	sizeBytes := size[:]
	if major := prefix[len(magic)]; major == 1 {
		sizeBytes = size[:2]
	}
	if _, err := io.ReadFull(r, sizeBytes); err != nil {
		return nil, err
	}
	text := make([]byte, min(binary.LittleEndian.Uint32(size[:]), maxHeaderSize))
	if _, err := io.ReadFull(r, text); err != nil {
		return nil, err
	}
	return parseHeader(string(text))
}

func parseHeader(text string) (*header, error) {
	match := headerPattern.FindStringSubmatch(text)
	if match == nil {
		return nil, fmt.Errorf("not an array of bools, numbers or strings: %.100q", strings.TrimSpace(text))
	}
	kind, count := match[2], match[3]
	h := &header{bigEndian: match[1] == ">", fortran: match[4] == "True"}
	for dtype, code := range codes {
		if code == kind+count {
			h.dtype, h.itemSize, h.wordSize = dtype, dtype.Size(), dtype.Real().Size()
		}
	}
	if chars, err := strconv.ParseInt(count, 10, 28); err == nil && (kind == "S" || kind == "U") {
		h.dtype, h.wordSize = tensor.String, 1
		if kind == "U" {
			h.wordSize = 4
		}
		h.itemSize = int(chars) * h.wordSize
	}
	switch {
	case kind == "O":
		return nil, errors.New("it holds pickled Python objects; save strings with dtype S or U")
	case h.dtype == tensor.Invalid:
		return nil, fmt.Errorf("dtype %s%s is not supported", kind, count)
	}
	for field := range strings.FieldsFuncSeq(match[5], func(c rune) bool { return c < '0' || c > '9' }) {
		dim, err := strconv.Atoi(field)
		if err != nil {
			return nil, err
		}
		h.shape = append(h.shape, dim)
	}
	return h, h.shape.Check()
}

// readArray reads an .npy file of the given size.
func readArray(r io.Reader, size int64, meter *hostmemory.Meter) (*tensor.Tensor, error) {
	h, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	if int64(h.shape.Len()) > size/int64(max(h.itemSize, 1)) {
		return nil, fmt.Errorf("%d bytes are too few for %v%v", size, h.dtype, h.shape)
	}
	need := int64(h.shape.Len()) * int64(h.itemSize+h.dtype.Size()) // as it is read, and decoded
	if h.dtype != tensor.String && !h.fortran {
		need /= 2
	}
	if err := meter.Spend(need); err != nil {
		return nil, err
	}
	data := make([]byte, h.shape.Len()*h.itemSize)
	if _, err := io.ReadFull(r, data); err != nil {
		return nil, err
	}
	if h.bigEndian {
		for i := 0; i < len(data); i += h.wordSize {
			slices.Reverse(data[i : i+h.wordSize])
		}
	}
	if !h.fortran {
		return h.decode(data)
	}
	slices.Reverse(h.shape)
	t, err := h.decode(data)
	if err != nil {
		return nil, err
	}
	reversed := make([]int, t.Rank())
	for i := range reversed {
		reversed[i] = t.Rank() - 1 - i
	}
	return kernel.Transpose(t, reversed), nil
}

func (h *header) decode(data []byte) (*tensor.Tensor, error) {
	if h.dtype != tensor.String {
		return tensor.FromBytes(h.dtype, data, h.shape...)
	}
	items := make([]string, h.shape.Len())
	for i := range items {
		item := data[i*h.itemSize : (i+1)*h.itemSize]
		if h.wordSize > 1 {
			item = utf32ToUTF8(item)
		}
		items[i] = string(bytes.TrimRight(item, "\x00"))
	}
	return tensor.Wrap(items, h.shape...)
}

func utf32ToUTF8(units []byte) (text []byte) {
	for ; len(units) > 0; units = units[4:] {
		text = utf8.AppendRune(text, rune(binary.LittleEndian.Uint32(units)))
	}
	return text
}

func writeArray(w io.Writer, t *tensor.Tensor) error {
	if t == nil {
		return errors.New("the tensor is nil")
	}
	descr, data, err := encode(t)
	if err != nil {
		return err
	}
	var dims strings.Builder
	for _, dim := range t.Shape() {
		fmt.Fprintf(&dims, "%d,", dim)
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, dims.String())
	const fixed = len(magic + "vvnn\n")
	text += strings.Repeat(" ", -(fixed+len(text))&(headerAlignment-1)) + "\n"
	if len(text) > maxHeaderSize {
		return fmt.Errorf("rank %d is too high", t.Rank())
	}
	head := binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text)))
	if _, err := w.Write(append(head, text...)); err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}

// encode returns NumPy's name for t's type, and the elements in that type.
func encode(t *tensor.Tensor) (descr string, data []byte, err error) {
	switch dtype := t.DType(); {
	case dtype == tensor.String:
		items, width := tensor.Data[string](t), 1
		for _, item := range items {
			width = max(width, len(item))
		}
		data = make([]byte, len(items)*width)
		for i, item := range items {
			copy(data[i*width:], item)
		}
		return "|S" + strconv.Itoa(width), data, nil
	case !dtype.IsPlain():
		return "", nil, fmt.Errorf("NumPy has no %v elements", dtype)
	case dtype.IsFloat() && codes[dtype] == "":
		return encode(tensor.FromFloats(tensor.F32, t.Floats(), t.Len()))
	}
	return "<" + codes[t.DType().Storage()], t.Bytes(), nil
}
