package kernel

import (
	"math"
	"math/cmplx"

	"github.com/tfir/tfir/tensor"
)

// LU is the factorization P·A = L·U of a batch of matrices, by partial pivoting.
type LU struct {
	// Factors holds U and, below its diagonal, L without its diagonal of ones, in double precision.
	Factors *tensor.Tensor
	// Swaps holds, as i32, the row that was exchanged with each row in turn, counted from 0.
	Swaps *tensor.Tensor
}

// FactorLU factors each matrix in the last two dimensions of a.
func FactorLU(t Threads, a *tensor.Tensor) LU {
	s := batchShapeOf(a)
	f := LU{copyInDoubles(t, a), s.zeros(tensor.I32, min(s.rows, s.cols))}
	factor := byKind(a, factorLU[float64], factorLU[complex128])
	s.each(t, s.rows, s.cols*s.cols/4, func(t Threads, i int) { factor(t, f, s, i) })
	return f
}

func factorLU[T double](t Threads, f LU, s batchShape, i int) {
	a, swaps := matrixAt[T](f.Factors, i), item[int32](s, f.Swaps, i)
	room := make([]T, a.rows*min(narrowPanel, a.cols))
	a.eliminate(t, swaps, room, 0, len(swaps))
	if a.cols > a.rows {
		a.catchUp(t, 0, a.rows, a.cols)
	}
}

// eliminate factors the columns from first up to end, by halves, so that most of the work
// is in products. It exchanges whole rows, and needs room for a narrow panel.
func (a matrix[T]) eliminate(t Threads, swaps []int32, room []T, first, end int) {
	if end-first > narrowPanel {
		middle := first + roundUp((end-first)/2, narrowPanel)
		a.eliminate(t, swaps, room, first, middle)
		a.catchUp(t, first, middle, end)
		a.eliminate(t, swaps, room, middle, end)
		return
	}
	// A narrow panel is factored as its transpose, whose rows are long.
	place := a.block(first, first, a.rows-first, end-first)
	panel := matrixIn(room, place.cols, place.rows)
	panel.setAdjoint(place)
	for k := range panel.rows {
		column := panel.row(k)[k:]
		pivot := k + largest(column)
		swaps[first+k] = int32(first + pivot)
		a.swapRows(first+k, first+pivot)
		for j := range panel.rows {
			row := panel.row(j)
			row[k], row[pivot] = row[pivot], row[k]
		}
		if column[0] != 0 {
			divide(column[1:], column[0])
		}
		for j := k + 1; j < panel.rows; j++ {
			row := panel.row(j)[k:]
			AddTimes(row[1:], -row[0], column[1:])
		}
	}
	place.setAdjoint(panel)
}

// catchUp applies the elimination of the columns from first to middle to those from there to end.
func (a matrix[T]) catchUp(t Threads, first, middle, end int) {
	done, below := middle-first, a.rows-middle
	u := a.block(first, middle, done, end-middle)
	u.solve(t, a.block(first, first, done, done), Triangular{Lower: true, UnitDiagonal: true})
	a.block(middle, middle, below, u.cols).subtractProduct(t, a.block(middle, first, below, done), u)
}

// Permutation returns, as i32, which row of A each row of L·U is.
func (f LU) Permutation() *tensor.Tensor {
	s := batchShapeOf(f.Factors)
	order := Iota(tensor.I32, joined(s.batch, []int{s.rows}), len(s.batch))
	for i := range s.count() {
		rows := item[int32](s, order, i)
		for k, other := range item[int32](s, f.Swaps, i) {
			rows[k], rows[other] = rows[other], rows[k]
		}
	}
	return order
}

// Pivots returns the diagonal of each U, as complex numbers.
func (f LU) Pivots() []complex128 {
	s := batchShapeOf(f.Factors)
	return byKind(f.Factors, diagonals[float64], diagonals[complex128])(s, f.Factors)
}

func diagonals[T double](s batchShape, matrices *tensor.Tensor) []complex128 {
	all := make([]complex128, 0, s.count()*min(s.rows, s.cols))
	for i := range s.count() {
		a := matrixAt[T](matrices, i)
		for k := range min(s.rows, s.cols) {
			all = append(all, asComplex(a.row(k)[k]))
		}
	}
	return all
}

// LogDeterminant returns the determinant of each square matrix as a sign, which is
// complex<f64>, and the logarithm of its magnitude, which is f64. The sign of 0 is 0.
func (f LU) LogDeterminant() (sign, logarithm *tensor.Tensor) {
	s := batchShapeOf(f.Factors)
	sign, logarithm = s.zeros(tensor.C128), s.zeros(tensor.F64)
	pivots := f.Pivots()
	for i := range s.batch.Len() {
		phase, sum := complex(1, 0), 0.0
		for k, other := range item[int32](s, f.Swaps, i) {
			pivot := pivots[i*s.rows+k]
			if int(other) != k {
				pivot = -pivot
			}
			phase, sum = phase*complexSign(pivot), sum+math.Log(cmplx.Abs(pivot))
		}
		tensor.Data[complex128](sign)[i], tensor.Data[float64](logarithm)[i] = phase, sum
	}
	return sign, logarithm
}

// Solve returns the x for which A·x = b, in b's dtype. The matrices must be square.
func (f LU) Solve(t Threads, b *tensor.Tensor) *tensor.Tensor {
	return substitute(t, f.Factors, b, f.Swaps, Triangular{Lower: true, UnitDiagonal: true}, Triangular{})
}
