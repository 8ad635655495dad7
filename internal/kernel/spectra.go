package kernel

import "github.com/tfir/tfir/tensor"

// Reflectors reduce a matrix to a real band with the same eigenvalues or singular values.
// Rotations make that diagonal, and the reflectors then turn its vectors into the matrix's.

// HermitianEigen returns the eigenvalues of each matrix, rising and as f64, and if
// asked the eigenvectors as columns, in double precision. It reads only the lower
// triangle. The results for a matrix that is not finite are NaN.
func HermitianEigen(t Threads, a *tensor.Tensor, withVectors bool) (values, vectors *tensor.Tensor) {
	wide := copyInDoubles(t, a)
	s := batchShapeOf(a)
	p := spectrum{s: s, a: wide, values: s.zeros(tensor.F64, s.rows)}
	if withVectors {
		p.bases = []*tensor.Tensor{t.zeros(p.a.DType(), a.Shape()...)}
		vectors = p.bases[0]
	}
	find := byKind(a, findEigenvalues[float64], findEigenvalues[complex128])
	s.each(t, 100+2*s.rows, s.rows*s.rows, func(t Threads, i int) { find(t, p, i) })
	return p.values, vectors
}

// spectrum holds some matrices, which are overwritten, and room for what is found.
type spectrum struct {
	s         batchShape
	a, values *tensor.Tensor
	bases     []*tensor.Tensor // none, or the vectors on each side
}

func findEigenvalues[T double](t Threads, p spectrum, i int) {
	a := matrixAt[T](p.a, i)
	a.mirrorLower()
	b := band{on: item[float64](p.s, p.values, i), off: make([]float64, a.rows), finite: allFinite(a.data), diagonalize: rotateTridiagonal}
	reflectors, work := make([]reflector[T], a.rows-1), make([]T, 4*a.rows)
	for k := range reflectors {
		reflectors[k], b.off[k] = reflectorFor(a.from(k+1, k).firstColumnIn(a.row(k)[k+1:]))
		a.from(k+1, k+1).reflectBothSides(t, reflectors[k], work)
	}
	for k := range b.on {
		b.on[k] = realPart(a.row(k)[k])
	}
	finish(t, b, p.bases, i, reflectors)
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
func SVD(t Threads, a *tensor.Tensor, want SingularVectors) (values, u, v *tensor.Tensor) {
	s := batchShapeOf(a)
	m, n := s.rows, s.cols
	if m < n {
		values, v, u = SVD(t, Adjoint(a), want)
		return values, u, v
	}
	wide := copyInDoubles(t, a)
	p := spectrum{s: s, a: wide, values: s.zeros(tensor.F64, n)}
	if want != NoVectors {
		cols := map[SingularVectors]int{ThinVectors: n, FullVectors: m}[want]
		u, v = t.Identity(p.a.DType(), joined(s.batch, []int{m, cols})...), t.zeros(p.a.DType(), joined(s.batch, []int{n, n})...)
		p.bases = []*tensor.Tensor{u, v}
	}
	find := byKind(a, findSingularValues[float64], findSingularValues[complex128])
	s.each(t, 200+4*m, n*n, func(t Threads, i int) { find(t, p, i) })
	return p.values, u, v
}

// findSingularValues is for a matrix that is no wider than tall.
func findSingularValues[T double](t Threads, p spectrum, i int) {
	a := matrixAt[T](p.a, i)
	b := band{on: item[float64](p.s, p.values, i), off: make([]float64, a.cols), finite: allFinite(a.data), diagonalize: rotateBidiagonal}
	left, right, work := make([]reflector[T], a.cols), make([]reflector[T], a.cols-1), make([]T, a.rows)
	columns := newMatrix[T](t, a.cols, a.rows)
	for k := range left {
		left[k], b.on[k] = reflectorFor(a.from(k, k).firstColumnIn(columns.row(k)))
		if k == len(right) {
			break
		}
		a.from(k, k+1).reflectRows(t, left[k].adjoint(), work)
		row := a.row(k)[k+1:]
		conjugateAll(row)
		right[k], b.off[k] = reflectorFor(row)
		a.from(k+1, k+1).reflectColumns(t, right[k], work)
	}
	finish(t, b, p.bases, i, left, right)
}
