package ir

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/tensor"
)

// maxRank bounds the dimensions of a type in text.
const maxRank = 256

// TensorVerifier is a [TypeDef] or an [Attribute] with rules for the tensor types
// that have it as their element type or their encoding. The parser checks them.
type TensorVerifier interface {
	VerifyTensor(t *Type) error
}

var (
	scalarsByName = func() map[string]*Type {
		byName := map[string]*Type{}
		for _, dtype := range tensor.DTypes() {
			if dtype.IsPlain() {
				byName[Scalar(dtype).text] = Scalar(dtype)
			}
		}
		return byName
	}()

	// otherScalar matches MLIR's scalar types that have no dtype.
	otherScalar = regexp.MustCompile(`^([su]?i\d{1,8}|none|tf32|f80|f128|f\dE\dM\d\w*)$`)
)

// Type reads a type.
func (p *Parser) Type() *Type {
	// The text of a tensor type is all that there is of it, so one seen before
	// needs no second look.
	if rest := p.src[p.pos:]; strings.HasPrefix(rest, "tensor<") {
		text := rest[:strings.IndexByte(rest, '>')+1]
		if t := p.caches.types[text]; t != nil {
			p.seek(p.pos + len(text))
			return t
		}
	}
	p.nest()
	t := p.newType()
	p.unnest()
	if t.kind != ScalarKind && p.caches.types[t.text] == nil {
		p.spend(2*hostmemory.BytesPerName + int64(len(t.text)))
		p.caches.types[t.text] = t
	}
	return t
}

func (p *Parser) newType() *Type {
	switch p.next() {
	case '(':
		inputs := p.typeList(nil)
		p.Expect("->")
		return Function(inputs, p.resultList(nil))
	case '!':
		value, text := p.dialectSymbol('!')
		if value == nil {
			return Custom(OpaqueType(text))
		}
		return value.(*Type)
	}
	start, word := p.pos, p.peekWord()
	if t, ok := scalarsByName[word]; ok {
		p.word()
		return t
	}
	switch word {
	case "tensor":
		p.word()
		return p.tensorType(start)
	case "tuple":
		p.word()
		var members []*Type
		p.List("<", ">", func() { members = append(members, p.Type()) })
		return Tuple(members...)
	case "complex":
		p.Expect(word, "<")
		text := "complex<" + p.Type().text + ">"
		if p.Expect(">"); scalarsByName[text] != nil {
			return scalarsByName[text]
		}
		return Custom(OpaqueType(text))
	case "memref", "vector":
		if p.word(); p.next() != '<' {
			p.expected("'<'")
		}
		return Custom(OpaqueType(p.opaque(start, p.bracketEnd(p.pos))))
	}
	if !otherScalar.MatchString(word) {
		p.expected("a type")
	}
	return Custom(OpaqueType(p.Word()))
}

func (p *Parser) tensorType(start int) *Type {
	p.Expect("<")
	var dims []int
	ranked := !p.Take("*")
	if !ranked {
		p.times()
	}
	for ranked && (p.next() == '?' || digitChar.has(p.next())) {
		if dims = append(dims, p.Dim()); len(dims) > maxRank {
			p.refuseAt(start, "the type has more than %d dimensions", maxRank)
		}
		p.times()
	}
	elem := p.Type()
	if elem.kind != ScalarKind && elem.kind != CustomKind {
		p.failAt(start, "a tensor cannot have elements of type %.80v", elem)
	}
	var encoding Attribute
	if ranked && p.Take(",") {
		encoding = p.Attr()
	}
	end := p.pos + 1
	p.Expect(">")
	t := tensorType(elem, ranked, dims, encoding)
	for _, part := range []any{elem.def, encoding} {
		if verifier, ok := part.(TensorVerifier); ok {
			if err := verifier.VerifyTensor(t); err != nil {
				p.failAt(start, "%w", err)
			}
		}
	}
	if encoding == nil && elem.kind == ScalarKind && p.src[start:end] != t.text { // another spelling
		p.spend(hostmemory.BytesPerName)
		p.caches.types[p.src[start:end]] = t
	}
	return t
}

// times reads the x after a dimension, which is no token of its own.
func (p *Parser) times() {
	if p.next() != 'x' {
		p.expected("'x'")
	}
	p.seek(p.pos + 1)
}

// Dim reads the size of a dimension: decimal digits, or ? for [Dynamic].
func (p *Parser) Dim() int {
	if p.Take("?") {
		return Dynamic
	}
	if !digitChar.has(p.next()) {
		p.expected("a size or '?'")
	}
	start := p.pos
	text := p.token(p.span(start, digitChar))
	size, err := strconv.Atoi(text)
	if err != nil {
		p.failAt(start, "dimension %.40s is too large", text)
	}
	return size
}

// Shape reads dimensions with an x between them, such as 2x?x3.
func (p *Parser) Shape() []int {
	dims := []int{p.Dim()}
	for p.next() == 'x' {
		p.times()
		dims = append(dims, p.Dim())
	}
	return dims
}

// Types reads one or more types separated by commas.
func (p *Parser) Types() []*Type {
	types := []*Type{p.Type()}
	for p.Take(",") {
		types = append(types, p.Type())
	}
	return types
}

// typeList appends the types that stand in parentheses.
func (p *Parser) typeList(dst []*Type) []*Type {
	p.List("(", ")", func() { dst = append(dst, p.Type()) })
	return dst
}

// resultList appends the types after an arrow: one, or any number in parentheses.
func (p *Parser) resultList(dst []*Type) []*Type {
	if p.next() == '(' {
		return p.typeList(dst)
	}
	return append(dst, p.Type())
}
