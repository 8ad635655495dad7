package ir

import (
	"io"
	"strconv"
	"strings"
	"unsafe"
)

// PrintOptions chooses among the ways to write the same program. The zero value
// gives what MLIR's tools print by default.
type PrintOptions struct {
	// Generic writes every op in the form that needs no knowledge of it.
	Generic bool
	// Locations writes where each op came from.
	Locations bool
	// Spelling, if not nil, is used instead of the module's.
	Spelling *Spelling
}

// Print writes op as MLIR text that ends in a newline.
func Print(w io.Writer, op Op, options PrintOptions) error {
	p := newPrinter(w, op, options)
	p.operation(op.base())
	p.buffer = append(p.buffer, '\n')
	p.locationAliases()
	p.flush()
	return p.err
}

// Text returns what [Print] writes with the default options.
func Text(op Op) string {
	var text strings.Builder
	_ = Print(&text, op, PrintOptions{}) // a Builder does not fail
	return text.String()
}

// String returns the op's [Text] without the final newline.
func (o *Operation) String() string {
	if o.info == nil {
		return "<an op that was not created>"
	}
	return strings.TrimSuffix(Text(o.self), "\n")
}

// Printer writes MLIR text. Dialects meet it in the functions that they give to
// [NewDirective]; its methods mirror those of [Parser].
type Printer struct {
	options   PrintOptions
	w         io.Writer
	err       error
	buffer    []byte
	indent    int
	names     valueNames
	kinds     map[*OpInfo]*printedKind
	locations locationNames
	vectors   map[vectorKey]Attribute
	fields    DictAttr // a buffer

	// The op being written.
	op   *Operation
	kind *printedKind
}

// printedKind is how ops of one kind are written.
type printedKind struct {
	name     string
	syntax   *syntax
	spelling *Spelling // of its attributes
	arrays   bool
}

const flushSize = 64 << 10

func newPrinter(w io.Writer, op Op, options PrintOptions) *Printer {
	for outer := op; outer != nil && options.Spelling == nil; outer = outer.ParentOp() {
		if module, ok := outer.(*ModuleOp); ok {
			options.Spelling = module.Spelling
		}
	}
	if options.Spelling == nil {
		options.Spelling = OwnNames
	}
	p := &Printer{options: options, w: w, kinds: map[*OpInfo]*printedKind{}, vectors: map[vectorKey]Attribute{}}
	p.names.enterContext(op.base())
	return p
}

func (p *Printer) flush() {
	if p.err == nil {
		_, p.err = p.w.Write(p.buffer)
	}
	p.buffer = p.buffer[:0]
}

func (p *Printer) kindOf(info *OpInfo) *printedKind {
	kind, ok := p.kinds[info]
	if ok {
		return kind
	}
	s := p.options.Spelling
	kind = &printedKind{name: s.OpName(info), spelling: s, syntax: info.syntaxIn(OwnNames)}
	if kind.name != info.name {
		kind.syntax, kind.arrays = info.syntaxIn(s), s.Arrays
	} else if info.Dialect() == s.Dialect {
		kind.spelling = OwnNames
	}
	p.kinds[info] = kind
	return kind
}

func (p *Printer) operation(o *Operation) {
	outerOp, outerKind := p.op, p.kind
	p.op, p.kind = o, p.kindOf(o.info)
	if n := len(o.results); n > 0 {
		if p.buffer = p.names.appendOp(p.buffer, o); n > 1 {
			p.Text(":")
			p.Int(n)
		}
		p.Text(" = ")
	}
	if s := p.kind.syntax; s != nil && !p.options.Generic && s.fits(o) {
		p.Text(shortName(o, p.kind.name))
		printElements(p, s.elements)
		p.trimSpace()
	} else {
		p.genericOp(o)
	}
	if p.options.Locations {
		p.buffer = append(p.locations.appendAlias(append(p.buffer, " loc("...), o.loc), ')')
	}
	p.op, p.kind = outerOp, outerKind
}

// shortName leaves the prefix out where MLIR does.
func shortName(o *Operation, name string) string {
	switch o.self.(type) {
	case *ModuleOp:
		if _, inFunc := Enclosing[*FuncOp](o.self); !inFunc {
			return "module"
		}
	case *CallOp, *ReturnOp:
		if _, inFunc := o.ParentOp().(*FuncOp); inFunc {
			return strings.TrimPrefix(name, "func.")
		}
	}
	return name
}

