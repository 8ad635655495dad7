package kernel

import (
	"math/rand/v2"
	"testing"

	"github.com/tfir/tfir/tensor"
)

func BenchmarkFactorizations(b *testing.B) {
	a := randomMatrices(rand.New(rand.NewPCG(1, 2)), tensor.F32, 200, 200)
	gram := multiplyMatrices(nil, Adjoint(a), a)
	for name, factor := range map[string]func(){
		"Cholesky": func() { Cholesky(nil, gram, true) },
		"Solve":    func() { Triangular{Left: true, Lower: true}.Solve(nil, gram, a) },
		"LU":       func() { FactorLU(nil, a) },
		"QR":       func() { FactorQR(nil, a).Q(nil, 200) },
		"Eigen":    func() { HermitianEigen(nil, gram, true) },
		"SVD":      func() { SVD(nil, a, ThinVectors) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				factor()
			}
		})
	}
}
