package kernel

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"

	"github.com/tfir/tfir/tensor"
)

// Complex matrices are reduced by reflectors to real ones with the same eigenvalues
// or singular values, which LAPACK's real routines then finish.

// HermitianEigen returns the eigenvalues of each matrix, rising and as f64, and if
// asked the eigenvectors as columns, in double precision. It reads only the lower
// triangle. The results for a matrix that is not finite are NaN.
func HermitianEigen(a *tensor.Tensor, withVectors bool) (values, vectors *tensor.Tensor) {
	s, job := batchShapeOf(a), lapack.EVNone
	n, values, vectors := s.rows, s.zeros(tensor.F64, s.rows), inDoubles(a).Clone()
	var basis *tensor.Tensor
	if a.DType().IsComplex() {
		basis = tridiagonalize(vectors)
		vectors = Real(vectors)
	}
	if withVectors {
		job = lapack.EVCompute
	}
	for i := range s.count() {
		matrix, w, ok := item[float64](s, vectors, i), item[float64](s, values, i), true
		for row := range n {
			ok = ok && allFinite(matrix[row*n:][:row+1])
		}
		if ok {
			withWork(func(work []float64, size int) {
				ok = lapackRoutines.Dsyev(job, blas.Lower, n, matrix, n, w, work, size)
			})
		}
		if !ok {
			fillWithNaN(matrix, w)
		}
	}
	switch {
	case !withVectors:
		return values, nil
	case basis != nil:
		return values, multiplyMatrices(basis, vectors)
	}
	return values, vectors
}

// tridiagonalize sets each Hermitian matrix A to the real, tridiagonal Qᴴ·A·Q, and returns Q.
func tridiagonalize(matrices *tensor.Tensor) *tensor.Tensor {
	s, q := batchShapeOf(matrices), Identity(tensor.C128, matrices.Shape()...)
	for i, n := 0, s.rows; i < s.count(); i++ {
		a := complexMatrix{n, n, item[complex128](s, matrices, i)}
		for row := range n {
			for col := range row {
				a.data[col*n+row] = cmplx.Conj(a.data[row*n+col])
			}
			a.data[row*n+row] = complex(real(a.data[row*n+row]), 0)
		}
		for k := range n - 1 {
			h := a.clearColumn(k+1, k)
			a.reflectColumns(h, k)
			complexMatrix{n, n, item[complex128](s, q, i)}.reflectColumns(h, 0)
		}
	}
	return q
}

// SingularVectors says which singular vectors [SVD] computes.
type SingularVectors uint8

// The choices of singular vectors.
const (
	NoVectors   SingularVectors = iota
	ThinVectors                 // one on each side for each singular value
	FullVectors                 // a whole basis on each side
)

// SVD factors each matrix as U·diag(values)·Vᴴ, in double precision and with the
// values falling. The results for a matrix that is not finite are NaN.
func SVD(a *tensor.Tensor, want SingularVectors) (values, u, v *tensor.Tensor) {
	s := batchShapeOf(a)
	m, n := s.rows, s.cols
	switch {
	case m < n:
		values, v, u = SVD(Adjoint(a), want)
		return values, u, v
	case !a.DType().IsComplex():
		return realSVD(a, want)
	}
	qr := FactorQR(a)
	r := qr.R(n)
	left, right := bidiagonalize(r)
	if values, u, v = realSVD(Real(r), want); want == NoVectors {
		return values, nil, nil
	}
	q := qr.Q(map[SingularVectors]int{ThinVectors: n, FullVectors: m}[want])
	u = multiplyMatrices(resized(q, m, n), multiplyMatrices(left, u))
	return values, UpdateSlice(q, u, make([]int, a.Rank())), multiplyMatrices(right, v)
}

