package vectors_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/executor/internal/vectors"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/tensor"
)

// dominant returns a random matrix with a large diagonal.
func dominant(rows, cols int) *tensor.Tensor {
	values := make([]float32, rows*cols)
	for i := range values {
		if values[i] = rand.Float32(); i/cols == i%cols {
			values[i] += float32(rows)
		}
	}
	return tensor.Of(values, rows, cols)
}

func onEachBackend(b *testing.B, name string, work func(kernel.Threads)) {
	for _, backend := range machine.Backends() {
		b.Run(fmt.Sprint(name, "/lanes=", backend.Lanes), func(b *testing.B) {
			for threads := (kernel.Threads{Vectors: vectors.For(backend)}); b.Loop(); {
				work(threads)
			}
		})
	}
}

func BenchmarkTriangularSolve(b *testing.B) {
	for _, n := range []int{200, 1000, 3000} {
		a := dominant(n, n)
		for _, sides := range []int{1, 2, 4, 8, 16, 48, 200} {
			x := dominant(n, sides)
			for _, transpose := range []bool{false, true} {
				form := kernel.Triangular{Left: true, Lower: true, Transpose: transpose}
				onEachBackend(b, fmt.Sprintf("%dx%d/transpose=%v", n, sides, transpose), func(t kernel.Threads) { form.Solve(t, a, x) })
			}
		}
	}
}

func BenchmarkFactorizations(b *testing.B) {
	for _, n := range []int{70, 200, 700} {
		a := dominant(n, n)
		onEachBackend(b, fmt.Sprint("Cholesky/", n), func(t kernel.Threads) { kernel.Cholesky(t, a, true) })
		onEachBackend(b, fmt.Sprint("LU/", n), func(t kernel.Threads) { kernel.FactorLU(t, a) })
		onEachBackend(b, fmt.Sprint("QR/", n), func(t kernel.Threads) { kernel.FactorQR(t, a).Q(t, n) })
		onEachBackend(b, fmt.Sprint("Eigen/", n), func(t kernel.Threads) { kernel.HermitianEigen(t, a, true) })
	}
}
