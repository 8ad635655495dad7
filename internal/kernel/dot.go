package kernel

import (
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/tensor"
)

// Factor is an operand of [Dot]. Its other dimensions are free.
type Factor struct {
	Shape             tensor.Shape
	Batch, Contracted []int
}

// Dot returns the plan of the sums of products over the contracted dimensions, for a
// result of dtype. That has the batch dimensions, then the free ones of lhs, then those of rhs.
func Dot(lhs, rhs Factor, dtype tensor.DType) Plan {
	plan := Plan{
		DType: accumulator(dtype), Orders: make([][]int, 2),
		Dims: joined(lhs.sizes(lhs.Batch), lhs.sizes(lhs.free()), rhs.sizes(rhs.free())),
	}
	switch {
	case lhs.Shape.Len() == 0 || rhs.Shape.Len() == 0:
	case rhs.sizes(rhs.free()).Len() == 1 && lhs.sizes(lhs.free()).Len() > 1:
		// The transposed product has the same elements, and reads the matrix where it lies.
		var p product
		p, plan.Orders[1], plan.Orders[0] = productOf(rhs, lhs)
		p.swapped = true
		plan.Routine = p.routine(plan.DType)
	default:
		var p product
		p, plan.Orders[0], plan.Orders[1] = productOf(lhs, rhs)
		plan.Routine = p.routine(plan.DType)
	}
	return plan
}

// productOf returns the product of a and b, and how each must be transposed for it, if at all.
func productOf(a, b Factor) (p product, orderA, orderB []int) {
	const fewRows = 8 // for which transposing B does not pay
	p = product{
		batches: a.sizes(a.Batch).Len(), m: a.sizes(a.free()).Len(), n: b.sizes(b.free()).Len(),
		taps: 1, run: a.sizes(a.Contracted).Len(),
	}
	p.ldc, p.lens = p.n, [3]int{p.batches * p.m * p.n, a.Shape.Len(), b.Shape.Len()}
	if len(a.loops(a.Contracted)) > 1 {
		orderA = joined(a.Batch, a.free(), a.Contracted)
		a = a.transposed(orderA)
	}
	p.byColumn = p.run >= shortRow && (p.n < shortRow || p.m < fewRows && b.isContiguous(b.Contracted))
	outer, inner := b.Contracted, b.free()
	if p.byColumn {
		outer, inner = inner, outer
	}
	p.ldb = b.loops(outer)[0].from
	if len(b.loops(outer)) > 1 || !b.isContiguous(inner) {
		orderB, p.ldb = joined(b.Batch, outer, inner), b.sizes(inner).Len()
		b = b.transposed(orderB)
	}

	rows, batchesOfA, batchesOfB := a.loops(a.free()), a.loops(a.Batch), b.loops(b.Batch)
	size := p.m * p.n
	p.step = a.loops(a.Contracted)[0].from
	p.runs = func(starts []int, batch, row int) { starts[0] = offsetAt(batchesOfA, batch) + offsetAt(rows, row) }
	p.origins = func(batch int) (int, int) { return offsetAt(batchesOfB, batch), batch * size }
	return p, orderA, orderB
}

func (f Factor) free() []int { return intlist.Others(len(f.Shape), f.Batch, f.Contracted) }

func (f Factor) sizes(axes []int) tensor.Shape { return intlist.Pick(f.Shape, axes) }

// loops returns those that read along the axes.
func (f Factor) loops(axes []int) []loop {
	sizes := f.sizes(axes)
	return coalesce(sizes, sizes.Strides(), intlist.Pick(f.Shape.Strides(), axes))
}

func (f Factor) isContiguous(axes []int) bool {
	loops := f.loops(axes)
	return len(loops) == 1 && loops[0].from == 1
}

func (f Factor) transposed(order []int) Factor {
	place := intlist.Inverse(order)
	return Factor{f.sizes(order), intlist.Pick(place, f.Batch), intlist.Pick(place, f.Contracted)}
}
