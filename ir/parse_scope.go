package ir

import (
	"strconv"

	"github.com/tfir/tfir/internal/hostmemory"
)

// scope is the names that the region being read can use.
type scope struct {
	*valueTable
	outerNames int // how many of the table's names belong to enclosing regions
	blocks     map[string]*blockLabel
}

// valueTable holds the values of an isolated op, through all its regions.
type valueTable struct {
	values  nameTable
	nested  []string // the names that end with the nested regions now open
	depth   int      // how many of those regions there are
	forward map[string][]forwardUse
}

// forwardUse is an operand whose definition has not been read yet.
type forwardUse struct {
	placeholder *Value
	index, pos  int
}

type blockLabel struct {
	block *Block
	pos   int
}

// openRegion starts a scope and returns the one to go back to.
func (p *Parser) openRegion(isolated bool) scope {
	outer := p.scope
	if isolated {
		p.scope = scope{valueTable: &valueTable{}}
	} else {
		p.scope = scope{valueTable: outer.valueTable, outerNames: len(outer.nested)}
		p.scope.depth++
	}
	return outer
}

func (p *Parser) closeRegion(outer scope) {
	s, first, missing := p.scope, len(p.src), ""
	note := func(name string, pos int) {
		if pos < first {
			first, missing = pos, name
		}
	}
	for name, label := range s.blocks {
		if label.block.region == nil {
			note(name, label.pos)
		}
	}
	if s.depth == 0 {
		for name, uses := range s.forward {
			note(name, uses[0].pos)
		}
	}
	if missing != "" {
		p.failAt(first, "%s is not defined", missing)
	}
	for _, name := range s.nested[s.outerNames:] {
		s.values.remove(name)
	}
	s.nested, s.depth = s.nested[:s.outerNames], s.depth-1
	p.scope = outer
}

func (p *Parser) define(name string, pos int, def definition) {
	s := p.scope
	if !s.values.add(name, def) {
		p.failAt(pos, "%s is defined twice", name)
	}
	if s.depth > 0 {
		s.nested = append(s.nested, name)
	}
	if len(s.forward) == 0 {
		return
	}
	for _, use := range s.forward[name] {
		v := p.pick(name, def, use.index, use.pos)
		if used := use.placeholder.typ; used != invalidType && used != v.typ {
			p.failAt(use.pos, "%s is used as %v, but has type %v", name, used, v.typ)
		}
		use.placeholder.ReplaceAllUsesWith(v)
	}
	delete(s.forward, name)
}

func (p *Parser) pick(name string, def definition, index, pos int) *Value {
	if index == 0 {
		return def.first
	}
	if index >= def.count {
		p.failAt(pos, "%s#%d does not exist: %s stands for %d values", name, index, name, def.count)
	}
	return &def.first.op.results[def.first.index+index]
}

// Operand reads a use of a value. If the definition comes later in the text, the
// value is a stand-in with no type until [Parser.CheckType] gives it one.
func (p *Parser) Operand() *Value {
	pos, index := p.pos, 0
	name := p.sigilName('%', "a value such as %0")
	if p.next() == '#' && digitChar.has(p.at(p.pos+1)) {
		var err error
		if index, err = strconv.Atoi(p.sigilName('#', "a result number")[1:]); err != nil {
			p.failAt(pos, "the result number is too large")
		}
	}
	s := p.scope
	if def := s.values.get(name); def.first != nil {
		return p.pick(name, def, index, pos)
	}
	if s.forward == nil {
		s.forward = map[string][]forwardUse{}
	}
	p.spend(hostmemory.BytesPerName)
	v := Placeholder(invalidType)
	s.forward[name] = append(s.forward[name], forwardUse{v, index, pos})
	return v
}

// Operands reads any number of values separated by commas. It leaves a comma that
// no value follows.
func (p *Parser) Operands() []*Value { return p.operands(nil) }

func (p *Parser) operands(dst []*Value) []*Value { return separated(p, dst, '%', (*Parser).Operand) }

// separated appends items with commas between, as long as they begin with first.
func separated[T any](p *Parser, dst []T, first byte, item func(*Parser) T) []T {
	for p.next() == first {
		dst = append(dst, item(p))
		comma := p.pos
		if !p.Take(",") || p.next() != first {
			p.pos = comma
			break
		}
	}
	return dst
}

// CheckType requires that an operand has the type that the text gives it.
func (p *Parser) CheckType(v *Value, t *Type) {
	if v.typ == invalidType {
		v.typ = t
	} else if v.typ != t {
		p.failOp("an operand of type %v is used as %v", v.typ, t)
	}
}

// CheckTypes is [Parser.CheckType] for each value, of which there must be as many as types.
func (p *Parser) CheckTypes(values []*Value, types []*Type) {
	if len(values) != len(types) {
		p.failOp("there are %d operands but %d types for them", len(values), len(types))
	}
	for i, v := range values {
		p.CheckType(v, types[i])
	}
}

// Successor reads the name of a block of the region that holds the op.
func (p *Parser) Successor() *Block {
	pos, s := p.pos, &p.scope
	name := p.sigilName('^', "a block such as ^bb1")
	if s.blocks == nil {
		s.blocks = map[string]*blockLabel{}
	}
	if s.blocks[name] == nil {
		p.spend(hostmemory.BytesPerName)
		s.blocks[name] = &blockLabel{NewBlock(), pos}
	}
	return s.blocks[name].block
}

// Argument is a block argument that is named before its region.
type Argument struct {
	Type *Type
	name string
	pos  int
}

// ArgumentName reads %name and leaves the type to the caller.
func (p *Parser) ArgumentName() Argument {
	pos := p.pos
	return Argument{name: p.sigilName('%', "an argument such as %arg0"), pos: pos}
}

// Argument reads %name: type, and a location if there is one.
func (p *Parser) Argument() Argument {
	arg := p.ArgumentName()
	p.Expect(":")
	arg.Type = p.Type()
	p.trailingLocation(nil)
	return arg
}

func (p *Parser) addArgument(b *Block, arg Argument) {
	if arg.Type == nil {
		p.failAt(arg.pos, "%s is given no type", arg.name)
	}
	p.define(arg.name, arg.pos, definition{b.AddArg(arg.Type), 1})
}

// Region reads a region in braces, whose entry block has the given arguments. If
// there are none, the text may declare them after a label.
func (p *Parser) Region(args ...Argument) *Region {
	p.nest()
	p.Expect("{")
	outer, r := p.openRegion(p.frame.info.Has(Isolated)), &Region{}
	var block *Block
	if len(args) > 0 || p.next() != '^' && p.next() != '}' {
		block = NewBlock()
		r.Append(block)
		for _, arg := range args {
			p.addArgument(block, arg)
		}
	}
	for !p.Take("}") {
		if p.next() == '^' {
			block = p.blockHeader(r)
		} else {
			p.operation(block)
		}
	}
	p.closeRegion(outer)
	p.unnest()
	return r
}

func (p *Parser) blockHeader(r *Region) *Block {
	pos := p.pos
	block := p.Successor()
	if block.region != nil {
		p.failAt(pos, "the block is defined twice")
	}
	r.Append(block)
	if p.next() == '(' {
		p.List("(", ")", func() { p.addArgument(block, p.Argument()) })
	}
	p.Expect(":")
	return block
}
