package checkpoint

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strings"

	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/pb"
)

// A partitioned variable is saved as slices of one tensor, each under a key of its
// own, and may be restored into other slices than it was saved from.

// wholeLength is the length of an extent that spans its dimension.
const wholeLength = -1

// box is a rectangular part of a tensor.
type box struct{ start, size tensor.Shape }

// newBox returns the part of a tensor that the extents select.
func newBox(full tensor.Shape, extents []*pb.Slice_Extent) (box, error) {
	if len(extents) != len(full) {
		return box{}, fmt.Errorf("a slice has %d dimensions, but the shape is %v", len(extents), full)
	}
	b := box{make(tensor.Shape, len(full)), make(tensor.Shape, len(full))}
	for i, extent := range extents {
		b.start[i], b.size[i] = int(extent.GetStart()), int(lengthOf(extent))
		if b.size[i] == wholeLength {
			b.size[i] = full[i]
		}
		if b.start[i] < 0 || b.size[i] < 0 || b.size[i] > full[i]-b.start[i] {
			return box{}, fmt.Errorf("a slice lies outside the shape %v", full)
		}
	}
	return b, nil
}

func lengthOf(extent *pb.Slice_Extent) int64 {
	if extent.Length == nil {
		return wholeLength
	}
	return extent.GetLength()
}

// rows calls visit for each run of neighbouring elements in b, with its position in
// the full tensor and in a tensor of b's size.
func (b box) rows(full tensor.Shape, visit func(inFull, inPart, n int)) {
	strides, n := full.Strides(), 1
	if len(full) > 0 {
		n = b.size[len(full)-1]
	}
	for inPart := 0; inPart < b.size.Len(); inPart += n {
		inFull := 0
		for d, rest := len(full)-1, inPart; d >= 0; d-- {
			inFull += (b.start[d] + rest%b.size[d]) * strides[d]
			rest /= b.size[d]
		}
		visit(inFull, inPart, n)
	}
}

func copyElements(dst *tensor.Tensor, to int, src *tensor.Tensor, from, n int) {
	if dst.DType() == tensor.String {
		piecewise.Copy(tensor.Data[string](dst)[to:], tensor.Data[string](src)[from:from+n])
		return
	}
	size := dst.DType().Size()
	piecewise.Copy(dst.Bytes()[to*size:], src.Bytes()[from*size:(from+n)*size])
}

// assemble joins the slices that entry lists. It reads them first, so that only a
// shape that the shards bear out is allocated.
func (r *Reader) assemble(key string, entry *pb.BundleEntry) (*tensor.Tensor, error) {
	dtype, full := entry.GetDtype().Storage(), entry.GetShape().Dims()
	if err := full.Check(); err != nil {
		return nil, err
	}
	var unread int64
	for _, s := range r.shards {
		unread += s.size
	}
	boxes, parts := make([]box, len(entry.GetSlices())), make([]*tensor.Tensor, len(entry.GetSlices()))
	missing := full.Len()
	for i, slice := range entry.GetSlices() {
		var stored pb.BundleEntry
		err := r.lookup(sliceKey(key, slice), &stored)
		if err == nil {
			boxes[i], err = newBox(full, slice.GetExtent())
		}
		if err == nil {
			parts[i], err = r.read(nil, &stored)
		}
		if err != nil {
			return nil, err
		}
		missing, unread = missing-parts[i].Len(), unread-stored.GetSize()
		if missing < 0 || unread < 0 || parts[i].DType() != dtype || !parts[i].Shape().Equal(boxes[i].size) {
			return nil, fmt.Errorf("a slice of %v%v does not fit the others", parts[i].DType(), parts[i].Shape())
		}
	}
	if missing > 0 {
		return nil, errors.New("its slices do not cover it")
	}
	whole := tensor.Zeros(dtype, full...)
	for i, b := range boxes {
		b.rows(full, func(inFull, inPart, n int) { copyElements(whole, inFull, parts[i], inPart, n) })
	}
	return whole, nil
}

// sliceKey returns the key of one slice, in an encoding whose bytes sort as its
// values do.
func sliceKey(name string, slice *pb.Slice) string {
	key := appendOrdered(nil, 0)
	for _, c := range []byte(name) {
		if key = append(key, c); c == 0x00 || c == 0xff {
			key = append(key, ^c)
		}
	}
	key = appendOrdered(append(key, 0x00, 0x01), uint64(len(slice.GetExtent())))
	for _, extent := range slice.GetExtent() {
		key = appendOrderedSigned(appendOrderedSigned(key, extent.GetStart()), lengthOf(extent))
	}
	return string(key)
}

// appendOrdered writes a count of bytes, and x in that many.
func appendOrdered(dst []byte, x uint64) []byte {
	n := (bits.Len64(x) + 7) / 8
	return append(append(dst, byte(n)), binary.BigEndian.AppendUint64(nil, x)[8-n:]...)
}

// appendOrderedSigned writes x in as few bytes as leave 7 bits of each for it, and
// inverts one leading bit for each byte.
func appendOrderedSigned(dst []byte, x int64) []byte {
	sign := x >> 63
	n := bits.Len64(uint64(x^sign))/7 + 1
	code := binary.BigEndian.AppendUint64([]byte{byte(sign), byte(sign)}, uint64(x))[10-n:]
	for i := range n {
		code[i/8] ^= 0x80 >> (i % 8)
	}
	return append(dst, code...)
}

// Part reads the part of a tensor that a restore op's specification selects. That is
// the full shape and then each dimension's extent, as in "10 5 0,4:-", or empty for all.
// A part that was saved in one piece is read into memory from allocate.
func (r *Reader) Part(key, spec string, allocate Allocator) (*tensor.Tensor, error) {
	fields := strings.Fields(spec)
	if len(fields) == 0 {
		return r.tensorIn(allocate, key)
	}
	slice := &pb.Slice{}
	for text := range strings.SplitSeq(fields[len(fields)-1], ":") {
		extent := &pb.Slice_Extent{}
		if text != "-" {
			extent.Length = new(int64)
			if _, err := fmt.Sscanf(text, "%d,%d", &extent.Start, extent.Length); err != nil {
				return nil, fmt.Errorf("slice %q: %w", spec, err)
			}
		}
		slice.Extent = append(slice.Extent, extent)
	}
	var entry pb.BundleEntry
	if err := r.lookup(key, &entry); err != nil {
		return nil, err
	}
	full := entry.GetShape().Dims()
	if fmt.Sprint(fields[:len(fields)-1]) != fmt.Sprint(full) {
		return nil, fmt.Errorf("slice %q is of another shape than the saved %v", spec, full)
	}
	b, err := newBox(full, slice.GetExtent())
	if err != nil {
		return nil, err
	}
	if own := sliceKey(key, slice); r.entries[own] != nil {
		return r.tensorIn(allocate, own) // it was saved in the same slices
	}
	whole, err := r.Tensor(key)
	if err != nil {
		return nil, err
	}
	part := tensor.Zeros(whole.DType(), b.size...)
	b.rows(full, func(inFull, inPart, n int) { copyElements(part, inPart, whole, inFull, n) })
	return part, nil
}
