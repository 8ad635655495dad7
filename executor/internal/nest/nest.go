// Package nest describes a fused kernel without saying how to run it: one
// expression, stored at every point of a space of axes.
//
// All data movement is index arithmetic, and a matrix product, a convolution, a
// pooling and a plain sum are all a [Reduce] over some axes. What tells them apart
// is only which loads depend on which axes, and that is all a schedule looks at.
package nest

import (
	"fmt"
	"iter"
	"math/bits"
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/loop"
)

// MaxAxes is how many axes a nest may have. A schedule needs no more loops than that.
const MaxAxes = loop.MaxVars

// Axes is a set of axes. Axis i is variable i of an index.
type Axes uint32

// AxesOf returns the axes that an index depends on.
func AxesOf(index loop.Affine) Axes {
	var axes Axes
	for axis, c := range &index.Coef {
		if c != 0 {
			axes |= 1 << axis
		}
	}
	return axes
}

// Has reports whether axis is in the set. A negative axis never is.
func (s Axes) Has(axis int) bool { return axis >= 0 && s>>axis&1 != 0 }

// InnermostOf reports whether s is the last few of all, or none of them.
func (s Axes) InnermostOf(all Axes) bool {
	first := bits.TrailingZeros32(uint32(s))
	return s>>first == all>>first
}

// All yields the axes in rising order, which is from outermost to innermost.
func (s Axes) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := uint32(s); rest != 0 && yield(bits.TrailingZeros32(rest)); {
			rest &= rest - 1
		}
	}
}

// List returns the axes in rising order.
func (s Axes) List() []int {
	var list []int
	for axis := range s.All() {
		list = append(list, axis)
	}
	return list
}

// Buffer is an array that a nest reads or writes.
type Buffer struct {
	Len      int
	Size     int  // bytes in an element
	Constant bool // whether its elements are known when compiling
}

// Nest is the kernel: for each point of Space, Buffers[0][Out] = Value.
//
// Its reductions are of one of two kinds. Either there is a single one, over axes
// of its own. Or all are over the same innermost axes of Space, a row, and their
// results serve every point of that row, as in a softmax. A nest that has a [Mix] or
// is a [Recurrence] has none.
type Nest struct {
	Long    bool  // whether its lanes have 64 bits
	Sizes   []int // by axis
	Space   Axes
	Buffers []Buffer
	Out     loop.Affine
	Value   *Expr
	Exprs   []*Expr // all of them, each after its arguments

	Recurrence *Recurrence // in place of Value, or nil
}

// Recurrence is some turns of a loop whose state is elementwise, so that each point
// keeps its own in registers. Part i of the state is stored in Buffers[i]: at Out, or as
// a scalar if that is the buffer's length.
type Recurrence struct {
	Holds *Expr // a mask that is alike at all points: whether to take another turn
	State []Part
}

// Part is one value of a loop's state.
type Part struct {
	Current       *Expr // of kind [Carried]
	Initial, Next *Expr
	Final         *Expr // what is stored for Current
}

// Outputs returns how many of the buffers are stored to. They come first.
func (n *Nest) Outputs() int {
	if n.Recurrence != nil {
		return len(n.Recurrence.State)
	}
	return 1
}

// Unrolled returns the axes that choose the rows of a [Mix].
func (n *Nest) Unrolled() Axes {
	var axes Axes
	for _, e := range n.Exprs {
		if e.Kind == Mix {
			axes |= AxesOf(e.Index)
		}
	}
	return axes
}

// Kind is what an expression is.
type Kind uint8

// The kinds.
const (
	Const   Kind = iota // the bits Bits
	Load                // Buffers[Buffer][Index]
	Gather              // the same, moved on by one of Args for each of Lookups
	Iota                // the integer Index
	Apply               // Func of Args
	Reduce              // Args[0] at each point of Over, combined by Combine, starting from Bits
	Mix                 // the sum of Args, weighted by row Index of Matrix
	Carried             // a part of a recurrence's state, which varies as Index does
)

