package kernel

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/tensor"
)

// Householder is the factorization A = Q·R of a batch of matrices, stored as LAPACK
// does: Q is a product of reflectors I - τ·v·vᴴ, where v begins with a 1.
type Householder struct {
	// Factors holds R and, in each column below its diagonal, the rest of one v.
	Factors *tensor.Tensor
	// Taus holds each reflector's τ.
	Taus *tensor.Tensor
}

// FactorQR factors each matrix in the last two dimensions of a, in double precision.
func FactorQR(t Threads, a *tensor.Tensor) Householder {
	s, factors := batchShapeOf(a), copyInDoubles(t, a)
	f := Householder{factors, s.zeros(factors.DType(), min(s.rows, s.cols))}
	factor := byKind(a, factorQR[float64], factorQR[complex128])
	s.each(t, s.rows, s.cols*s.cols/2, func(t Threads, i int) { factor(t, f, s, i) })
	return f
}

// factorQR factors a copy of one panel of columns at a time, and then reflects the rest.
func factorQR[T double](t Threads, f Householder, s batchShape, i int) {
	a, taus := matrixAt[T](f.Factors, i), item[T](s, f.Taus, i)
	width := min(panelWidth, len(taus))
	room, work, adjoints := newMatrix[T](t, a.rows, width).data, make([]T, width), make([]reflector[T], width)
	columns := newMatrix[T](t, width, a.rows)
	for first := 0; first < len(taus); first += width {
		place := a.block(first, first, a.rows-first, min(width, len(taus)-first))
		panel := place.copyIn(room)
		for k := range panel.cols {
			h, head := reflectorFor(panel.from(k, k).firstColumnIn(columns.row(k)))
			taus[first+k], adjoints[k] = h.tau, h.adjoint()
			panel.from(k, k+1).reflectRows(t, adjoints[k], work)
			for j, x := range h.v {
				panel.row(k + j)[k] = x
			}
			panel.row(k)[k] = fromReal[T](head)
		}
		place.set(panel)
		a.from(first, first+panel.cols).reflectInTurn(t, adjoints[:panel.cols], false)
	}
}

// Q returns the first cols columns of Q, in double precision: at least one for each
// reflector, and at most as many as there are rows.
func (f Householder) Q(t Threads, cols int) *tensor.Tensor {
	s, wide := batchShapeOf(f.Factors), Householder{inDoubles(f.Factors), inDoubles(f.Taus)}
	q := t.Identity(wide.Factors.DType(), joined(s.batch, []int{s.rows, cols})...)
	form := byKind(q, formQ[float64], formQ[complex128])
	s.each(t, s.rows, s.cols*cols/2, func(t Threads, i int) { form(t, q, wide, s, i) })
	return q
}

func formQ[T double](t Threads, q *tensor.Tensor, f Householder, s batchShape, i int) {
	a, taus := matrixAt[T](f.Factors, i), item[T](s, f.Taus, i)
	reflectors, columns := make([]reflector[T], len(taus)), newMatrix[T](t, len(taus), a.rows)
	transposeStrips(columns.data, a.data, loop{columns.rows, columns.stride, 1}, loop{a.rows, 1, a.stride})
	for k, tau := range taus {
		reflectors[k] = reflector[T]{columns.row(k)[k:], tau}
		reflectors[k].v[0] = 1
	}
	slices.Reverse(reflectors)
	matrixAt[T](q, i).reflectInTurn(t, reflectors, true)
}

// R returns the first rows rows of R.
func (f Householder) R(t Threads, rows int) *tensor.Tensor {
	s := batchShapeOf(f.Factors)
	r, size := t.resized(f.Factors, rows, s.cols), f.Factors.DType().Size()
	for i := range s.count() * rows {
		piecewise.Clear(r.Bytes()[i*s.cols*size:][:min(i%rows, s.cols)*size])
	}
	return r
}
