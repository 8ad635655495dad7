package executor_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

func TestManyLinesAreTransformedByProducts(t *testing.T) {
	for _, c := range []struct{ batch, length []int }{
		{[]int{40}, []int{512}}, {[]int{3, 20}, []int{400}}, {[]int{200}, []int{105}}, {[]int{3}, []int{96, 70}}, {nil, []int{16, 20, 66}},
	} {
		for _, transform := range []mhlo.FFTType{mhlo.FFTForward, mhlo.FFTInverse, mhlo.FFTReal, mhlo.FFTInverseReal} {
			t.Run(fmt.Sprint(transform, c), func(t *testing.T) {
				dims := append(append([]int{}, c.batch...), c.length...)
				if last := len(dims) - 1; transform == mhlo.FFTInverseReal {
					dims[last] = kernel.Frequencies(dims[last])
				}
				x := noise(dims...)
				if transform != mhlo.FFTReal {
					x = kernel.Complex(x, kernel.Reverse(x, []int{0}))
				}
				fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
					return []*ir.Value{mhlo.FFT(b, args[0], transform, c.length...)}
				}, ir.TypeOf(x))
				assert.Contains(t, namesOf(stepsOf(t, fn, x)), "dot_general")

				wide := map[tensor.DType]tensor.DType{tensor.F32: tensor.F64, tensor.C64: tensor.C128}[x.DType()]
				f := kernel.Fourier{Length: c.length, Inverse: transform.IsInverse(), Real: transform.IsReal()}
				want := kernel.Convert(f.Apply(kernel.Threads{}, kernel.Convert(x, wide)), tensor.C128)
				for _, program := range everyPath(t, fn) {
					got, err := program.Run(t.Context(), x)
					require.NoError(t, err)
					require.Equal(t, want.Shape(), got[0].Shape())
					assert.Less(t, norm(kernel.Binary(kernel.Subtract, kernel.Convert(got[0], tensor.C128), want)), 4e-7*norm(want))
				}
			})
		}
	}
}

func norm(x *tensor.Tensor) float64 {
	var sum float64
	for _, z := range tensor.Data[complex128](x) {
		sum += real(z)*real(z) + imag(z)*imag(z)
	}
	return math.Sqrt(sum)
}

func TestComplexProductsAreRealOnes(t *testing.T) {
	x, y := kernel.Complex(noise(3, 40, 30), kernel.Reverse(noise(3, 40, 30), []int{1})), kernel.Complex(kernel.Reverse(noise(21, 3, 40), []int{0}), noise(21, 3, 40))
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		z := mhlo.DotGeneral(b, args[0], args[1], mhlo.DotDimensionNumbers{LHSBatching: []int{0}, RHSBatching: []int{1}, LHSContracting: []int{1}, RHSContracting: []int{2}})
		return []*ir.Value{mhlo.Real(b, z), mhlo.Imag(b, z)}
	}, ir.TypeOf(x), ir.TypeOf(y))
	assert.True(t, slices.ContainsFunc(stepsOf(t, fn, x, y), func(s executor.StepProfile) bool { return s.Name == "dot_general" && s.Native }))
	requireAsInterpreted(t, fn, 1e-4, x, y)
}

func TestComplexArithmeticIsThatOfPairs(t *testing.T) {
	singles := kernel.Complex(noise(7, 61), kernel.Reverse(noise(7, 61), []int{1}))
	for _, x := range []*tensor.Tensor{singles, kernel.Convert(singles, tensor.C128)} {
		y := kernel.Reverse(x, []int{0})
		fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
			conjugate := mhlo.Complex(b, mhlo.Real(b, args[1]), mhlo.Negate(b, mhlo.Imag(b, args[1])))
			product := mhlo.Multiply(b, args[0], conjugate)
			return []*ir.Value{product, mhlo.Imag(b, mhlo.Multiply(b, product, args[0])), conjugate}
		}, ir.TypeOf(x), ir.TypeOf(y))
		assert.False(t, slices.ContainsFunc(stepsOf(t, fn, x, y), func(s executor.StepProfile) bool { return !s.Native }))
		requireAsInterpreted(t, fn, 1e-5, x, y)
	}
}