// GenericOp writes an op in the generic form and without the names of its results,
// for a form that holds one op in place of a region.
func (p *Printer) GenericOp(op Op) {
	outerOp, outerKind := p.op, p.kind
	p.op, p.kind = op.base(), p.kindOf(op.Info())
	p.genericOp(p.op)
	p.op, p.kind = outerOp, outerKind
}

func (p *Printer) genericOp(o *Operation) {
	p.Quoted(p.kind.name)
	p.Text("(")
	p.List(len(o.uses), func(i int) { p.Value(o.uses[i].value) })
	p.Text(")")
	if successors := o.AllSuccessors(); len(successors) > 0 {
		p.Text("[")
		p.List(len(successors), func(i int) { p.Successor(successors[i]) })
		p.Text("]")
	}
	if properties := o.inherent(p.fieldAttrs(0)); len(properties) > 0 {
		p.Text(" <")
		p.dict(properties)
		p.Text(">")
	}
	if regions := o.AllRegions(); len(regions) > 0 {
		p.Text(" (")
		p.List(len(regions), func(i int) { p.Region(regions[i]) })
		p.Text(")")
	}
	if len(o.extra) > 0 {
		p.Text(" ")
		p.dict(o.extra)
	}
	p.Text(" : ")
	p.Signature()
}

// Text writes punctuation, keywords and spaces as they are.
func (p *Printer) Text(text string) { p.buffer = append(p.buffer, text...) }

// Space writes a space, unless that would make two.
func (p *Printer) Space() {
	if n := len(p.buffer); n > 0 && p.buffer[n-1] != ' ' {
		p.buffer = append(p.buffer, ' ')
	}
}

func (p *Printer) trimSpace() {
	if n := len(p.buffer); n > 0 && p.buffer[n-1] == ' ' {
		p.buffer = p.buffer[:n-1]
	}
}

// Newline starts a line, indented as the op is.
func (p *Printer) Newline() {
	if p.trimSpace(); len(p.buffer) >= flushSize {
		p.flush()
	}
	p.buffer = append(p.buffer, '\n')
	for range p.indent {
		p.buffer = append(p.buffer, ' ', ' ')
	}
}

// List calls item for 0 to n-1, with commas between.
func (p *Printer) List(n int, item func(i int)) {
	for i := range n {
		if i > 0 {
			p.Text(", ")
		}
		item(i)
	}
}

// Int writes an integer.
func (p *Printer) Int(n int) { p.buffer = strconv.AppendInt(p.buffer, int64(n), 10) }

// Ints writes integers in square brackets.
func (p *Printer) Ints(ints []int) {
	p.Text("[")
	p.List(len(ints), func(i int) { p.Int(ints[i]) })
	p.Text("]")
}

// Quoted writes a string.
func (p *Printer) Quoted(s string) { p.buffer = appendQuoted(p.buffer, s) }

// Symbol writes @name.
func (p *Printer) Symbol(name string) { p.buffer = SymbolRef(name).AppendAttr(p.buffer) }

// OpName writes the bare name of a kind of op.
func (p *Printer) OpName(info *OpInfo) { p.Text(p.kindOf(info).name) }

// Type writes a type.
func (p *Printer) Type(t *Type) {
	start := len(p.buffer)
	if p.Text(t.text); t.dtype == 0 || t.encoding != nil {
		p.buffer = p.options.Spelling.respell(p.buffer, start)
	}
}

// Types writes the types of values, separated by commas.
func (p *Printer) Types(values []*Value) {
	p.List(len(values), func(i int) { p.Type(values[i].Type()) })
}

// Signature writes the function type that leads from the op's operands to its results.
func (p *Printer) Signature() {
	o := p.op
	p.Text("(")
	p.List(len(o.uses), func(i int) { p.Type(o.uses[i].value.typ) })
	if p.Text(") -> "); len(o.results) == 1 && o.results[0].typ.kind != FunctionKind {
		p.Type(o.results[0].typ)
		return
	}
	p.Text("(")
	p.List(len(o.results), func(i int) { p.Type(o.results[i].typ) })
	p.Text(")")
}

