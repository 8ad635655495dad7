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
// compute in double precision. They are written once for real and complex numbers, on [Vectors] or
// else those of gonum's routines that are vectorized and go along rows. Its own factorizations go
// down columns, and take no complex numbers.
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

// each does work for each matrix, at about a cost in cycles for each of so many steps.
// The threads share the matrices or, if there is only one, are passed on.
func (s batchShape) each(t Threads, cost, steps int, work func(t Threads, i int)) {
	const overhead, leastForVectors = 200, 64 // below which their calls cost more than they save
	if max(s.rows, s.cols) < leastForVectors {
		t.Vectors = nil
	}
	if s.count() == 1 {
		work(t, 0)
		return
	}
	t.Each(s.count(), float64(s.count())*(overhead+float64(cost)*float64(steps)), func(first, end int) {
		for i := first; i < end; i++ {
			work(t.alone(), i)
		}
	})
}

// byKind returns the one of two functions that suits the elements of x.
func byKind[F any](x *tensor.Tensor, ofReals, ofComplexes F) F {
	if x.DType().IsComplex() {
		return ofComplexes
	}
	return ofReals
}

// inDoubles returns x as f64 or, if it is complex, as complex<f64>.
func inDoubles(x *tensor.Tensor) *tensor.Tensor {
	return Convert(x, byKind(x, tensor.F64, tensor.C128))
}

// copyInDoubles is [inDoubles] that never returns x itself.
func copyInDoubles(t Threads, x *tensor.Tensor) *tensor.Tensor {
	return t.Convert(x, byKind(x, tensor.F64, tensor.C128))
}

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
func (t Threads) Identity(dtype tensor.DType, dims ...int) *tensor.Tensor {
	out := t.zeros(dtype, dims...)
	s := batchShapeOf(out)
	move(out, window{0, []int{s.rows * s.cols, s.cols + 1}}, tensor.FromInts(dtype, []int{1}), window{0, []int{0, 0}},
		[]int{s.batch.Len(), min(s.rows, s.cols)})
	return out
}

func transposeMatrices(x *tensor.Tensor) *tensor.Tensor {
	order := intlist.Span(0, x.Rank())
	last := len(order) - 1
	order[last-1], order[last] = last, last-1
	return Transpose(x, order)
}

// Adjoint returns the conjugate transpose of each matrix.
func Adjoint(x *tensor.Tensor) *tensor.Tensor {
	if x.DType().IsComplex() {
		x = Complex(Real(x), Unary(Negate, Imag(x)))
	}
	return transposeMatrices(x)
}

// multiplyMatrices returns the products of two batches, in a's dtype.
func multiplyMatrices(t Threads, a, b *tensor.Tensor) *tensor.Tensor {
	batch := intlist.Span(0, a.Rank()-2)
	rows, cols := []int{len(batch)}, []int{len(batch) + 1}
	plan := Dot(Factor{a.Shape(), batch, cols}, Factor{b.Shape(), batch, rows}, a.DType())
	plan.Routine = t.Share(plan.Routine)
	return plan.Apply(a.DType(), a, b)
}

// resized returns a copy of each matrix, cut or padded with zeros to a size.
func (t Threads) resized(x *tensor.Tensor, rows, cols int) *tensor.Tensor {
	s := batchShapeOf(x)
	out := t.zeros(x.DType(), joined(s.batch, []int{rows, cols})...)
	move(out, window{0, out.Shape().Strides()}, x, window{0, x.Shape().Strides()}, joined(s.batch, []int{min(rows, s.rows), min(cols, s.cols)}))
	return out
}

func modulus[T double](x T) float64 {
	if z, ok := any(x).(complex128); ok {
		return cmplx.Abs(z)
	}
	return math.Abs(any(x).(float64))
}

func asComplex[T double](x T) complex128 {
	if z, ok := any(x).(complex128); ok {
		return z
	}
	return complex(any(x).(float64), 0)
}

func realPart[T double](x T) float64 { return real(asComplex(x)) }

func conjugate[T double](x T) T {
	if z, ok := any(&x).(*complex128); ok {
		*z = cmplx.Conj(*z)
	}
	return x
}

// fromReal returns x as a T.
func fromReal[T double](x float64) T {
	parts := [2]float64{x}
	return *(*T)(address(&parts))
}

func fillWithNaN[T double](values []T) {
	nan := cmplx.NaN()
	fill(values, *(*T)(address(&nan)))
}

func allFinite[T double](values []T) bool {
	for _, x := range values {
		if x*0 != 0 {
			return false
		}
	}
	return true
}
