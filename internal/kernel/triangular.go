package kernel

import (
	"math"

	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/tensor"
)

// Cholesky returns the triangular factor of each matrix in the last two dimensions,
// with zeros in the other triangle. Where there is no factor, the triangle is NaN.
func Cholesky(t Threads, a *tensor.Tensor, lower bool) *tensor.Tensor {
	out := copyInDoubles(t, a)
	s, factor := batchShapeOf(a), byKind(a, cholesky[float64], cholesky[complex128])
	s.each(t, 20+s.rows/8, s.rows*s.rows, func(t Threads, i int) { factor(t, out, i, lower) })
	return t.Convert(out, a.DType())
}

func cholesky[T double](t Threads, matrices *tensor.Tensor, i int, lower bool) {
	a := matrixAt[T](matrices, i)
	if lower {
		a.mirrorLower()
	}
	if !a.factorHermitian(t) {
		fillWithNaN(a.data)
	}
	for k := range a.rows {
		if lower {
			piecewise.Clear(a.row(k)[k+1:])
		} else {
			piecewise.Clear(a.row(k)[:k])
		}
	}
}

// factorHermitian turns the upper triangle into the U of Uᴴ·U, if there is one, and the
// lower into Uᴴ. With both at hand, every product goes along rows.
func (a matrix[T]) factorHermitian(t Threads) bool {
	n := a.rows
	for first := 0; first < n; first += panelWidth {
		height := min(panelWidth, n-first)
		a.block(first, first, height, n-first).subtractProduct(t, a.block(first, 0, height, first), a.block(0, first, first, n-first))
		for k := first; k < first+height; k++ {
			row := a.row(k)[k:]
			a.block(first, k, k-first, n-k).subtractCombination(t, row, a.row(k)[first:k])
			root := math.Sqrt(realPart(row[0]))
			if root == 0 || math.IsNaN(root) {
				return false
			}
			row[0] = fromReal[T](root)
			scaleDown(row[1:], row[0])
			for j := k + 1; j < first+height; j++ {
				a.row(j)[k] = conjugate(a.row(k)[j])
			}
		}
		a.block(first+height, first, n-first-height, height).setAdjoint(a.block(first, first+height, height, n-first-height))
	}
	return true
}

// Triangular says how a triangular matrix is stored and applied.
type Triangular struct{ Left, Lower, UnitDiagonal, Transpose, Conjugate bool }

// Solve returns the x for which op(a)·x = b, or x·op(a) = b, for each matrix in the
// last two dimensions.
func (form Triangular) Solve(t Threads, a, b *tensor.Tensor) *tensor.Tensor {
	if a.DType() == b.DType() && form.suitsBands(b) {
		return form.solveInBands(t, a, b)
	}
	transposed := form.Transpose || form.Conjugate
	if form.Conjugate {
		a, transposed, form.Lower = Adjoint(a), false, !form.Lower
	}
	if !form.Left { // op(a)ᵀ·xᵀ = bᵀ
		left := Triangular{Left: true, Lower: form.Lower, UnitDiagonal: form.UnitDiagonal, Transpose: !transposed}
		return transposeMatrices(left.Solve(t, a, transposeMatrices(b)))
	}
	if transposed {
		a, form.Lower = transposeMatrices(a), !form.Lower
	}
	wide := copyInDoubles(t, a)
	return substitute(t, wide, b, nil, form)
}

// substitute returns b solved for some triangles of a in turn, after any exchanges of its rows.
func substitute(t Threads, a, b, swaps *tensor.Tensor, forms ...Triangular) *tensor.Tensor {
	x := copyInDoubles(t, b)
	s, solve := batchShapeOf(b), byKind(b, substituteOne[float64], substituteOne[complex128])
	s.each(t, s.rows*s.rows/2, s.cols, func(t Threads, i int) {
		var own []int32
		if swaps != nil {
			own = item[int32](s, swaps, i)
		}
		solve(t, a, x, i, own, forms)
	})
	return t.Convert(x, b.DType())
}

// substituteOne lets the threads share strips of columns, if there are several.
func substituteOne[T double](t Threads, triangles, b *tensor.Tensor, i int, swaps []int32, forms []Triangular) {
	a, x := matrixAt[T](triangles, i), matrixAt[T](b, i)
	solve := func(t Threads, strip matrix[T]) {
		for k, other := range swaps {
			strip.swapRows(k, int(other))
		}
		for _, form := range forms {
			strip.solve(t, a, form)
		}
	}
	sharing, cycles := t.forProducts(float64(len(a.data)) * float64(x.cols*len(forms)) / 2)
	width := evenly(x.cols, 8*panelWidth, 8)
	if width == x.cols {
		solve(t, x)
		return
	}
	sharing.Each(ceilDiv(x.cols, width), cycles, func(first, end int) {
		for left := first * width; left < min(end*width, x.cols); left += width {
			solve(t.alone(), x.block(0, left, x.rows, min(width, x.cols-left)))
		}
	})
}

// solve sets a to the inverse of a triangle times a. Of the form, it heeds only how that is stored.
func (a matrix[T]) solve(t Threads, triangle matrix[T], form Triangular) {
	n := a.rows
	if n > panelWidth || n > narrowPanel && a.suits(t) {
		// The part that does not depend on the other is solved first.
		size := roundUp(n/2, narrowPanel)
		first, second := 0, size
		if !form.Lower {
			first, second = n-size, 0
		}
		known, rest := a.block(first, 0, size, a.cols), a.block(second, 0, n-size, a.cols)
		known.solve(t, triangle.block(first, first, size, size), form)
		rest.subtractProduct(t, triangle.block(second, first, n-size, size), known)
		rest.solve(t, triangle.block(second, second, n-size, n-size), form)
		return
	}
	for solved := range n {
		i, first := solved, 0
		if !form.Lower {
			i, first = n-1-solved, n-solved
		}
		a.block(first, 0, solved, a.cols).subtractCombination(t, a.row(i), triangle.row(i)[first:][:solved])
		if !form.UnitDiagonal {
			scaleDown(a.row(i), triangle.row(i)[i])
		}
	}
}
