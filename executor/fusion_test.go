package executor_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// layer is a function of one argument and the kernels that it should become.
type layer struct {
	name    string
	dims    []int
	body    func(b *builder.Builder, x *ir.Value) *ir.Value
	kernels []string
}

func weights(b *builder.Builder, dims ...int) *ir.Value { return mhlo.Constant(b, noise(dims...)) }

func biasAndReLU(b *builder.Builder, x *ir.Value) *ir.Value {
	last := x.Type().Rank() - 1
	x = mhlo.Add(b, x, mhlo.BroadcastLike(b, weights(b, x.Type().Dim(last)), x, last))
	return mhlo.Maximum(b, x, mhlo.FullLike(b, x, 0))
}

func layerNorm(b *builder.Builder, x *ir.Value) *ir.Value {
	mean := func(v *ir.Value) *ir.Value {
		sum := mhlo.ReduceSum(b, v, 1)
		return mhlo.Divide(b, sum, mhlo.FullLike(b, sum, float64(x.Type().Dim(1))))
	}
	centered := mhlo.Subtract(b, x, mhlo.BroadcastLike(b, mean(x), x, 0))
	return mhlo.Multiply(b, centered, mhlo.BroadcastLike(b, mhlo.Rsqrt(b, mean(mhlo.Multiply(b, centered, centered))), x, 0))
}

var layers = []layer{
	{"chain", []int{301, 333}, func(b *builder.Builder, x *ir.Value) *ir.Value {
		return mhlo.Multiply(b, mhlo.Erf(b, x), mhlo.Tanh(b, mhlo.Exp(b, x)))
	}, []string{"multiply"}},
	{"transpose", []int{5, 301, 133}, func(b *builder.Builder, x *ir.Value) *ir.Value {
		return mhlo.Negate(b, mhlo.Transpose(b, x, 0, 2, 1))
	}, []string{"negate"}},
	{"softmax", []int{301, 333}, softmax, []string{"reduce"}},
	{"layer norm", []int{301, 333}, func(b *builder.Builder, x *ir.Value) *ir.Value {
		return mhlo.Tanh(b, layerNorm(b, biasAndReLU(b, x)))
	}, []string{"reduce"}},
	{"dense", []int{131, 257}, func(b *builder.Builder, x *ir.Value) *ir.Value {
		return mhlo.Erf(b, biasAndReLU(b, mhlo.MatMul(b, x, weights(b, 257, 1001))))
	}, []string{"dot_general"}},
	{"product of variables", []int{300, 520}, func(b *builder.Builder, x *ir.Value) *ir.Value {
		return mhlo.MatMul(b, x, mhlo.Transpose(b, x, 1, 0))
	}, []string{"pack", "dot_general"}},
	{"a long product", []int{20, 4500}, func(b *builder.Builder, x *ir.Value) *ir.Value {
		return mhlo.MatMul(b, mhlo.Multiply(b, x, mhlo.FullLike(b, x, 1./64)), weights(b, 4500, 70))
	}, []string{"multiply", "dot_general", "reduce"}},
	{"a gradient of weights", []int{1030, 131}, func(b *builder.Builder, x *ir.Value) *ir.Value {
		return mhlo.DotGeneral(b, x, weights(b, 1030, 140), mhlo.DotDimensionNumbers{LHSContracting: []int{0}, RHSContracting: []int{0}})
	}, []string{"transpose", "dot_general"}},
	{"attention heads", []int{50, 96}, func(b *builder.Builder, x *ir.Value) *ir.Value {
		heads := mhlo.Transpose(b, mhlo.Reshape(b, x, 50, 3, 32), 1, 0, 2)
		mixed := mhlo.MatMul(b, weights(b, 3, 50, 50), heads)
		return mhlo.Reshape(b, mhlo.Transpose(b, mixed, 1, 0, 2), 50, 96)
	}, []string{"dot_general"}},
	{"convolutions", []int{2, 19, 23, 35}, func(b *builder.Builder, x *ir.Value) *ir.Value {
		x = biasAndReLU(b, mhlo.Convolution(b, x, weights(b, 2, 2, 35, 70), nil, nil))
		return biasAndReLU(b, mhlo.Convolution(b, x, weights(b, 3, 3, 70, 21), []int{2, 1}, [][2]int{{0, 1}, {0, 0}}))
	}, []string{"convolution", "convolution"}}, // the first stores into the padded image
	{"depthwise", []int{1, 30, 29, 100}, func(b *builder.Builder, x *ir.Value) *ir.Value {
		return biasAndReLU(b, builder.Create(b, &mhlo.ConvolutionOp{
			LHS: x, RHS: weights(b, 3, 3, 1, 100), Dimensions: mhlo.ChannelsLast(2), FeatureGroupCount: 100, BatchGroupCount: 1,
		}).Result)
	}, []string{"convolution"}},
	{"pooling", []int{2, 31, 31, 40}, func(b *builder.Builder, x *ir.Value) *ir.Value {
		lowest := mhlo.Full(b, ir.Tensor(tensor.F32), math.Inf(-1))
		return biasAndReLU(b, mhlo.ReduceWindow(b, x, lowest, mhlo.Maximum, []int{1, 3, 3, 1}, []int{1, 2, 2, 1}, nil))
	}, []string{"reduce_window"}},
	{"softmax of three", []int{1000, 3}, softmax, []string{"reduce", "exponential", "reduce", "divide"}},
	{"group means", []int{2, 300, 10, 4}, func(b *builder.Builder, x *ir.Value) *ir.Value {
		return mhlo.Subtract(b, x, mhlo.BroadcastLike(b, mhlo.ReduceMax(b, x, 1, 3), x, 0, 2))
	}, []string{"reduce", "reduce", "subtract"}},
	{"a constant for each group", []int{48, 24, 3}, func(b *builder.Builder, x *ir.Value) *ir.Value {
		return mhlo.Concatenate(b, 0, x, mhlo.Exp(b, mhlo.BroadcastLike(b, weights(b, 24), x, 1)))
	}, []string{"broadcast_in_dim", "concatenate", "concatenate"}},
	{"pixel shuffle", []int{1, 20, 30, 12}, func(b *builder.Builder, x *ir.Value) *ir.Value {
		x = mhlo.Reshape(b, mhlo.Convolution(b, x, weights(b, 1, 1, 12, 9), nil, nil), 20, 30, 3, 3)
		return mhlo.Transpose(b, x, 0, 2, 1, 3)
	}, []string{"convolution", "transpose"}},
	{"column sums", []int{5000, 50}, func(b *builder.Builder, x *ir.Value) *ir.Value {
		return mhlo.ReduceSum(b, mhlo.Multiply(b, x, x), 0)
	}, []string{"reduce", "reduce"}},
}

