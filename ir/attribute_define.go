package ir

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/tensor"
)

// Enum is the text of an attribute type T whose values are a few names. T's
// methods call it:
//
//	type Rounding uint8
//
//	var roundings = ir.DefineEnum[Rounding]("demo<rounding>", "UP", "DOWN")
//
//	func (r Rounding) AppendAttr(dst []byte) []byte { return roundings.Append(dst, r) }
//	func (r Rounding) String() string               { return roundings.Name(r) }
type Enum[T ~uint8] struct {
	prefix string
	names  []string
}

// DefineEnum registers an enum whose value i has names[i]. The form "demo<rounding>"
// is written #demo<rounding UP>, and "demo.rounding" is written #demo.rounding<UP>.
func DefineEnum[T interface {
	~uint8
	Attribute
}](form string, names ...string) *Enum[T] {
	e := &Enum[T]{prefix: "#" + form + "<", names: names}
	if open, ok := strings.CutSuffix(form, ">"); ok {
		e.prefix = "#" + open + " "
	}
	shortForms.Store(reflect.TypeFor[T](), &shortForm{
		parse:  func(p *Parser) Attribute { return e.Parse(p) },
		name:   func(a Attribute) string { return e.Name(T(reflect.Indirect(reflect.ValueOf(a)).Uint())) },
		lookup: func(name string) (Attribute, bool) { return e.Lookup(name) },
	})
	DefineAttr(strings.NewReplacer("<", ".", ">", "").Replace(form), func(p *Parser) Attribute {
		if !p.Take("<") {
			return e.Parse(p)
		}
		value := e.Parse(p)
		p.Expect(">")
		return value
	})
	return e
}

// Parse reads the bare name of a value.
func (e *Enum[T]) Parse(p *Parser) T {
	value, ok := e.Lookup(p.peekWord())
	if !ok {
		p.expected("one of " + strings.Join(e.names, ", "))
	}
	p.word()
	return value
}

// Name returns the name of v, or its number if it has none.
func (e *Enum[T]) Name(v T) string {
	if int(v) >= len(e.names) {
		return strconv.Itoa(int(v))
	}
	return e.names[v]
}

// Lookup returns the value with the given name, or false if there is none.
func (e *Enum[T]) Lookup(name string) (T, bool) {
	i := slices.Index(e.names, name)
	return T(max(i, 0)), i >= 0
}

// Append appends the MLIR text of v.
func (e *Enum[T]) Append(dst []byte, v T) []byte {
	return append(append(append(dst, e.prefix...), e.Name(v)...), '>')
}

// Struct is the text of an attribute type T that is written as named fields:
// #demo.window<size = 2, strides = [1, 1]>. T's AppendAttr method calls it.
type Struct[T any] struct {
	name         string
	fields       []structField
	abbreviation func(*Parser) (T, bool)
}

type structField struct {
	name     string
	index    int
	optional bool
}

// DefineStruct registers the struct T as the attribute with the given name, such
// as "demo.window". Each field is a bool, int, float64, string, []int or
// [Attribute], named by its tag: `ir:"size"`. With `ir:"size,optional"` it is left
// out when it is zero or empty. If T has a method Verify() error, the parser calls it.
func DefineStruct[T Attribute](name string) *Struct[T] {
	s := &Struct[T]{name: name}
	for f := range reflect.TypeFor[T]().Fields() {
		tag, optional := strings.CutSuffix(f.Tag.Get("ir"), ",optional")
		if tag == "" || !isAttrType(f.Type) {
			panic(fmt.Sprintf("ir: defining #%s: field %s needs a tag and a type that an attribute can have", name, f.Name))
		}
		s.fields = append(s.fields, structField{tag, f.Index[0], optional})
	}
	shortForms.Store(reflect.TypeFor[T](), &shortForm{parse: s.parse})
	DefineAttr(name, s.parse)
	return s
}

// Append appends the MLIR text of value.
func (s *Struct[T]) Append(dst []byte, value T) []byte {
	dst = append(append(append(dst, '#'), s.name...), '<')
	all, separator := reflect.ValueOf(value), ""
	for _, f := range s.fields {
		v := all.Field(f.index)
		if f.optional && (v.IsZero() || v.Kind() == reflect.Slice && v.Len() == 0) {
			continue
		}
		dst = append(append(append(dst, separator...), f.name...), " = "...)
		dst, separator = appendPlain(dst, v, false), ", "
	}
	return append(dst, '>')
}

