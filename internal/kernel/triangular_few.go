package kernel

import (
	"gonum.org/v1/gonum/blas"

	"github.com/tfir/tfir/tensor"
)

// With few right-hand sides, reading the triangle is most of the work. So it is read once, where
// it lies, and is never widened or transposed as a whole.

// hasFewSides reports whether [Triangular.solveFew] suits b.
func (form Triangular) hasFewSides(b *tensor.Tensor) bool {
	const most, unknownsForEach = 10, 40 // where the two ways take about as long
	s := batchShapeOf(b)
	sides, n := s.rows, s.cols
	if form.Left {
		sides, n = n, sides
	}
	return (b.DType() == tensor.F32 || b.DType() == tensor.F64) && sides > 0 && sides <= min(most, n/unknownsForEach)
}

// solveFew is [Triangular.Solve] for f32 and f64.
func (form Triangular) solveFew(t Threads, a, b *tensor.Tensor) *tensor.Tensor {
	if form.Transpose = form.Transpose || form.Conjugate; form.Left { // xᵀ·op(a)ᵀ = bᵀ
		right := Triangular{Lower: form.Lower, UnitDiagonal: form.UnitDiagonal, Transpose: !form.Transpose}
		return transposeMatrices(right.solveFew(t, a, transposeMatrices(b)))
	}
	x, s := copyInDoubles(t, b), batchShapeOf(b)
	s.each(t, s.rows, s.cols*s.cols/4, func(t Threads, i int) {
		form.solveRows(t, matrixAt[float64](x, i), spanOf(a).from(i*s.cols*s.cols))
	})
	return t.Convert(x, b.DType())
}

// solveRows sets x to x·op(a)⁻¹, going through a band of a's rows at a time.
func (form Triangular) solveRows(t Threads, x matrix[float64], a span) {
	n := x.cols
	room := make([]float64, narrowPanel*(n+narrowPanel))
	for done := 0; done < n; done += narrowPanel {
		top, height := done, min(narrowPanel, n-done)
		if form.Lower != form.Transpose {
			top = n - done - height
		}
		// The band has the columns from left to right: a corner on the diagonal, and the rest beside it.
		left, right, beside := top, n, top+height
		if form.Lower {
			left, right, beside = 0, top+height, 0
		}
		band := t.blockInDoubles(room[narrowPanel*narrowPanel:], a.from(top*n+left), height, right-left, n)
		corner, rest := band.block(0, top-left, height, height), band.block(0, beside-left, height, band.cols-height)
		stored := Triangular{Lower: form.Lower == form.Transpose, UnitDiagonal: form.UnitDiagonal}
		if !form.Transpose {
			transposed := matrixIn(room, height, height)
			transposed.setAdjoint(corner)
			corner = transposed
		}
		for i := range x.rows {
			own, others := x.row(i)[top:][:height], x.row(i)[beside:][:rest.cols]
			if form.Transpose { // each row of a is an equation
				rest.subtractRowProducts(t, own, others, room)
				asColumn(own).solve(t, corner, stored)
			} else {
				asColumn(own).solve(t, corner, stored)
				rest.subtractCombination(t, others, own)
			}
		}
	}
}

// blockInDoubles returns rows of f64 where they lie, and those of f32 as a copy in room.
func (t Threads) blockInDoubles(room []float64, x span, rows, cols, stride int) matrix[float64] {
	if x.dtype == tensor.F64 {
		return matrix[float64]{rows, cols, stride, words[float64](x)}
	}
	block := matrixIn(room, rows, cols)
	for i := range rows {
		t.widen(block.row(i), words[float32](x)[i*stride:][:cols])
	}
	return block
}

// subtractRowProducts subtracts a·x from y. work has room for a column.
func (a matrix[T]) subtractRowProducts(t Threads, y, x, work []T) {
	if !a.suits(t) {
		a.addVectorProduct(blas.NoTrans, y, -1, x)
		return
	}
	t.Vectors.MultiplyRows(a.general(), asRow(x).general().Data, asRow(work).general().Data)
	AddTimes(y, -1, work[:a.rows])
}