func (l layer) build(t testing.TB) *ir.FuncOp {
	body := func(b *builder.Builder, args []*ir.Value) []*ir.Value { return []*ir.Value{l.body(b, args[0])} }
	return build(t, body, ir.Tensor(tensor.F32, l.dims...))
}

func TestLayersFuseIntoNativeKernels(t *testing.T) {
	for _, l := range layers {
		t.Run(l.name, func(t *testing.T) {
			requireAsInterpreted(t, l.build(t), 1e-4, noise(l.dims...))
			profile, err := nativeOrSkip(t, l.build(t)).Profile(t.Context(), noise(l.dims...))
			require.NoError(t, err)
			var kernels []string
			for _, step := range profile {
				assert.True(t, step.Native, step.Name)
				kernels = append(kernels, step.Name)
			}
			assert.Equal(t, l.kernels, kernels)
		})
	}
}

// With more live values and buffers than registers, both kinds must spill.
func TestKernelsLargerThanTheRegisters(t *testing.T) {
	types, args := make([]*ir.Type, 40), make([]*tensor.Tensor, 40)
	for i := range types {
		args[i] = tensor.Of(tensor.Data[float32](noise(3*101 + i))[i:], 3, 101)
		types[i] = ir.TypeOf(args[i])
	}
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		sum, product := args[0], args[1]
		for i := range args {
			args[i] = mhlo.Tanh(b, args[i])
			sum = mhlo.Add(b, sum, args[i])
		}
		for _, x := range args {
			product = mhlo.Select(b, mhlo.Compare(b, x, args[0], mhlo.LT), mhlo.Add(b, mhlo.Multiply(b, product, x), sum), mhlo.Maximum(b, x, product))
		}
		return []*ir.Value{product}
	}, types...)
	requireAsInterpreted(t, fn, 1e-5, args...)
}
