package schedule

import (
	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/nest"
)

// position gives each axis of a nest in terms of the variables of the open loops.
type position [nest.MaxAxes]loop.Affine

// locate returns an index in terms of the loop variables.
func (p *position) locate(index loop.Affine) loop.Affine {
	located := loop.Affine{Const: index.Const}
	for axis, c := range &index.Coef {
		if c != 0 {
			located = located.AddScaled(p[axis], c)
		}
	}
	return located
}

// writer is what all schedules need to write a nest's loops.
type writer struct {
	*loop.Builder
	sizes []int
	at    position
}

func newWriter(n *nest.Nest, target loop.Target) writer {
	w := writer{Builder: loop.NewBuilder(target), sizes: n.Sizes}
	for i, buffer := range n.Buffers {
		role := loop.Input
		if i < n.Outputs() {
			role = loop.Output
		}
		w.Buffer(loop.Buffer{Role: role, Len: buffer.Len, Size: buffer.Size})
	}
	return w
}

// loops runs body inside a loop of the given kind over each of the axes.
func (w *writer) loops(kind func(int, func(loop.Affine)), axes []int, body func()) {
	if len(axes) == 0 {
		body()
		return
	}
	kind(w.sizes[axes[0]], func(i loop.Affine) {
		w.at[axes[0]] = i
		w.loops(kind, axes[1:], body)
	})
}

// spelledOut is a kind of loop whose body is written once for each turn.
func spelledOut(n int, body func(loop.Affine)) {
	for i := range n {
		body(loop.Affine{Const: i})
	}
}

// unrolled covers size items in groups of step: a loop over the whole groups, and
// then the rest. body is given a group's first item and its length.
func (w *writer) unrolled(size, step int, body func(first loop.Affine, length int)) {
	w.For(size/step, func(i loop.Affine) { body(i.Times(step), step) })
	if rest := size % step; rest > 0 {
		body(loop.Affine{Const: size - rest}, rest)
	}
}

// lanesAt returns where an index is for so many lanes along an axis, which start offset
// from the position.
func (w *writer) lanesAt(along, offset, lanes int) func(buffer int, index loop.Affine) loop.Access {
	return func(buffer int, index loop.Affine) loop.Access {
		step := stride(index, along)
		return loop.Access{Buffer: buffer, Offset: w.at.locate(index).Plus(offset * step), Stride: step, Lanes: lanes}
	}
}

// vector is the evaluation of expressions for one vector of points.
type vector struct {
	*loop.Builder
	along int // the axis of the lanes
	// access returns where the lanes of an index are.
	access func(buffer int, index loop.Affine) loop.Access
	// given returns a value that the schedule has in another way, or none.
	given func(e *nest.Expr) loop.Value
	// computed, if not nil, is told of each function's result.
	computed func(e *nest.Expr, v loop.Value)

	values []loop.Value // by ID
}

func (v *vector) value(e *nest.Expr) loop.Value {
	if e.ID >= len(v.values) || v.values[e.ID] == 0 {
		v.assume(e, v.compute(e))
	}
	return v.values[e.ID]
}

// assume makes value that of e.
func (v *vector) assume(e *nest.Expr, value loop.Value) {
	if e.ID >= len(v.values) {
		v.values = append(v.values, make([]loop.Value, e.ID+1-len(v.values))...)
	}
	v.values[e.ID] = value
}

func (v *vector) compute(e *nest.Expr) loop.Value {
	if given := v.given(e); given != 0 {
		return given
	}
	switch e.Kind {
	case nest.Const:
		return v.Bits(e.Bits)
	case nest.Load:
		return v.Load(v.access(e.Buffer, e.Index))
	case nest.Gather:
		return v.LoadIndexed(v.access(e.Buffer, e.Index), e.Lookups, v.args(e), !e.LooksUpAlong(v.along))
	case nest.Iota:
		lanes := v.access(none, e.Index)
		return v.Index(lanes.Offset, lanes.Stride)
	case nest.Mix:
		return v.mix(e.Matrix[v.access(none, e.Index).Offset.Const], e.Args)
	}
	result := v.apply(e)
	if v.computed != nil {
		v.computed(e, result)
	}
	return result
}

// withProduct has what a function becomes if its first or its second argument is a product.
var withProduct = map[*nest.Func][2]loop.Op{nest.Add: {loop.MulAdd, loop.MulAdd}, nest.Sub: {loop.MulSub, loop.SubMul}}

func (v *vector) apply(e *nest.Expr) loop.Value {
	if fused, ok := withProduct[e.Func]; ok && !v.Target.Unfused && !v.Target.Long { // f64 is chosen for its digits, which then are those of Eval
		for i, arg := range e.Args {
			if isLoneProduct(arg) && arg.Axes == e.Axes {
				return v.Op(fused[i], v.value(arg.Args[0]), v.value(arg.Args[1]), v.value(e.Args[1-i]))
			}
		}
	}
	return e.Func.Emit(v.Builder, v.args(e))
}

func (v *vector) args(e *nest.Expr) []loop.Value {
	args := make([]loop.Value, len(e.Args))
	for i, arg := range e.Args {
		args[i] = v.value(arg)
	}
	return args
}

// isLoneProduct reports whether e may become part of a multiply-add. A product
// with other uses may not: they would see it rounded differently, and x - max(x)
// could exceed zero.
func isLoneProduct(e *nest.Expr) bool { return e.Func == nest.Mul && e.Uses == 1 }

// accumulate combines the first lanes of a reduction's body into acc.
func (v *vector) accumulate(reduction *nest.Expr, acc loop.Accumulator, lanes int) {
	body := reduction.Args[0]
	if reduction.Combine == loop.Add && isLoneProduct(body) && lanes == v.Target.Lanes {
		v.Accumulate(acc, loop.MulAdd, v.value(body.Args[0]), v.value(body.Args[1]))
	} else {
		v.Accumulate(acc, reduction.Combine, v.Keep(lanes, v.value(body), v.Bits(reduction.Bits)))
	}
}
