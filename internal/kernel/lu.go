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
	f := LU{copyInDoubles(a), s.zeros(tensor.I32, min(s.rows, s.cols))}
	factor := byKind(a, factorLU[float64], factorLU[complex128])
	s.each(t, s.rows, s.cols*s.cols/4, func(t Threads, i int) { factor(t, f, s, i) })
	return f
}

func factorLU[T double](t Threads, f LU, s batchShape, i int) {
	a, swaps := matrixAt[T](f.Factors, i), item[int32](s, f.Swaps, i)
	a.eliminate(t, swaps, 0, len(swaps))
	if a.cols > a.rows {
		a.catchUp(t, 0, a.rows, a.cols)
	}
}

// eliminate factors the columns from first up to end, by halves, so that most of the work
// is in products. It exchanges whole rows.
func (a matrix[T]) eliminate(t Threads, swaps []int32, first, end int) {
	if end-first > narrowPanel {
		middle := first + roundUp((end-first)/2, narrowPanel)
		a.eliminate(t, swaps, first, middle)
		a.catchUp(t, first, middle, end)
		a.eliminate(t, swaps, middle, end)
		return
	}
	for k := first; k < end; k++ {
		pivot := k + a.from(k, k).largestInFirstColumn()
		swaps[k] = int32(pivot)
		a.swapRows(k, pivot)
		head, tail := a.row(k)[k], a.row(k)[k+1:end]
		for i := k + 1; i < a.rows && head != 0; i++ {
			row := a.row(i)[k:]
			factor := row[0] / head
			row[0], row = factor, row[1:][:len(tail)]
			for j, x := range tail {
				row[j] -= factor * x
			}
		}
	}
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
	diagonals := read(f.Factors, window{0, []int{s.rows * s.cols, s.cols + 1}}, []int{s.batch.Len(), min(s.rows, s.cols)})
	return tensor.Data[complex128](Convert(diagonals, tensor.C128))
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
	s, x := batchShapeOf(b), copyInDoubles(b)
	solve := byKind(b, solveLU[float64], solveLU[complex128])
	s.each(t, s.rows*s.rows, s.cols, func(t Threads, i int) { solve(t, f, x, item[int32](s, f.Swaps, i), i) })
	return Convert(x, b.DType())
}

func solveLU[T double](t Threads, f LU, b *tensor.Tensor, swaps []int32, i int) {
	a, x := matrixAt[T](f.Factors, i), matrixAt[T](b, i)
	for k, other := range swaps {
		x.swapRows(k, int(other))
	}
	x.solve(t, a, Triangular{Lower: true, UnitDiagonal: true})
	x.solve(t, a, Triangular{})
}