// realSVD is [SVD] for real matrices that are no wider than tall.
func realSVD(a *tensor.Tensor, want SingularVectors) (values, u, v *tensor.Tensor) {
	s, job, uCols, vRows := batchShapeOf(a), lapack.SVDNone, 0, 0
	m, n := s.rows, s.cols
	switch want {
	case ThinVectors:
		job, uCols, vRows = lapack.SVDStore, n, n
	case FullVectors:
		job, uCols, vRows = lapack.SVDAll, m, n
	}
	a, values = inDoubles(a).Clone(), s.zeros(tensor.F64, n)
	u, v = Identity(tensor.F64, joined(s.batch, []int{m, uCols})...), s.zeros(tensor.F64, vRows, n)
	for i := range s.count() {
		matrix, w, left, right := item[float64](s, a, i), item[float64](s, values, i), item[float64](s, u, i), item[float64](s, v, i)
		ok := allFinite(matrix)
		if ok {
			withWork(func(work []float64, size int) {
				ok = lapackRoutines.Dgesvd(job, job, m, n, matrix, n, w, left, max(uCols, 1), right, n, work, size)
			})
		}
		if !ok {
			fillWithNaN(w, left, right)
		}
	}
	if want == NoVectors {
		return values, nil, nil
	}
	return values, u, transposeMatrices(v)
}

// bidiagonalize sets each square matrix A to the real, bidiagonal Lᴴ·A·R.
func bidiagonalize(matrices *tensor.Tensor) (left, right *tensor.Tensor) {
	s := batchShapeOf(matrices)
	left, right = Identity(tensor.C128, matrices.Shape()...), Identity(tensor.C128, matrices.Shape()...)
	for i, n := 0, s.rows; i < s.count(); i++ {
		at := func(x *tensor.Tensor) complexMatrix { return complexMatrix{n, n, item[complex128](s, x, i)} }
		for k := range n {
			at(left).reflectColumns(at(matrices).clearColumn(k, k), 0)
			if k+1 < n {
				at(right).reflectColumns(at(matrices).clearRow(k, k+1), 0)
			}
		}
	}
	return left, right
}

// LeastSquares returns the shortest x that minimizes |a·x - b|, in b's dtype. Singular
// values up to cutoff times the largest count as zero.
func LeastSquares(a, b *tensor.Tensor, cutoff float64) *tensor.Tensor {
	s := batchShapeOf(a)
	values, u, v := SVD(a, ThinVectors)
	for i := range s.count() {
		w := item[float64](s, values, i)
		for j, least := 0, cutoff*w[0]; j < len(w); j++ {
			if w[j] <= least {
				w[j] = math.Inf(1)
			}
			w[j] = 1 / w[j]
		}
	}
	projected := multiplyMatrices(Adjoint(u), b)
	scales := read(Convert(values, u.DType()), window{0, append(values.Shape().Strides(), 0)}, projected.Shape())
	return Convert(multiplyMatrices(v, Binary(Multiply, projected, scales)), b.DType())
}

// Ridge returns the x that minimizes |a·x - b|² + penalty·|x|², in double precision,
// from the smaller of the two systems of normal equations. It reports whether all
// of those were regular.
func Ridge(a, b *tensor.Tensor, penalty float64) (x *tensor.Tensor, ok bool) {
	solve := func(gram, y *tensor.Tensor) *tensor.Tensor {
		penalties := filled(tensor.FromFloats(gram.DType(), []float64{penalty}), gram.Shape()...)
		factor := Cholesky(Binary(Add, gram, Binary(Multiply, penalties, Identity(gram.DType(), gram.Shape()...))), true)
		ok = allFinite(tensor.Data[float64](Real(factor)))
		y = Triangular{Left: true, Lower: true}.Solve(factor, y)
		return Triangular{Left: true, Lower: true, Conjugate: true}.Solve(factor, y)
	}
	a = inDoubles(a)
	s, adjoint := batchShapeOf(a), Adjoint(a)
	if s.rows >= s.cols {
		x = solve(multiplyMatrices(adjoint, a), multiplyMatrices(adjoint, b))
	} else {
		x = multiplyMatrices(adjoint, solve(multiplyMatrices(a, adjoint), inDoubles(b)))
	}
	return x, ok
}

func allFinite(values []float64) bool {
	for _, x := range values {
		if x*0 != 0 {
			return false
		}
	}
	return true
}