// Expr is one value for each point of the axes that it depends on.
type Expr struct {
	Kind    Kind
	Args    []*Expr
	Bits    uint64
	Buffer  int
	Index   loop.Affine
	Lookups []loop.Lookup
	Func    *Func
	Combine loop.Op
	Over    Axes
	Matrix  [][]float32

	// These are set by the nest.
	ID   int  // its place in Exprs
	Axes Axes // those that it depends on
	Uses int
}

// Reads reports whether e is a [Load] or a [Gather].
func (e *Expr) Reads() bool { return e.Kind == Load || e.Kind == Gather }

// LooksUpAlong reports whether e is a [Gather] whose lookups differ along the axis.
func (e *Expr) LooksUpAlong(axis int) bool {
	return e.Kind == Gather && slices.ContainsFunc(e.Args, func(index *Expr) bool { return index.Axes.Has(axis) })
}

// Func is an elementwise function.
type Func struct {
	Name string
	Cost int  // about how many instructions it takes
	Long bool // whether it needs lanes of 64 bits, whatever it is applied to
	Emit func(b *loop.Builder, args []loop.Value) loop.Value
}

// Primitive returns the function that is one operation.
func Primitive(op loop.Op) *Func {
	return &Func{Name: op.String(), Cost: 1, Emit: func(b *loop.Builder, args []loop.Value) loop.Value { return b.Op(op, args...) }}
}

// The functions that schedules know, because together they are a multiply-add.
var (
	Add = Primitive(loop.Add)
	Sub = Primitive(loop.Sub)
	Mul = Primitive(loop.Mul)
)

// MulInt is the product of integers, whose operands schedules tile and pack as they do [Mul]'s.
var MulInt = Primitive(loop.MulInt)

// Add makes e one of the nest's expressions, as its arguments already are.
func (n *Nest) Add(e Expr) *Expr {
	e.ID = len(n.Exprs)
	n.Exprs = append(n.Exprs, &e)
	return &e
}

// Finish stores value at out. It merges the axes that every index runs through
// as one, so that loops are few and long.
func (n *Nest) Finish(out loop.Affine, value *Expr) {
	n.Out, n.Value = out, value
	indexes, sets := []*loop.Affine{&n.Out}, []*Axes{&n.Space}
	for _, e := range n.Exprs {
		switch e.Kind {
		case Load, Gather, Iota, Mix, Carried:
			indexes = append(indexes, &e.Index)
		case Reduce:
			sets = append(sets, &e.Over)
		}
	}
	for inner := 1; inner < len(n.Sizes); inner++ {
		outer := inner - 1
		if slices.ContainsFunc(sets, func(s *Axes) bool { return s.Has(outer) != s.Has(inner) }) ||
			slices.ContainsFunc(indexes, func(a *loop.Affine) bool { return a.Coef[outer] != a.Coef[inner]*n.Sizes[inner] }) {
			continue
		}
		n.Sizes[outer], n.Sizes[inner] = 1, n.Sizes[outer]*n.Sizes[inner]
		for _, index := range indexes {
			index.Coef[outer] = 0
		}
		for _, set := range sets {
			*set &^= 1 << outer
		}
	}
	for _, e := range n.Exprs {
		e.Axes = AxesOf(e.Index)
		for _, arg := range e.Args {
			e.Axes |= arg.Axes &^ e.Over
			arg.Uses++
		}
	}
	if n.Recurrence != nil {
		for _, part := range n.Recurrence.State {
			part.Next.Uses++
		}
	}
}

// Count returns the number of points that the axes span.
func (n *Nest) Count(axes Axes) int {
	count := 1
	for axis := range axes.All() {
		count *= n.Sizes[axis]
	}
	return count
}

// Reductions returns the expressions of kind [Reduce], inner ones first.
func (n *Nest) Reductions() []*Expr {
	return slices.DeleteFunc(slices.Clone(n.Exprs), func(e *Expr) bool { return e.Kind != Reduce })
}

