package ir

import (
	"encoding/binary"
	"encoding/hex"
	"strings"
	"unsafe"

	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/tensor"
)

// denseKey identifies a short constant by its source text.
type denseKey struct {
	literal string
	typ     *Type
}

const maxCachedLiteral = 64

// denseAttr reads dense<...>, dense_resource<...> or sparse<...>. The type comes
// last but says how to read the elements, so they are passed over at first.
func (p *Parser) denseAttr() Attribute {
	start := p.pos
	keyword := p.word()
	open, end := p.pos, p.angleEnd()
	p.seek(end)
	p.Expect(":")
	t := p.Type()
	if n := t.Len(); n > 0 && n <= hostmemory.MaxSplatList && !t.dtype.IsFloat() {
		p.spend(8 * int64(n)) // an op may spell it out as a list
	}
	after := p.pos
	key := denseKey{p.src[start:end], t}
	if len(key.literal) > maxCachedLiteral {
		key = denseKey{}
	} else if attr, ok := p.caches.dense[key]; ok {
		return attr
	}
	defer p.seek(after)
	if t.kind == CustomKind {
		return OpaqueAttr(p.opaque(start, end) + " : " + t.text)
	}
	if t.Len() == Dynamic {
		p.failAt(start, "%w", uncountable(t))
	}
	p.seek(open + 1)
	var data *tensor.Tensor
	switch keyword {
	case "dense":
		data = p.denseElements(t)
	case "dense_resource":
		data = p.resourceElements(t)
	}
	if data == nil {
		return &DenseAttr{typ: t, unread: p.opaque(start, end)}
	}
	p.Expect(">")
	attr, err := DenseOf(t, data)
	if err != nil {
		p.failAt(start, "%w", err)
	}
	if key.typ != nil {
		p.caches.dense[key] = attr
	}
	return attr
}

// denseElements returns every element or one for all, or nil if no dtype holds them.
func (p *Parser) denseElements(t *Type) *tensor.Tensor {
	dtype, width := storageOf(t.elem)
	switch {
	case dtype == tensor.Invalid, dtype != t.dtype && p.next() == '"':
		return nil
	case dtype.IsPlain() && p.next() == '"':
		start := p.pos
		return p.rawElements(start, t, p.hexBytes(start, p.unescaped()))
	}
	defer func(usual int64) { p.tokenCost = usual }(p.tokenCost)
	p.tokenCost = 4 * int64(dtype.Size()) // as the elements grow
	reader := elementReader{Parser: p, dtype: dtype, width: width}
	switch {
	case p.next() == '[':
		reader.nested(t, 0)
	case p.next() != '>':
		reader.element()
	case t.Len() > 0:
		p.Errorf("there are no elements, but %v has %d", t, t.Len())
	}
	return reader.tensor()
}

func (p *Parser) hexBytes(pos int, text string) []byte {
	digits, ok := strings.CutPrefix(text, "0x")
	data := make([]byte, len(digits)/2)
	if _, err := hex.Decode(data, unsafe.Slice(unsafe.StringData(digits), len(digits))); !ok || err != nil {
		p.failAt(pos, "the string must be 0x and pairs of hexadecimal digits")
	}
	return data
}

// rawElements returns little-endian data as every element of t or one for all.
func (p *Parser) rawElements(pos int, t *Type, data []byte) *tensor.Tensor {
	dtype, n := t.dtype, t.Len()
	if dtype == tensor.Bool && len(data) == (n+7)/8 { // MLIR long wrote a bit for each
		bools := make([]bool, n)
		for i := range bools {
			bools[i] = data[i/8]>>(i%8)&1 != 0
		}
		return tensor.Vector(bools...)
	}
	if len(data) != dtype.Size() && len(data) != n*dtype.Size() {
		p.failAt(pos, "there are %d bytes, but %v takes %d", len(data), t, n*dtype.Size())
	}
	elements, _ := tensor.FromBytes(dtype, data, len(data)/dtype.Size()) // the size fits
	return elements
}

