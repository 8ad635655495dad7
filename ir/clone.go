package ir

import (
	"cmp"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/internal/preempt"
)

// Mapping says which values and blocks stand for which in a copy. What it does
// not mention stands for itself. The zero value is ready to use.
type Mapping struct {
	values ordered.Map[*Value, *Value]
	blocks ordered.Map[*Block, *Block]
}

// Set makes to stand for from.
func (m *Mapping) Set(from, to *Value) { m.values.Set(from, to) }

// Get returns what stands for v.
func (m *Mapping) Get(v *Value) *Value {
	if mapped := m.values.Find(v); mapped != nil {
		return *mapped
	}
	return v
}

// Clone returns a deep copy of op that is in no block. Its operands are looked
// up in m, to which its results are added; m may be nil.
//
// A copy becomes a user of the values that m does not replace, so only an op
// that uses none, such as a function, can be cloned by several goroutines at once.
func Clone[T Op](op T, m *Mapping) T {
	c := cloner{Mapping: m}
	if m == nil {
		c.Mapping = &Mapping{}
	}
	twin := c.op(op)
	c.connect()
	return twin.(T)
}

// Clone returns a deep copy of r, as the function [Clone] does for an op.
func (r *Region) Clone(m *Mapping) *Region {
	c := cloner{Mapping: m}
	if m == nil {
		c.Mapping = &Mapping{}
	}
	twin := c.region(r)
	c.connect()
	return twin
}

// cloner copies in two rounds, since a use may come before its definition in a
// region of several blocks.
type cloner struct {
	*Mapping
	copies []*Operation
}

func (c *cloner) op(op Op) Op {
	from := op.base()
	twin := from.info.clone(op)
	o := twin.base()
	*o = Operation{info: from.info, self: twin, loc: from.loc, extra: from.extra, written: from.written}

	var sizes []int
	if len(o.info.results) > 1 {
		sizes = segmentSizes(from, o.info.results)
	}
	types := make([]*Type, len(from.results))
	for i := range types {
		types[i] = from.results[i].typ
	}
	_ = o.createResults(types, sizes) // they fitted the original
	for i := range o.results {
		c.Set(&from.results[i], &o.results[i])
	}
	remap(o, o.info.regions, c.region)
	c.copies = piecewise.Append(c.copies, o)
	return twin
}

func (c *cloner) region(r *Region) *Region {
	twin := &Region{}
	for _, from := range r.blocks {
		b := NewBlock()
		c.blocks.Set(from, b)
		twin.Append(b)
		for _, arg := range from.args {
			c.Set(arg, b.AddArg(arg.typ))
		}
		for op := range from.Ops() {
			b.Append(c.op(op))
		}
	}
	return twin
}

func (c *cloner) connect() {
	var trails trails
	for _, o := range c.copies {
		preempt.Point()
		trails.add(o)
		remap(o, o.info.operands, c.Get)
		remap(o, o.info.successors, func(b *Block) *Block { return cmp.Or(c.blocks.Get(b), b) })
		_ = o.adopt() // the original had no nil operand
	}
}

// remap replaces each item in the fields of a shallow copy by its image.
func remap[T any](o *Operation, fields []Field, image func(*T) *T) {
	for _, f := range fields {
		if f.Arity == Variadic {
			*fieldAt[[]*T](o, f.offset) = slices.Clone(items[T](o, f))
		}
		list := items[T](o, f)
		for i := range list {
			list[i] = image(list[i])
		}
	}
}
