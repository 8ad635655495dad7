package ir

import (
	"fmt"
	"reflect"

	"golang.org/x/exp/slices"
)

// Diff returns nil if a and b are the same but for their locations and for which
// attributes are written as properties. Otherwise it describes the first difference,
// as an [*Error] at an op of a. Values from outside the two must be identical.
func Diff(a, b Op) error {
	c := comparison{}
	return c.compare(a, b)
}

// Equivalent reports whether a and b are the same as for [Diff], except that the
// two operands of a [Commutative] op may be swapped, and that constants must be
// [DenseAttr.Known].
func Equivalent(a, b Op) bool {
	c := comparison{interchange: true}
	return c.compare(a, b) == nil
}

// comparison pairs all definitions before it looks at uses, since in a region of
// several blocks a use may come first.
type comparison struct {
	Mapping
	interchange bool // one op must be able to stand for the other
	inner       [][2]Op
}

func (c *comparison) compare(a, b Op) error {
	if err := c.definitions(a, b); err != nil {
		return err
	}
	for _, pair := range c.inner {
		if err := c.uses(pair[0], pair[1]); err != nil {
			return err
		}
	}
	return c.uses(a, b)
}

func (c *comparison) definitions(a, b Op) error {
	x, y := a.base(), b.base()
	switch {
	case a.OpName() != b.OpName():
		return Errorf(a, "the other op is %s", b.OpName())
	case len(x.uses) != len(y.uses):
		return Errorf(a, "has %d operands, the other op %d", len(x.uses), len(y.uses))
	case !slices.EqualFunc(x.results, y.results, func(v, w Value) bool { return v.typ == w.typ }):
		return Errorf(a, "has result types %v, the other op %v", TypesOf(a.AllResults()), TypesOf(b.AllResults()))
	case !slices.EqualFunc(a.AllRegions(), b.AllRegions(), func(r, s *Region) bool { return len(r.blocks) == len(s.blocks) }):
		return Errorf(a, "has other numbers of regions or blocks than the other op")
	}
	if !sameFields(x, y) {
		if err := c.attrs(allAttrs(a), allAttrs(b)); err != nil {
			return Blame(a, err)
		}
	}
	for i, region := range a.AllRegions() {
		for j, block := range region.blocks {
			if err := c.block(block, b.AllRegions()[i].blocks[j]); err != nil {
				return Blame(a, err)
			}
		}
	}
	return nil
}

func (c *comparison) block(a, b *Block) error {
	if !slices.Equal(TypesOf(a.args), TypesOf(b.args)) {
		return fmt.Errorf("a block takes %v, the other op's %v", TypesOf(a.args), TypesOf(b.args))
	}
	c.blocks.Set(a, b)
	for i, arg := range a.args {
		c.Set(arg, b.args[i])
	}
	x, y := a.first, b.first
	for ; x != nil && y != nil; x, y = x.next, y.next {
		if err := c.definitions(x.self, y.self); err != nil {
			return err
		}
		for i := range x.results {
			c.Set(&x.results[i], &y.results[i])
		}
		c.inner = append(c.inner, [2]Op{x.self, y.self})
	}
	switch {
	case x != nil:
		return Errorf(x.self, "the other block has ended")
	case y != nil:
		return fmt.Errorf("a block ends where the other op's goes on with %s", y.OpName())
	}
	return nil
}

func (c *comparison) uses(a, b Op) error {
	same := func(i, j int) bool { return c.Get(a.OperandAt(i)) == b.OperandAt(j) }
	if c.interchange && a.Info().Has(Commutative) && a.NumOperands() == 2 && same(0, 1) && same(1, 0) {
		return nil
	}
	for i := range a.NumOperands() {
		if !same(i, i) {
			return Errorf(a, "operand %d is not the other op's", i)
		}
	}
	if !slices.EqualFunc(a.AllSuccessors(), b.AllSuccessors(), func(x, y *Block) bool { return x == y || c.blocks.Get(x) == y }) {
		return Errorf(a, "has other successors than the other op")
	}
	return nil
}

// sameFields is true only if two ops of one kind have the same attributes. It
// decides the usual cases without converting fields to attributes.
func sameFields(x, y *Operation) bool {
	if x.info.unknown || x.info != y.info || x.written != y.written || len(x.extra)+len(y.extra) > 0 ||
		x.info.Has(SegmentedOperands) || x.info.Has(SegmentedResults) {
		return false
	}
	for i := range x.info.attrs {
		v, w := x.info.attrs[i].in(x), x.info.attrs[i].in(y)
		if ints, ok := reflect.TypeAssert[[]int](v); ok {
			if others, _ := reflect.TypeAssert[[]int](w); !slices.Equal(ints, others) || v.IsNil() != w.IsNil() {
				return false
			}
		} else if kind := v.Kind(); kind != reflect.Int && kind != reflect.Bool && kind != reflect.String || !v.Equal(w) {
			return false
		}
	}
	return true
}

func allAttrs(op Op) DictAttr {
	return Dict(append(slices.Clone(op.InherentAttrs()), op.ExtraAttrs()...)...)
}

func (c *comparison) attrs(a, b DictAttr) error {
	for _, attr := range append(slices.Clip(a), b...) {
		if x, y := a.Get(attr.Name), b.Get(attr.Name); !AttrEqual(x, y) && (c.interchange || !sameUnread(x, y)) {
			return attrDifference{attr.Name, x, y}
		}
	}
	return nil
}

// sameUnread reports whether a and b are the same text for a constant that was not read.
func sameUnread(a, b Attribute) bool {
	x, _ := a.(*DenseAttr)
	y, _ := b.(*DenseAttr)
	return x != nil && y != nil && !x.Known() && x.typ == y.typ && x.unread == y.unread
}

// attrDifference spells the attributes out only if asked, as they may be large.
type attrDifference struct {
	name string
	a, b Attribute
}

func (d attrDifference) Error() string {
	text := func(a Attribute) string {
		if a == nil {
			return "absent"
		}
		return AttrString(a)
	}
	return fmt.Sprintf("attribute %s is %.200s, in the other op %.200s", d.name, text(d.a), text(d.b))
}