// elementReader collects the elements of a constant. It grows with the text, so a
// type that claims more than is there costs nothing.
type elementReader struct {
	*Parser
	dtype   tensor.DType
	width   int
	data    []byte
	strings []string
}

func (r *elementReader) nested(t *Type, axis int) {
	if axis == len(t.dims) {
		r.element()
		return
	}
	start, n := r.pos, 0
	r.List("[", "]", func() {
		r.nested(t, axis+1)
		n++
	})
	if n != t.dims[axis] {
		r.failAt(start, "the list has %d items, but dimension %d of %v has %d", n, axis, t, t.dims[axis])
	}
}

func (r *elementReader) element() {
	switch {
	case r.dtype == tensor.String:
		r.strings = append(r.strings, r.Quoted())
	case r.dtype.IsComplex():
		r.Expect("(")
		r.scalar(r.dtype.Real())
		r.Expect(",")
		r.scalar(r.dtype.Real())
		r.Expect(")")
	default:
		r.scalar(r.dtype)
	}
}

func (r *elementReader) scalar(dtype tensor.DType) {
	var bits uint64
	if dtype == tensor.Bool && letterChar.has(r.next()) {
		if r.Bool() {
			bits = 1
		}
	} else {
		pos := r.pos
		switch text, _ := r.number(); {
		case dtype.IsFloat():
			bits = r.floatBits(pos, text, dtype)
		case dtype == tensor.Bool:
			bits = r.integerBits(pos, text, 1, false) & 1
		default:
			bits = r.extendedBits(pos, text, dtype, r.width)
		}
	}
	r.data = binary.LittleEndian.AppendUint64(r.data, bits)[:len(r.data)+dtype.Size()]
}

func (r *elementReader) tensor() *tensor.Tensor {
	if r.dtype == tensor.String {
		return tensor.Vector(r.strings...)
	}
	t, _ := tensor.FromBytes(r.dtype, r.data, len(r.data)/r.dtype.Size()) // the size fits
	return t
}

// The brackets of the section, at the end of a file, that holds resources.
const metadataStart, metadataEnd = "{-#", "#-}"

// resourceElements returns the elements that the named resource holds, or nil if
// the file lacks it, as it does when constants were elided.
func (p *Parser) resourceElements(t *Type) *tensor.Tensor {
	start := p.pos
	name := p.name()
	if p.resources == nil {
		p.resources = map[string]string{}
		if section := strings.LastIndex(p.src, metadataStart); section > p.pos && strings.Contains(p.src[section:], metadataEnd) {
			after := p.pos
			p.seek(section)
			p.metadata()
			p.seek(after)
		}
	}
	blob, ok := p.resources[name]
	if !ok {
		return nil
	}
	const alignmentSize = 4   // a blob begins with the alignment that it wants
	p.spend(int64(len(blob))) // for each use
	data := p.hexBytes(start, blob)
	if len(data) < alignmentSize || !t.dtype.IsPlain() {
		p.failAt(start, "resource %s does not hold a %v", name, t)
	}
	return p.rawElements(start, t, data[alignmentSize:])
}

// metadata reads the section of resources, and keeps those of the builtin dialect.
func (p *Parser) metadata() {
	if p.resources == nil {
		p.resources = map[string]string{}
	}
	entries := func(open, end string, entry func(key string)) {
		p.List(open, end, func() {
			key := p.name()
			p.Expect(":")
			entry(key)
		})
	}
	entries(metadataStart, metadataEnd, func(section string) {
		entries("{", "}", func(owner string) {
			entries("{", "}", func(name string) {
				if p.next() != '"' {
					p.word()
				} else if blob := p.unescaped(); section == "dialect_resources" && owner == "builtin" {
					p.resources[name] = blob
				}
			})
		})
	})
}
