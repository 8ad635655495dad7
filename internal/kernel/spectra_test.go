package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/cmplxs"

	"github.com/tfir/tfir/tensor"
)

func randomMatrices(r *rand.Rand, dtype tensor.DType, rows, cols int) *tensor.Tensor {
	x := tensor.Zeros(tensor.C128, 2, rows, cols)
	for i := range x.Len() {
		tensor.Data[complex128](x)[i] = complex(r.NormFloat64(), r.NormFloat64())
	}
	return Convert(x, dtype)
}

func assertNear(t *testing.T, want, got *tensor.Tensor, what string) {
	t.Helper()
	require.Equal(t, want.Shape(), got.Shape(), what)
	flat := func(x *tensor.Tensor) []complex128 { return tensor.Data[complex128](Convert(x, tensor.C128)) }
	assert.True(t, cmplxs.EqualApprox(flat(want), flat(got), 1e-8), "%s: want %v, got %v", what, want, got)
}

func assertOrthonormal(t *testing.T, q *tensor.Tensor, what string) {
	t.Helper()
	gram := multiplyMatrices(backward, Adjoint(q), q)
	assertNear(t, backward.Identity(q.DType(), gram.Shape()...), gram, what)
}

// recompose returns u·diag(values)·vᴴ.
func recompose(u, values, v *tensor.Tensor) *tensor.Tensor {
	k := values.Shape()[1]
	u, v = backward.resized(u, u.Shape()[1], k), backward.resized(v, v.Shape()[1], k)
	return multiplyMatrices(backward, Binary(Multiply, u, Broadcast(Convert(values, u.DType()), u.Shape(), []int{0, 2})), Adjoint(v))
}

func TestFactorsMultiplyBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, dtype := range []tensor.DType{tensor.F64, tensor.C128} {
		for _, size := range [][2]int{{0, 0}, {0, 2}, {2, 0}, {1, 1}, {1, 4}, {4, 1}, {2, 2}, {5, 3}, {3, 5}, {30, 4}, {70, 70}, {45, 75}, {150, 150}} {
			m, n := size[0], size[1]
			t.Run(fmt.Sprint(dtype, size), func(t *testing.T) {
				a, b := randomMatrices(r, dtype, m, n), randomMatrices(r, dtype, m, 3)
				for want, k := range map[SingularVectors]int{ThinVectors: min(m, n), FullVectors: m} {
					qr := FactorQR(backward, a)
					assertNear(t, a, multiplyMatrices(backward, qr.Q(backward, k), qr.R(backward, k)), "Q·R")
					assertOrthonormal(t, qr.Q(backward, k), "Q")

					values, u, v := SVD(backward, a, want)
					assertNear(t, a, recompose(u, values, v), "U·S·Vᴴ")
					assertOrthonormal(t, u, "U")
					assertOrthonormal(t, v, "V")
					alone, _, _ := SVD(backward, a, NoVectors)
					assertNear(t, values, alone, "singular values")
				}
				x := LeastSquares(backward, a, b, 1e-14)
				assertNear(t, multiplyMatrices(backward, Adjoint(a), b), multiplyMatrices(backward, Adjoint(a), multiplyMatrices(backward, a, x)), "normal equations")
				ridge, ok := Ridge(backward, a, b, 0)
				assert.True(t, ok)
				assertNear(t, x, ridge, "ridge")
				if m != n {
					return
				}
				assertNear(t, b, multiplyMatrices(backward, a, FactorLU(backward, a).Solve(backward, b)), "A·x")
				hermitian := Binary(Add, a, Adjoint(a))
				values, vectors := HermitianEigen(backward, hermitian, true)
				assertNear(t, hermitian, recompose(vectors, values, vectors), "V·Λ·Vᴴ")
				assertOrthonormal(t, vectors, "eigenvectors")
			})
		}
	}
}

func TestTridiagonalSolveNeedsNoDiagonal(t *testing.T) {
	// The rows of the matrix are [0 2 0], [1 0 3] and [0 4 5].
	diagonals := tensor.Of([]float64{2, 3, 99, 0, 0, 5, 99, 1, 4}, 3, 3)
	assertNear(t, tensor.Of([]float64{1, 2, 3}, 3, 1), SolveTridiagonal(backward, diagonals, tensor.Of([]float64{4, 10, 23}, 3, 1), 0), "x")
}

func TestSpectraOfNaNAreNaN(t *testing.T) {
	for _, dtype := range []tensor.DType{tensor.F64, tensor.C128} {
		a := tensor.FromFloats(dtype, []float64{1, 2, math.NaN(), 4}, 2, 2)
		singular, _, _ := SVD(backward, a, FullVectors)
		eigen, _ := HermitianEigen(backward, a, true)
		assert.True(t, math.IsNaN(singular.FloatAt(0)) && math.IsNaN(eigen.FloatAt(0)))
	}
}

func TestSpectraOfDegenerateMatrices(t *testing.T) {
	const n = 70
	for name, entry := range map[string]func(i, j int) float64{
		"zeros":   func(_, _ int) float64 { return 0 },
		"ones":    func(_, _ int) float64 { return 1 },
		"tiny":    func(i, j int) float64 { return 1e-310 * float64(i*j%7) },
		"Hilbert": func(i, j int) float64 { return 1 / float64(i+j+1) },
		"graded":  func(i, j int) float64 { return math.Pow(10, float64(i+j-2*n)) * float64(1+i*j%5) },
		"steps":   func(i, j int) float64 { return map[int]float64{0: float64(i % 3), -1: 1}[i-j] },
		"path":    func(i, j int) float64 { return map[int]float64{1: 1, -1: 1}[i-j] },
	} {
		a := tensor.Zeros(tensor.F64, 1, n, n)
		for i := range n * n {
			tensor.Data[float64](a)[i] = entry(i/n, i%n)
		}
		if a.Identical(Adjoint(a)) {
			values, vectors := HermitianEigen(backward, a, true)
			assertNear(t, a, recompose(vectors, values, vectors), name)
			assertOrthonormal(t, vectors, name)
			assert.IsNonDecreasing(t, values.Floats(), name)
		}
		values, u, v := SVD(backward, a, ThinVectors)
		assertNear(t, a, recompose(u, values, v), name)
		assertOrthonormal(t, u, name)
		assertOrthonormal(t, v, name)
	}
}

func TestTriangularFactorsAndSolves(t *testing.T) {
	const n = 75
	r := rand.New(rand.NewPCG(5, 6))
	for _, dtype := range []tensor.DType{tensor.F64, tensor.C128} {
		tall := randomMatrices(r, dtype, 2*n, n)
		gram, b := multiplyMatrices(Threads{}, Adjoint(tall), tall), randomMatrices(r, dtype, n, n)
		lower := Cholesky(backward, gram, true)
		assertNear(t, gram, multiplyMatrices(Threads{}, lower, Adjoint(lower)), "L·Lᴴ")
		assertNear(t, Adjoint(lower), Cholesky(backward, gram, false), "U")
		for choice := range 12 {
			form := Triangular{Left: choice&1 != 0, Lower: choice&2 != 0, Transpose: choice >= 4, Conjugate: choice >= 8}
			a := Cholesky(Threads{}, gram, form.Lower)
			x, applied := form.Solve(backward, a, b), []*tensor.Tensor{a, transposeMatrices(a), Adjoint(a)}[choice/4]
			if !form.Left {
				x, applied = applied, x
			}
			assertNear(t, b, multiplyMatrices(Threads{}, applied, x), fmt.Sprintf("%+v", form))
		}
	}
}
