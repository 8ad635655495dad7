package mhlo_test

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

func TestConstructorsServeStaticAndDynamicShapes(t *testing.T) {
	nan := float32(math.NaN())
	x := tensor.Of([]float32{1, 7, 7, 4, 0, 2}, 2, 3)
	for name, c := range map[string]struct {
		in, want *tensor.Tensor
		build    func(b *builder.Builder, x *ir.Value) *ir.Value
	}{
		"reshape": {x, tensor.Of([]float32{1, 7, 7, 4, 0, 2}, 6, 1), func(b *builder.Builder, x *ir.Value) *ir.Value {
			return mhlo.ReshapeTo(b, x, mhlo.SizeProduct(b, mhlo.SizesOf(x)...), mhlo.Fixed(1))
		}},
		"broadcast": {x, tensor.Of([]float32{7, 7, 4, 4}, 2, 2), func(b *builder.Builder, x *ir.Value) *ir.Value {
			return mhlo.BroadcastTo(b, mhlo.ReduceMax(b, x, 1), []mhlo.Size{mhlo.SizeOf(x, 0), mhlo.Fixed(2)}, 0)
		}},
		"iota": {x, tensor.Of([]int32{0, 1, 2, 0, 1, 2}, 2, 3), func(b *builder.Builder, x *ir.Value) *ir.Value {
			return mhlo.IotaOf(b, tensor.I32, mhlo.SizesOf(x), 1)
		}},
		"mean": {x, tensor.Of([]float32{5, 5, 5, 2, 2, 2}, 2, 3), func(b *builder.Builder, x *ir.Value) *ir.Value {
			return mhlo.BroadcastBack(b, mhlo.ReduceMean(b, x, 1), x, 1)
		}},
		"first greatest": {x, tensor.Vector[int32](1, 0), func(b *builder.Builder, x *ir.Value) *ir.Value { return mhlo.ArgMax(b, x, 1) }},
		"least or NaN": {tensor.Of([]float32{0, nan, nan, 4, 3, 2}, 2, 3), tensor.Vector[int32](1, 2), func(b *builder.Builder, x *ir.Value) *ir.Value {
			return mhlo.ArgMin(b, x, 1)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, typ := range []*ir.Type{ir.TypeOf(c.in), ir.Tensor(tensor.F32, ir.Dynamic, ir.Dynamic)} {
				b := builder.NewFunc("main")
				fn, err := b.Finish(c.build(b, b.Arg(typ)))
				require.NoError(t, err)
				assert.Equal(t, typ.Static(), fn.Type.Results()[0].Static())
				out, err := ir.NewEnv(t.Context()).Run(fn.Body, c.in)
				require.NoError(t, err)
				assertIdentical(t, c.want, out[0])
			}
		})
	}
}

func TestArgMaxRefusesAnEmptyAxis(t *testing.T) {
	b := builder.NewFunc("main")
	_, err := b.Finish(mhlo.ArgMax(b, b.Arg(ir.Tensor(tensor.F32, 2, 0)), 1))
	assert.ErrorContains(t, err, "axis 1 of tensor<2x0xf32> is empty")
}
