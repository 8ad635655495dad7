package vectors_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/executor/internal/vectors"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/tensor"
)

// The matrices have gaps between their rows, which must stay as they are.
func TestRowOperationsAgreeWithGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	matrix := func(rows, cols int) (a, twin blas64.General) {
		a = blas64.General{Rows: rows, Cols: cols, Stride: cols + 9, Data: make([]float64, rows*(cols+9))}
		for i := range a.Data {
			a.Data[i] = random.NormFloat64()
		}
		twin = a
		twin.Data = slices.Clone(a.Data)
		return a, twin
	}
	vector := func(a blas64.General, row int) blas64.Vector {
		return blas64.Vector{N: a.Cols, Inc: 1, Data: a.Data[row*a.Stride:]}
	}
	for _, backend := range machine.Backends() {
		v := vectors.For(backend)
		for turn := range 200 {
			m, k, n := 1+random.IntN(19), 1+random.IntN(19), 1+random.IntN(40)
			if turn < 3 { // rows that take several calls
				m, k, n = 3, 2, 8192+n*turn
			}
			if turn%10 == 9 { // tiles of every depth
				k, n = 8+random.IntN(140), 1+random.IntN(100)
			}
			a, _ := matrix(m, k)
			b, _ := matrix(k, n)
			got, want := matrix(m, n)
			v.AddProduct(-0.5, a, b, got)
			blas64.Gemm(blas.NoTrans, blas.NoTrans, -0.5, a, b, 1, want)
			require.InDeltaSlice(t, want.Data, got.Data, 1e-12)

			gotDots, wantDots := matrix(1, m)
			v.MultiplyRows(got, b.Data, gotDots.Data)
			blas64.Gemv(blas.NoTrans, 1, want, vector(b, 0), 0, vector(wantDots, 0))
			require.InDeltaSlice(t, wantDots.Data, gotDots.Data, 1e-12*max(1, float64(n)/40))

			turns := make([]kernel.Rotation, m-1)
			for i := range turns {
				turns[i] = kernel.Rotation{Cos: random.Float64(), Sin: random.Float64()}
				blas64.Rot(vector(want, i), vector(want, i+1), turns[i].Cos, turns[i].Sin)
			}
			v.RotateRows(got, turns)
			require.InDeltaSlice(t, want.Data, got.Data, 1e-12)
		}
	}
}

func TestFactorsMultiplyBack(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	dense := func(x *tensor.Tensor) *mat.Dense {
		return mat.NewDense(x.Shape()[0], x.Shape()[1], tensor.Data[float64](x))
	}
	diagonal := func(x *tensor.Tensor) mat.Matrix { return mat.NewDiagDense(x.Len(), tensor.Data[float64](x)) }
	for _, backend := range machine.Backends() {
		for _, size := range [][2]int{{64, 64}, {71, 71}, {90, 37}, {5, 80}, {141, 141}} {
			threads, m, n := kernel.Threads{Vectors: vectors.For(backend)}, size[0], size[1]
			a, gram := tensor.Zeros(tensor.F64, m, n), tensor.Zeros(tensor.F64, m, m)
			for i := range m * n {
				tensor.Data[float64](a)[i] = random.NormFloat64()
			}
			dense(gram).Mul(dense(a), dense(a).T())
			requireProduct := func(what string, want *tensor.Tensor, factors ...mat.Matrix) {
				var product mat.Dense
				product.Product(factors...)
				require.True(t, mat.EqualApprox(dense(want), &product, 1e-8), "%s of %v", what, size)
			}
			qr := kernel.FactorQR(threads, a)
			requireProduct("Q·R", a, dense(qr.Q(threads, m)), dense(qr.R(threads, m)))
			values, u, v := kernel.SVD(threads, a, kernel.ThinVectors)
			requireProduct("U·S·Vᵀ", a, dense(u), diagonal(values), dense(v).T())
			values, v = kernel.HermitianEigen(threads, gram, true)
			requireProduct("V·Λ·Vᵀ", gram, dense(v), diagonal(values), dense(v).T())
			if m <= n {
				lower := dense(kernel.Cholesky(threads, gram, true))
				requireProduct("L·Lᵀ", gram, lower, lower.T())
				requireProduct("A·x", a, dense(gram), dense(kernel.FactorLU(threads, gram).Solve(threads, a)))
			}
		}
	}
}

func TestWidenIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, backend := range machine.Backends() {
		for _, n := range []int{1, 2, 7, 8, 9, 31, 8195, kernel.LongestVector + 3} {
			x, want, got := make([]float32, n), make([]float64, n+1), make([]float64, n+1)
			for i := range x {
				x[i] = math.Float32frombits(random.Uint32() &^ (1 << 23)) // any but NaN and infinities
				want[i] = float64(x[i])
			}
			vectors.For(backend).Widen(got, x)
			require.True(t, slices.Equal(want, got), "%d elements", n)
		}
	}
}

// What a form says is not stored is NaN, and must not be read.
func TestTriangularSolutionsMultiplyBack(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	all := []kernel.Threads{{}}
	for _, backend := range machine.Backends() {
		all = append(all, kernel.Threads{Vectors: vectors.For(backend)})
	}
	for choice := range 24 {
		form := kernel.Triangular{Left: choice&1 != 0, Lower: choice&2 != 0, UnitDiagonal: choice&4 != 0, Transpose: choice/8 == 1, Conjugate: choice/8 == 2}
		for _, size := range [][2]int{{40, 1}, {67, 1}, {141, 3}, {70, 20}, {131, 5}, {150, 29}, {550, 133}} {
			if size[0] > 500 && (form.UnitDiagonal || form.Conjugate || testing.Short()) { // several blocks and strips, which take long
				continue
			}
			const batch = 2
			n, shape := size[0], []int{batch, size[1], size[0]}
			if form.Left {
				shape = []int{batch, size[0], size[1]}
			}
			stored, meant := make([]float64, batch*n*n), make([]float64, batch*n*n)
			for at := range stored {
				switch i, j := at/n%n, at%n; {
				case i == j && form.UnitDiagonal:
					stored[at], meant[at] = math.NaN(), 1
				case i == j:
					stored[at], meant[at] = float64(2+i%3), float64(2+i%3)
				case i > j == form.Lower:
					meant[at] = float64(random.IntN(17)-8) / 256
					stored[at] = meant[at]
				default:
					stored[at] = math.NaN()
				}
			}
			b := tensor.Zeros(tensor.F64, shape...)
			for i := range b.Len() {
				tensor.Data[float64](b)[i] = float64(random.IntN(9) - 4)
			}
			item := func(x *tensor.Tensor, i int) mat.Matrix {
				size := x.Len() / batch
				return mat.NewDense(x.Shape()[1], x.Shape()[2], x.Floats()[i*size:][:size])
			}
			for dtype, tolerance := range map[tensor.DType]float64{tensor.F32: 1e-5, tensor.F64: 1e-13} {
				for _, threads := range all {
					x := form.Solve(threads, kernel.Convert(tensor.Of(stored, batch, n, n), dtype), kernel.Convert(b, dtype))
					for i := range batch {
						left, right := item(x, i), item(tensor.Of(meant, batch, n, n), i)
						if form.Transpose || form.Conjugate {
							right = right.T()
						}
						if form.Left {
							left, right = right, left
						}
						var product mat.Dense
						product.Mul(left, right)
						require.True(t, mat.EqualApprox(item(b, i), &product, tolerance), "%+v of %v, %v", form, size, dtype)
					}
				}
			}
		}
	}
}

func TestRunsAreFoldedInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	combiners := map[kernel.Monoid]func(x, y float32) float32{
		kernel.Sum:      func(x, y float32) float32 { return x + y },
		kernel.Product:  func(x, y float32) float32 { return x * y },
		kernel.Greatest: func(x, y float32) float32 { return max(x, y) },
		kernel.Least:    func(x, y float32) float32 { return min(x, y) },
	}
	for _, backend := range machine.Backends() {
		for m, combine := range combiners {
			for range 40 {
				const segments, height = 9, 30
				runs := kernel.Runs{Width: 1 + random.IntN(50)}
				x, want := make([]float32, height*runs.Width), make([]float32, segments*runs.Width)
				for i := range x {
					x[i] = float32(math.Log(random.Float64()-0.005) + 1) // now and then NaN
				}
				got := slices.Clone(want)
				for id := 0; id < segments; id += 1 + random.IntN(2) {
					for term := range 1 + random.IntN(20) {
						row := random.IntN(height)
						runs.IDs, runs.Rows = append(runs.IDs, int64(id)), append(runs.Rows, int64(row))
						for i, v := range x[row*runs.Width:][:runs.Width] {
							if term > 0 {
								v = combine(want[id*runs.Width+i], v)
							}
							want[id*runs.Width+i] = v
						}
					}
				}
				vectors.For(backend).FoldRuns(m, got, x, runs)
				require.Equal(t, fmt.Sprint(want), fmt.Sprint(got))
			}
		}
	}
}
