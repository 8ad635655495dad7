package kernel

import "gonum.org/v1/gonum/blas/blas64"

// Vectors is row operations that are quicker than gonum's, and round otherwise. They take
// matrices that are not empty, with at most [LongestVector] columns.
type Vectors interface {
	// AddProduct adds alpha·a·b to c.
	AddProduct(alpha float64, a, b, c blas64.General)
	// MultiplyRows sets y to a·x.
	MultiplyRows(a blas64.General, x, y []float64)
	// RotateRows applies each rotation k to the rows k and k + 1, in order.
	RotateRows(a blas64.General, turns []Rotation)
	// Widen sets out to x, which may be of any length.
	Widen(out []float64, x []float32)
	// FoldRuns sets the row of out that each run names to the run's rows of x, combined in
	// order. The monoid is Sum, Product, Greatest or Least.
	FoldRuns(m Monoid, out, x []float32, runs Runs)
}

// Runs is terms, of which neighbours with the same id belong together.
type Runs struct {
	IDs   []int64
	Rows  []int64 // the row that each term is, or nil for one term of each row
	Width int     // of a row
}

// LongestVector bounds the rows that [Vectors] take.
const LongestVector = 1 << 20

// Rotation turns x and y into Cos·x + Sin·y and Cos·y - Sin·x.
type Rotation struct{ Cos, Sin float64 }

// suits reports whether t has vectors for the rows of a.
func (a matrix[T]) suits(t Threads) bool {
	const shortest = 4
	_, isReal := any(a.data).([]float64)
	return t.Vectors != nil && isReal && a.rows > 0 && a.cols >= shortest && a.cols <= LongestVector
}

// general returns a real matrix as gonum has it.
func (a matrix[T]) general() blas64.General {
	return blas64.General{Rows: a.rows, Cols: a.cols, Stride: a.stride, Data: any(a.data).([]float64)}
}

func asRow[T double](x []T) matrix[T]    { return matrixIn(x, 1, len(x)) }
func asColumn[T double](x []T) matrix[T] { return matrixIn(x, len(x), 1) }

// widen is [Vectors.Widen].
func (t Threads) widen(out []float64, x []float32) {
	const shortest = 128 // to pay for a call
	if t.Vectors != nil && len(x) >= shortest {
		t.Vectors.Widen(out, x)
	} else {
		cast(out, x)
	}
}

// rotateRows is [Vectors.RotateRows].
func rotateRows(t Threads, a matrix[float64], turns []Rotation) {
	if a.suits(t) {
		t.Vectors.RotateRows(a.general(), turns)
		return
	}
	for k, turn := range turns {
		blasRoutines.Drot(a.cols, a.row(k), 1, a.row(k+1), 1, turn.Cos, turn.Sin)
	}
}

// forProducts returns the threads that suit so many multiply-adds of real matrices, and about the cycles
// that those take. With vectors, moving a matrix between cores soon costs more than working on it.
func (t Threads) forProducts(count float64) (_ Threads, cycles float64) {
	const leastShared = 12e6
	switch {
	case t.Vectors == nil:
		return t, count / 3
	case count < leastShared:
		t = t.alone()
	}
	return t, count / 8
}