// Level returns what one evaluation of root computes: root and the expressions
// below it, in order, but not the bodies of reductions.
func (n *Nest) Level(root *Expr) []*Expr {
	needed := make([]bool, root.ID+1)
	needed[root.ID] = true
	var level []*Expr
	for id := root.ID; id >= 0; id-- {
		if e := n.Exprs[id]; needed[id] {
			level = append(level, e)
			for _, arg := range e.Args {
				needed[arg.ID] = needed[arg.ID] || e.Kind != Reduce
			}
		}
	}
	slices.Reverse(level)
	return level
}

// Flops returns the number of functions applied and elements combined.
func (n *Nest) Flops() int64 {
	var flops int64
	for _, e := range n.Exprs {
		if e.Kind == Apply || e.Kind == Reduce || e.Kind == Mix {
			flops += int64(n.Count(e.Axes | e.Over))
		}
	}
	return flops
}

// Footprint returns how many bytes a load reads in all.
func (n *Nest) Footprint(load *Expr) int {
	buffer := n.Buffers[load.Buffer]
	return min(n.Count(load.Axes), buffer.Len) * buffer.Size
}

// Bytes returns how many the nest reads and writes, counting each once.
func (n *Nest) Bytes() int64 {
	bytes := n.Count(n.Space) * n.Buffers[0].Size
	for _, e := range n.Exprs {
		if e.Reads() {
			bytes += n.Footprint(e)
		}
	}
	return int64(bytes)
}

// Extent returns the first and last element of the output that the nest stores.
func (n *Nest) Extent() loop.Interval {
	axes := make([]loop.Interval, len(n.Sizes))
	for axis, size := range n.Sizes {
		axes[axis].Last = size - 1
	}
	return n.Out.Range(axes)
}

// Overwrites reports whether the output may take the place of an input: each of
// its elements is read only for the point that writes it.
func (n *Nest) Overwrites(input int) bool {
	return n.Recurrence == nil && n.Buffers[input] == n.Buffers[0] && n.Count(n.Space) == n.Buffers[0].Len &&
		!slices.ContainsFunc(n.Exprs, func(e *Expr) bool {
			return e.Reads() && e.Buffer == input && (e.Kind == Gather || e.Index != n.Out)
		})
}

// String returns a full description: nests with the same one compile alike.
func (n *Nest) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "sizes %v, buffers %v, long %v\n", n.Sizes, n.Buffers, n.Long)
	for _, e := range n.Exprs {
		fmt.Fprintf(&text, "e%d = ", e.ID)
		switch e.Kind {
		case Const:
			fmt.Fprintf(&text, "%#x", e.Bits)
		case Load:
			fmt.Fprintf(&text, "b%d[%v]", e.Buffer, e.Index)
		case Gather:
			fmt.Fprintf(&text, "b%d[%v] by %v", e.Buffer, e.Index, e.Lookups)
		case Iota:
			text.WriteString(e.Index.String())
		case Apply:
			text.WriteString(e.Func.Name)
		case Reduce:
			fmt.Fprintf(&text, "%v over %v", e.Combine, e.Over.List())
		case Mix:
			fmt.Fprintf(&text, "row %v of %v", e.Index, e.Matrix)
		case Carried:
			text.WriteString("state")
		}
		for _, arg := range e.Args {
			fmt.Fprintf(&text, " e%d", arg.ID)
		}
		text.WriteByte('\n')
	}
	if n.Recurrence == nil {
		fmt.Fprintf(&text, "for %v: b0[%v] = e%d\n", n.Space.List(), n.Out, n.Value.ID)
		return text.String()
	}
	fmt.Fprintf(&text, "for %v at %v, while e%d:\n", n.Space.List(), n.Out, n.Recurrence.Holds.ID)
	for i, part := range n.Recurrence.State {
		fmt.Fprintf(&text, "e%d = e%d, then e%d; b%d = e%d\n", part.Current.ID, part.Initial.ID, part.Next.ID, i, part.Final.ID)
	}
	return text.String()
}
