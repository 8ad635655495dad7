package kernel

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/tfir/tfir/tensor"
)

func BenchmarkFactorizations(b *testing.B) {
	for _, n := range []int{8, 200, 512} {
		b.Run(strconv.Itoa(n), func(b *testing.B) { benchmarkFactorizations(b, n) })
	}
}

func benchmarkFactorizations(b *testing.B, n int) {
	a := randomMatrices(rand.New(rand.NewPCG(1, 2)), tensor.F32, n, n)
	gram := multiplyMatrices(Threads{}, Adjoint(a), a)
	for name, factor := range map[string]func(){
		"Cholesky": func() { Cholesky(Threads{}, gram, true) },
		"Solve":    func() { Triangular{Left: true, Lower: true}.Solve(Threads{}, gram, a) },
		"LU":       func() { FactorLU(Threads{}, a) },
		"QR":       func() { FactorQR(Threads{}, a).Q(Threads{}, n) },
		"Eigen":    func() { HermitianEigen(Threads{}, gram, true) },
		"SVD":      func() { SVD(Threads{}, a, ThinVectors) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				factor()
			}
		})
	}
}