// Abbreviate adds a second way to write the attribute, and returns s. The function
// is called after the '<'; unless it reads the value, the fields are expected.
func (s *Struct[T]) Abbreviate(parse func(p *Parser) (T, bool)) *Struct[T] {
	s.abbreviation = parse
	return s
}

func (s *Struct[T]) parse(p *Parser) Attribute {
	start := p.pos
	p.Expect("<")
	if s.abbreviation != nil {
		if value, ok := s.abbreviation(p); ok {
			p.Expect(">")
			return any(value).(Attribute)
		}
	}
	var value T
	all, given := reflect.ValueOf(&value).Elem(), make([]bool, len(s.fields))
	for more := !p.Take(">"); more; {
		pos := p.pos
		name := p.word()
		i := slices.IndexFunc(s.fields, func(f structField) bool { return f.name == name })
		if i < 0 {
			p.failAt(pos, "#%s has no field %s", s.name, name)
		} else if given[i] {
			p.failAt(pos, "field %s is given twice", name)
		}
		p.Expect("=")
		p.plain(all.Field(s.fields[i].index))
		given[i] = true
		if more = p.Take(",") && p.next() != '>'; !more {
			p.Expect(">")
		}
	}
	for i, f := range s.fields {
		if !given[i] && !f.optional && all.Field(f.index).Kind() != reflect.Slice {
			p.failAt(start, "#%s needs the field %s", s.name, f.name)
		}
	}
	if verifier, ok := any(value).(interface{ Verify() error }); ok {
		if err := verifier.Verify(); err != nil {
			p.failAt(start, "#%s: %w", s.name, err)
		}
	}
	return any(value).(Attribute)
}

// DefineAttr registers how to read the attribute with the given name, such as
// "demo.window" for #demo.window<...>. The function is called after the name. Like
// [Define], DefineAttr is meant for a package-level variable, and panics if the
// name is taken. It returns the name.
func DefineAttr(name string, parse func(p *Parser) Attribute) string {
	return defineSymbol("#"+name, parse)
}

// DefineType is [DefineAttr] for a type, such as "demo.queue" for !demo.queue<...>.
// The function mostly returns [Custom] of a [TypeDef].
func DefineType(name string, parse func(p *Parser) *Type) string {
	return defineSymbol("!"+name, func(p *Parser) Attribute { return parse(p) })
}

var (
	symbolParsers sync.Map // a name with its sigil → func(*Parser) Attribute
	shortForms    sync.Map // reflect.Type → *shortForm
)

var _ = DefineType("tf_type.string", func(*Parser) *Type { return Scalar(tensor.String) })

func defineSymbol(name string, parse func(*Parser) Attribute) string {
	if _, taken := symbolParsers.LoadOrStore(name, parse); taken {
		panic(fmt.Sprintf("ir: %s is defined twice", name))
	}
	return name[1:]
}

// lookupSymbolParser returns how to read a type or attribute, or nil, and the
// spelling that its name is in.
func lookupSymbolParser(sigil byte, dialect, mnemonic string) (func(*Parser) Attribute, *Spelling) {
	if parse, ok := symbolParsers.Load(string(sigil) + dialect + "." + mnemonic); ok {
		return parse.(func(*Parser) Attribute), OwnNames
	}
	if s, ok := lookupSpelling(dialect); ok {
		parse, _ := lookupSymbolParser(sigil, s.Dialect, mnemonic)
		return parse, s
	}
	return nil, OwnNames
}

// shortForm is how an enum or a struct is written where its Go type is known.
type shortForm struct {
	parse func(*Parser) Attribute
	// For an enum only:
	name   func(Attribute) string
	lookup func(string) (Attribute, bool)
}

func lookupShortForm(t reflect.Type) (*shortForm, bool) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	form, ok := shortForms.Load(t)
	if !ok {
		return nil, false
	}
	return form.(*shortForm), true
}
