package kernel

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/blas/gonum"
	lapack "gonum.org/v1/gonum/lapack/gonum"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/tensor"
)

// The factorizations take the matrices in the last two dimensions of a tensor, and
// compute in double precision. Real ones go to gonum's LAPACK, which has no complex
// routines; those are written here on its BLAS.
var (
	blasRoutines   gonum.Implementation
	lapackRoutines lapack.Implementation
)

// double is an element type that matrices are factored in.
type double interface{ float64 | complex128 }

// batchShape is the shape of a tensor of matrices.
type batchShape struct {
	batch      tensor.Shape
	rows, cols int
}

func batchShapeOf(x *tensor.Tensor) batchShape {
	last := x.Rank() - 1
	return batchShape{x.Shape()[:last-1], x.Shape()[last-1], x.Shape()[last]}
}

// count returns how many matrices there are to work on: none if they are empty.
func (s batchShape) count() int { return s.batch.Len() * min(s.rows, s.cols, 1) }

// zeros returns a tensor with the batch's dimensions and then the given ones.
func (s batchShape) zeros(dtype tensor.DType, dims ...int) *tensor.Tensor {
	return tensor.Zeros(dtype, joined(s.batch, dims)...)
}

// item returns the elements of x that belong to matrix i.
func item[T tensor.Element](s batchShape, x *tensor.Tensor, i int) []T {
	size := x.Len() / s.batch.Len()
	return tensor.Data[T](x)[i*size:][:size:size]
}

// Identity returns matrices with ones on their diagonals and zeros elsewhere.
func Identity(dtype tensor.DType, dims ...int) *tensor.Tensor {
	out := tensor.Zeros(dtype, dims...)
	s := batchShapeOf(out)
	move(out, window{0, []int{s.rows * s.cols, s.cols + 1}}, tensor.FromInts(dtype, []int{1}), window{0, []int{0, 0}},
		[]int{s.batch.Len(), min(s.rows, s.cols)})
	return out
}

// Adjoint returns the conjugate transpose of each matrix.
func Adjoint(x *tensor.Tensor) *tensor.Tensor {
	if x.DType().IsComplex() {
		x = Complex(Real(x), Unary(Negate, Imag(x)))
	}
	return transposeMatrices(x)
}

// multiplyMatrices returns the products of two batches, in a's dtype.
func multiplyMatrices(a, b *tensor.Tensor) *tensor.Tensor {
	batch := intlist.Span(0, a.Rank()-2)
	rows, cols := []int{len(batch)}, []int{len(batch) + 1}
	return Dot(Factor{a.Shape(), batch, cols}, Factor{b.Shape(), batch, rows}, a.DType()).Apply(a.DType(), a, b)
}

// resized returns a copy of each matrix, cut or padded with zeros to a size.
func resized(x *tensor.Tensor, rows, cols int) *tensor.Tensor {
	s := batchShapeOf(x)
	out := s.zeros(x.DType(), rows, cols)
	move(out, window{0, out.Shape().Strides()}, x, window{0, x.Shape().Strides()}, joined(s.batch, []int{min(rows, s.rows), min(cols, s.cols)}))
	return out
}

// withWork calls a LAPACK routine twice: to ask how much workspace it wants, and with that.
func withWork(routine func(work []float64, size int)) {
	wanted := []float64{0}
	routine(wanted, -1)
	work := make([]float64, max(int(wanted[0]), 1))
	routine(work, len(work))
}

func modulus[T double](x T) float64 {
	if z, ok := any(x).(complex128); ok {
		return cmplx.Abs(z)
	}
	return math.Abs(any(x).(float64))
}

// fromReal returns x as a T.
func fromReal[T double](x float64) T {
	if z, ok := any(complex(x, 0)).(T); ok {
		return z
	}
	return any(x).(T)
}

func fillWithNaN[T double](slices ...[]T) {
	for _, values := range slices {
		for i := range values {
			values[i] = fromReal[T](math.NaN())
		}
	}
}
