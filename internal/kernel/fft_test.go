package kernel

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/tfir/tfir/tensor"
)

// gonumRows returns the forward transform of each row.
func gonumRows(x *tensor.Tensor) *tensor.Tensor {
	out, n := Convert(x, tensor.C128).Clone(), x.Shape()[x.Rank()-1]
	plan := fourier.NewCmplxFFT(n)
	for rest := tensor.Data[complex128](out); len(rest) > 0; rest = rest[n:] {
		plan.Coefficients(rest[:n], rest[:n])
	}
	return out
}

func TestFourierAgreesWithGonum(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, n := range []int{1, 2, 3, 4, 5, 8, 17, 30, 33, 48, 64, 66, 67, 77, 100, 134, 225, 400, 512, 1024} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			const height = 12
			for _, isReal := range []bool{false, true} {
				dtype, width := tensor.C128, n
				if isReal {
					dtype, width = tensor.F64, Frequencies(n)
				}
				x := randomMatrices(r, dtype, height, n)
				rows := backward.resized(gonumRows(x), height, width)
				for want, length := range map[*tensor.Tensor][]int{rows: {n}, transposeMatrices(gonumRows(transposeMatrices(rows))): {height, n}} {
					assertNear(t, want, Fourier{length, false, isReal}.Apply(backward, x), "spectrum")
					assertNear(t, x, Fourier{length, true, isReal}.Apply(backward, want), "signal")
				}
			}
		})
	}
}
