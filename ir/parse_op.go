package ir

import (
	"fmt"
	"strings"

	"github.com/tfir/tfir/internal/hostmemory"
)

// opKind is what an op's name in the text refers to.
type opKind struct {
	info   *OpInfo
	syntax *syntax // nil if it has only the generic form
}

// opFrame is the op being read.
type opFrame struct {
	info     *OpInfo
	op       *Operation // set while a custom form is read
	pos      int
	results  int  // where its types start on the stack
	hasTypes bool // the text gives those, even if there are none
}

// resultGroup is %name or %name:count before an op.
type resultGroup struct {
	name       string
	count, pos int
}

// failOp fails at the op being read.
func (p *Parser) failOp(format string, args ...any) {
	panic(bailout{p.frame.pos, &Error{Op: p.frame.info.name, Err: fmt.Errorf(format, args...)}})
}

func (p *Parser) checkOp(err error) {
	if err != nil {
		p.failOp("%w", err)
	}
}

func (p *Parser) operation(block *Block) {
	p.spend(hostmemory.BytesPerOp)
	var buffer [2]resultGroup
	groups := buffer[:0]
	if p.next() == '%' {
		for groups = append(groups, p.resultGroup()); p.Take(","); {
			groups = append(groups, p.resultGroup())
		}
		p.Expect("=")
	}
	outer, loc := p.frame, p.here()
	p.frame = opFrame{pos: p.pos, results: len(p.resultStack)}
	var o *Operation
	if p.next() == '"' {
		o = p.genericOp()
	} else {
		o = p.customOp()
	}
	o.loc = loc
	if op, ok := o.self.(Normalizer); ok {
		p.checkOp(op.Normalize())
	}
	p.trailingLocation(o)
	block.Append(o.self)
	p.trails.add(o)
	p.nameResults(o, groups)
	p.frame, p.resultStack = outer, p.resultStack[:p.frame.results]
}

// Operation reads an op and appends it to block, for a form that holds one op in
// place of a region.
func (p *Parser) Operation(block *Block) {
	p.nest()
	p.operation(block)
	p.unnest()
}

// Terminate ends the last block of r, which it adds if there is none, with the
// new op end, unless the text gave it a terminator.
func (p *Parser) Terminate(r *Region, end Op) {
	if len(r.blocks) == 0 {
		r.Append(NewBlock())
	}
	if block := r.blocks[len(r.blocks)-1]; block.last == nil || !block.last.info.Has(Terminator) {
		p.checkOp(Init(end, nil))
		block.Append(end)
		p.trails.add(end.base())
	}
}

func (p *Parser) resultGroup() resultGroup {
	group := resultGroup{pos: p.pos, count: 1}
	if group.name = p.sigilName('%', "a value such as %0"); p.Take(":") {
		if group.count = p.Int(); group.count < 1 {
			p.failAt(group.pos, "%s must stand for at least one result", group.name)
		}
	}
	return group
}

func (p *Parser) nameResults(o *Operation, groups []resultGroup) {
	next := 0
	for _, group := range groups {
		if group.count > len(o.results)-next {
			p.failOp("there are names for more results than its %d", len(o.results))
		}
		p.define(group.name, group.pos, definition{&o.results[next], group.count})
		next += group.count
	}
	if len(groups) > 0 && next < len(o.results) {
		p.failOp("there are names for only %d of its %d results", next, len(o.results))
	}
}

func (p *Parser) opKind(name string) *opKind {
	if kind, ok := p.caches.ops[name]; ok {
		return kind
	}
	info, spelling := lookupSpelledOp(name)
	if info == nil {
		info = unknownInfo(strings.Clone(name))
	}
	p.noteSpelling(spelling)
	kind := &opKind{info, info.syntaxIn(spelling)}
	if kind.syntax == nil && len(info.syntaxes) > 0 {
		kind.syntax = info.syntaxes[0] // another spelling's can do no harm
	}
	p.caches.ops[name] = kind
	return kind
}

