package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/tensor"
)

// productShapes are m, k and n on both sides of each size at which a product changes its ways.
var productShapes = [][3]int{
	{1, 1, 1}, {1, 1025, 1}, {1, 70, 900}, {900, 70, 1}, {3, 513, 7}, {7, 9, 8}, {50, 7, 3}, {49, 1100, 17}, {18, 33, 401}, {2, 4097, 9},
}

// multiply returns a·b, with each matrix stored by row or by column as its bit of layout says.
func multiply(a, b *tensor.Tensor, layout int) *tensor.Tensor {
	contracted := [2]int{1, 0}
	operands := []*tensor.Tensor{a, b}
	for i, x := range operands {
		if layout>>i&1 != 0 {
			operands[i], contracted[i] = Transpose(x, []int{1, 0}), 1-contracted[i]
		}
	}
	lhs, rhs := Factor{operands[0].Shape(), nil, contracted[:1]}, Factor{operands[1].Shape(), nil, contracted[1:]}
	return Dot(lhs, rhs, a.DType()).Apply(a.DType(), operands...)
}

func TestProductsFollowTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	small := func(n int) []int64 {
		values := make([]int64, n)
		for i := range values {
			values[i] = random.Int64N(9) - 4
		}
		return values
	}
	for _, shape := range productShapes {
		m, k, n := shape[0], shape[1], shape[2]
		a, b, want := small(m*k), small(k*n), make([]int64, m*n)
		for i := range want {
			for l := range k {
				want[i] += a[i/n*k+l] * b[l*n+i%n]
			}
		}
		for _, dtype := range []tensor.DType{tensor.F32, tensor.F64, tensor.I32, tensor.C64} {
			for layout := range 4 {
				got := multiply(Convert(tensor.Of(a, m, k), dtype), Convert(tensor.Of(b, k, n), dtype), layout)
				require.Equal(t, want, Indices(got), "%v of %v in layout %d", shape, dtype, layout)
			}
		}
	}
}

func TestZeroTimesInfinityIsNaNInEveryProduct(t *testing.T) {
	for _, shape := range productShapes {
		for _, dtype := range []tensor.DType{tensor.F32, tensor.F64} {
			zero, infinity := tensor.Zeros(dtype), Convert(tensor.Scalar(math.Inf(1)), dtype)
			for layout := range 4 {
				for _, pair := range [][2]*tensor.Tensor{{zero, infinity}, {infinity, zero}} {
					got := multiply(filled(pair[0], shape[0], shape[1]), filled(pair[1], shape[1], shape[2]), layout)
					assert.NotContains(t, tensor.Data[bool](Compare(Equal, got, got)), true, "%v of %v in layout %d", shape, dtype, layout)
				}
			}
		}
	}
}

func TestProductsDoNotDependOnAlignment(t *testing.T) {
	random, memory := rand.New(rand.NewPCG(5, 6)), make([]float32, 1<<16)
	for i := range memory {
		memory[i] = random.Float32()
	}
	moved := func(by int, dims ...int) *tensor.Tensor {
		n := tensor.Shape(dims).Len()
		return tensor.Of(append(make([]float32, by, by+n), memory[:n]...)[by:], dims...)
	}
	for _, s := range productShapes {
		want := multiply(moved(0, s[0], s[1]), moved(0, s[1], s[2]), 0)
		assert.True(t, want.Identical(multiply(moved(1, s[0], s[1]), moved(3, s[1], s[2]), 0)), fmt.Sprint(s))
	}
}
