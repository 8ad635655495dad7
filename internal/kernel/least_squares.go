package kernel

import (
	"math"

	"github.com/tfir/tfir/tensor"
)

// LeastSquares returns the shortest x that minimizes |a·x - b|, in b's dtype. Singular
// values up to cutoff times the largest count as zero.
func LeastSquares(t Threads, a, b *tensor.Tensor, cutoff float64) *tensor.Tensor {
	s := batchShapeOf(a)
	values, u, v := SVD(t, a, ThinVectors)
	for i := range s.count() {
		w := item[float64](s, values, i)
		for j, least := 0, cutoff*w[0]; j < len(w); j++ {
			if w[j] <= least {
				w[j] = math.Inf(1)
			}
			w[j] = 1 / w[j]
		}
	}
	projected := multiplyMatrices(t, Adjoint(u), b)
	scales := read(Convert(values, u.DType()), window{0, append(values.Shape().Strides(), 0)}, projected.Shape())
	return Convert(multiplyMatrices(t, v, Binary(Multiply, projected, scales)), b.DType())
}

// Ridge returns the x that minimizes |a·x - b|² + penalty·|x|², in double precision,
// from the smaller of the two systems of normal equations. It reports whether all
// of those were regular.
func Ridge(t Threads, a, b *tensor.Tensor, penalty float64) (x *tensor.Tensor, ok bool) {
	solve := func(gram, y *tensor.Tensor) *tensor.Tensor {
		penalties := filled(tensor.FromFloats(gram.DType(), []float64{penalty}), gram.Shape()...)
		factor := Cholesky(t, Binary(Add, gram, Binary(Multiply, penalties, t.Identity(gram.DType(), gram.Shape()...))), true)
		ok = allFinite(tensor.Data[float64](Real(factor)))
		y = Triangular{Left: true, Lower: true}.Solve(t, factor, y)
		return Triangular{Left: true, Lower: true, Conjugate: true}.Solve(t, factor, y)
	}
	a = inDoubles(a)
	s, adjoint := batchShapeOf(a), Adjoint(a)
	if s.rows >= s.cols {
		x = solve(multiplyMatrices(t, adjoint, a), multiplyMatrices(t, adjoint, b))
	} else {
		x = multiplyMatrices(t, adjoint, solve(multiplyMatrices(t, a, adjoint), inDoubles(b)))
	}
	return x, ok
}