// OpName reads the bare name of an op. If no dialect defines it, the result
// describes an [UnknownOp].
func (p *Parser) OpName() *OpInfo { return p.opKind(p.word()).info }

func (p *Parser) genericOp() *Operation {
	name := p.quoted()
	if name == "" {
		p.failAt(p.frame.pos, "the name of an op is empty")
	}
	p.frame.info = p.opKind(name).info
	p.Expect("(")
	base := len(p.operandStack)
	p.operandStack = p.operands(p.operandStack)
	s := State{Operands: p.operandStack[base:]}
	p.Expect(")")
	if p.next() == '[' {
		p.List("[", "]", func() { s.Successors = append(s.Successors, p.Successor()) })
	}
	s.Properties = p.properties()
	if p.next() == '(' {
		p.List("(", ")", func() { s.Regions = append(s.Regions, p.Region()) })
	}
	if p.next() == '{' {
		s.Attrs = p.Dict()
	}
	p.Expect(":")
	p.signature(s.Operands)
	s.ResultTypes = p.resultStack[p.frame.results:]
	o := p.frame.info.allocate()
	p.checkOp(o.fill(&s))
	p.operandStack = p.operandStack[:base]
	return o
}

func (p *Parser) properties() DictAttr {
	if !p.Take("<") {
		return nil
	}
	dict := p.Dict()
	p.Expect(">")
	return dict
}

// signature reads a function type, checks the operands by it and adds the results.
func (p *Parser) signature(operands []*Value) {
	if start := p.pos; p.next() == '!' {
		t := p.Type()
		if t.kind != FunctionKind {
			p.failAt(start, "expected a function type, found %v", t)
		}
		p.CheckTypes(operands, t.members)
		p.AddResults(t.results...)
		return
	}
	var buffer [4]*Type
	p.CheckTypes(operands, p.typeList(buffer[:0]))
	p.Expect("->")
	p.AddResults(p.resultList(buffer[:0])...)
}

func (p *Parser) customOp() *Operation {
	name := p.peekWord()
	if name == "" {
		p.expected("an op")
	}
	kind := p.opKind(name)
	switch {
	case kind.info.unknown:
		p.Errorf("op %s is not known, so it must be written in the generic form", name)
	case kind.syntax == nil:
		p.Errorf("op %s has no custom form, so it must be written in the generic one", name)
	}
	p.word()
	o := kind.info.allocate()
	o.resetAttrs()
	p.frame.info, p.frame.op = kind.info, o
	parseElements(p, kind.syntax.elements)
	p.checkOp(o.requireAttrs(kind.syntax.shown))
	p.checkOp(o.adopt())

	types := p.resultStack[p.frame.results:]
	if inferrer, ok := o.self.(Inferrer); ok && !p.frame.hasTypes && len(o.info.results) > 0 {
		var err error
		types, err = inferrer.Infer()
		p.checkOp(err)
	}
	p.checkOp(o.createResults(types, o.takeSegments(SegmentedResults, resultSegments)))
	return o
}

// AddResults gives the op being read more results, of the given types. If a
// custom form gives none, they are inferred.
func (p *Parser) AddResults(types ...*Type) {
	p.resultStack, p.frame.hasTypes = append(p.resultStack, types...), true
}

// Attrs reads a dictionary, if one comes next, into the op being read.
func (p *Parser) Attrs() {
	properties := p.properties()
	var attrs DictAttr
	if p.next() == '{' && !p.Peek(metadataStart) {
		attrs = p.Dict()
	}
	p.checkOp(p.frame.op.setAttrs(properties))
	p.checkOp(p.frame.op.setAttrs(attrs))
}

// Signature reads a function type, whose inputs are the types of the op's
// operands and whose results those of its results.
func (p *Parser) Signature() {
	var buffer [4]*Value
	p.signature(appendItems(buffer[:0], p.frame.op, p.frame.info.operands))
}

// OperandsRead returns the operands that the fields of the op being read hold so far.
func (p *Parser) OperandsRead() []*Value { return gather[Value](p.frame.op, p.frame.info.operands) }
