package kernel

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/blas"

	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/tensor"
)

// The numbers of rows or columns that factorizations take at a time.
const (
	narrowPanel = 8 // in plain loops
	panelWidth  = 32
)

// matrix is a view of rows that lie stride apart.
type matrix[T double] struct {
	rows, cols, stride int
	data               []T
}

// matrixAt returns matrix i of those in the last two dimensions of x.
func matrixAt[T double](x *tensor.Tensor, i int) matrix[T] {
	s := batchShapeOf(x)
	return matrixIn(Words[T](x)[i*s.rows*s.cols:], s.rows, s.cols)
}

// newMatrix returns one of zeros, which may last only for the run.
func newMatrix[T double](t Threads, rows, cols int) matrix[T] {
	return matrixIn(Words[T](t.zeros(tensor.DTypeOf[T](), rows*cols)), rows, cols)
}

// matrixIn returns the matrix that fills the front of room.
func matrixIn[T double](room []T, rows, cols int) matrix[T] {
	return matrix[T]{rows, cols, cols, room[:rows*cols]}
}

func (a matrix[T]) row(i int) []T { return a.data[i*a.stride:][:a.cols] }

func (a matrix[T]) block(top, left, rows, cols int) matrix[T] {
	return matrix[T]{rows, cols, a.stride, a.data[min(top*a.stride+left, len(a.data)):]}
}

// from returns all that is below and right of an entry, with the entry.
func (a matrix[T]) from(top, left int) matrix[T] { return a.block(top, left, a.rows-top, a.cols-left) }

// firstColumnIn returns a copy in the front of room.
func (a matrix[T]) firstColumnIn(room []T) []T {
	moveRow(room, 1, a.data, a.stride, a.rows)
	return room[:a.rows]
}

// largest returns the place of the first of the largest magnitudes.
func largest[T double](x []T) int {
	if reals, ok := any(x).([]float64); ok {
		return blasRoutines.Idamax(len(x), reals, 1)
	}
	return blasRoutines.Izamax(len(x), any(x).([]complex128), 1)
}

func (a matrix[T]) set(b matrix[T]) {
	for i := range a.rows {
		piecewise.Copy(a.row(i), b.row(i))
	}
}

// copyIn returns a copy without gaps between its rows. Rows that lie a power of two apart
// would evict each other from the cache.
func (a matrix[T]) copyIn(room []T) matrix[T] {
	b := matrixIn(room, a.rows, a.cols)
	b.set(a)
	return b
}

func (a matrix[T]) setAdjoint(b matrix[T]) {
	if a.rows == 0 || a.cols == 0 {
		return
	}
	transposeStrips(a.data, b.data, loop{a.rows, a.stride, 1}, loop{a.cols, 1, b.stride})
	if c, ok := any(a).(matrix[complex128]); ok {
		for i := range c.rows {
			conjugateAll(c.row(i))
		}
	}
}

func conjugateAll[T double](values []T) {
	complexes, _ := any(values).([]complex128)
	for i, z := range complexes {
		complexes[i] = cmplx.Conj(z)
	}
}

// mirrorLower makes a square matrix the Hermitian one that has its lower triangle.
func (a matrix[T]) mirrorLower() {
	if a.rows > narrowPanel {
		half := a.rows / 2
		a.block(0, half, half, a.rows-half).setAdjoint(a.block(half, 0, a.rows-half, half))
		a.block(0, 0, half, half).mirrorLower()
		a.from(half, half).mirrorLower()
		return
	}
	for i := range a.rows {
		row := a.row(i)
		for j, x := range row[:i] {
			a.row(j)[i] = conjugate(x)
		}
		row[i] = fromReal[T](realPart(row[i]))
	}
}

func (a matrix[T]) swapRows(i, j int) {
	if i == j {
		return
	}
	x, y := a.row(i), a.row(j)
	for k := range x {
		x[k], y[k] = y[k], x[k]
	}
}

// subtractCombination subtracts from y each row times its weight.
func (a matrix[T]) subtractCombination(t Threads, y, weights []T) {
	if a.suits(t) {
		t.Vectors.AddProduct(-1, asRow(weights).general(), a.general(), asRow(y[:a.cols]).general())
		return
	}
	if a.cols < 4 || a.rows*a.cols < 32 { // a call would cost more
		for j := range y {
			var sum T
			for i, w := range weights {
				sum += w * a.data[i*a.stride+j]
			}
			y[j] -= sum
		}
		return
	}
	a.addVectorProduct(blas.Trans, y, -1, weights)
}

// subtractProduct subtracts x·y. The threads share tiles of a.
func (a matrix[T]) subtractProduct(t Threads, x, y matrix[T]) {
	const maxHeight, maxWidth = 64, 256
	if a.rows == 0 || a.cols == 0 || y.rows == 0 {
		return
	}
	if a.rows <= maxHeight && a.cols <= maxWidth {
		a.subtractInTile(t, x, y)
		return
	}
	height, width := evenly(a.rows, maxHeight, 4), evenly(a.cols, maxWidth, 8)
	down := ceilDiv(a.rows, height)
	sharing, cycles := t.forProducts(float64(a.rows*a.cols) * float64(y.rows))
	sharing.Each(down*ceilDiv(a.cols, width), cycles, func(first, end int) {
		for point := first; point < end; point++ {
			top, left := point%down*height, point/down*width
			tile := a.block(top, left, min(height, a.rows-top), min(width, a.cols-left))
			tile.subtractInTile(sharing, x.from(top, 0), y.from(0, left))
		}
	})
}

// subtractInTile subtracts the top left corner of x·y. A part of y at a time stays in the innermost cache.
func (a matrix[T]) subtractInTile(t Threads, x, y matrix[T]) {
	if a.suits(t) {
		t.Vectors.AddProduct(-1, x.block(0, 0, a.rows, y.rows).general(), y.block(0, 0, y.rows, a.cols).general(), a.general())
		return
	}
	const partLen = 3072
	depth := evenly(y.rows, partLen/a.cols&^3, 4)
	for at := 0; at < y.rows; at += depth {
		part := y.block(at, 0, min(depth, y.rows-at), a.cols)
		for i := range a.rows {
			part.subtractCombination(t, a.row(i), x.row(i)[at:][:part.rows])
		}
	}
}

func divide[T double](values []T, divisor T) {
	for i := range values {
		values[i] /= divisor
	}
}

// scaleDown is a quicker [divide] that may round twice, and so not make exactly 1 of the divisor.
func scaleDown[T double](values []T, divisor T) {
	if reals, ok := any(values).([]float64); ok && len(values) >= longRow {
		if d := any(divisor).(float64); math.Abs(d) > 0x1p-1000 && math.Abs(d) < 0x1p1000 {
			blasRoutines.Dscal(len(reals), 1/d, reals, 1)
			return
		}
	}
	divide(values, divisor)
}