// Attr writes an attribute.
func (p *Printer) Attr(attr Attribute) {
	start := len(p.buffer)
	p.buffer = p.kind.spelling.respell(attr.AppendAttr(p.buffer), start)
}

func (p *Printer) dict(dict DictAttr) {
	start := len(p.buffer)
	p.buffer = p.kind.spelling.respell(dict.AppendAttr(p.buffer), start)
}

// Attrs writes a dictionary of the op's attributes that its format does not name,
// if there are any.
func (p *Printer) Attrs() { p.attrs("") }

func (p *Printer) attrs(keyword string) {
	o, dict := p.op, p.op.extra
	if shown := p.kind.syntax.shown; shown != 1<<len(o.info.attrs)-1 {
		if fields := p.fieldAttrs(shown); len(fields) > 0 {
			dict = Dict(append(fields, dict...)...)
		}
	}
	if len(dict) > 0 {
		p.Space()
		p.Text(keyword)
		p.dict(dict)
	}
}

// fieldAttrs returns the op's attribute fields that are not in the set skip. The
// result is good until the next call.
func (p *Printer) fieldAttrs(skip attrSet) DictAttr {
	p.fields = p.op.appendFields(p.fields[:0], skip, p.fieldAttr)
	return p.fields
}

// vectorKey identifies the content of an attribute field of type []int.
type vectorKey struct {
	field *attrField
	bytes string
}

// fieldAttr remembers the text of integer vectors: programs have many that are
// alike, and each would be made a tensor first.
func (p *Printer) fieldAttr(i int) Attribute {
	o, f := p.op, &p.op.info.attrs[i]
	form := f.form
	if p.kind.arrays && form == denseForm && f.goType != pairsType {
		form = arrayForm
	}
	if f.goType != intsType || !o.hasField(i) {
		return o.fieldAttrIn(i, form)
	}
	ints := *fieldAt[[]int](o, f.offset)
	key := vectorKey{f, unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(ints))), len(ints)*strconv.IntSize/8)}
	text, ok := p.vectors[key]
	if !ok {
		text = OpaqueAttr(AttrString(o.fieldAttrIn(i, form)))
		p.vectors[key] = text
	}
	return text
}

// Value writes the name of a value, which may be an entry argument of a region
// that the op has yet to write.
func (p *Printer) Value(v *Value) { p.buffer = p.names.appendValue(p.buffer, v) }

// ShowsLocations reports whether ops are written with their locations, which a form
// that abbreviates the ops of a region would lose.
func (p *Printer) ShowsLocations() bool { return p.options.Locations }

// Values writes the names of values, separated by commas.
func (p *Printer) Values(values []*Value) { p.List(len(values), func(i int) { p.Value(values[i]) }) }

// Argument writes %name: type.
func (p *Printer) Argument(v *Value) {
	p.Value(v)
	p.Text(": ")
	p.Type(v.typ)
}

// Successor writes the name of a block.
func (p *Printer) Successor(b *Block) {
	p.Text("^bb")
	p.Int(p.names.of(b).index)
}

// Region writes a region in braces, with a label that declares the entry
// arguments if there are any.
func (p *Printer) Region(r *Region) { p.region(r, true) }

// Body writes a region whose entry arguments the op's format has already named.
// Entry argument i has the same name in all regions of an op.
func (p *Printer) Body(r *Region) { p.region(r, false) }

func (p *Printer) region(r *Region, labelEntry bool) {
	outer := p.names.enter(r)
	p.Text("{")
	for i, b := range r.blocks {
		if i > 0 || labelEntry && (len(b.args) > 0 || b.first == nil) {
			p.Newline()
			if p.Successor(b); len(b.args) > 0 {
				p.Text("(")
				p.List(len(b.args), func(i int) { p.Argument(b.args[i]) })
				p.Text(")")
			}
			p.Text(":")
		}
		p.indent++
		for o := b.first; o != nil; o = o.next {
			p.Newline()
			p.operation(o)
		}
		p.indent--
	}
	p.Newline()
	p.Text("}")
	p.names.next = outer
}
