package executor_test

import (
	"testing"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

func TestAConstantMadeAtLoadIsATensorLikeAnyOther(t *testing.T) {
	x := noise(32, 8, 4)
	uses := map[string]func(b *builder.Builder, made, flag *ir.Value) *ir.Value{
		"a result":          func(_ *builder.Builder, made, _ *ir.Value) *ir.Value { return made },
		"a reshaped result": func(b *builder.Builder, made, _ *ir.Value) *ir.Value { return mhlo.Reshape(b, made, made.Type().Len()) },
		"an operand":        func(b *builder.Builder, made, _ *ir.Value) *ir.Value { return slow(b, made) },
		"a capture": func(b *builder.Builder, made, flag *ir.Value) *ir.Value {
			return mhlo.If(b, flag,
				func() []*ir.Value { return []*ir.Value{slow(b, made)} },
				func() []*ir.Value { return []*ir.Value{made} })[0]
		},
	}
	for name, use := range uses {
		t.Run(name, func(t *testing.T) {
			fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
				// For its short groups this goes by way of a view, which is not folded.
				spread := mhlo.BroadcastInDim(b, mhlo.Constant(b, noise(8)), x.Shape(), 1)
				part := mhlo.Slice(b, mhlo.Concatenate(b, 0, spread, args[0]), []int{0, 2, 1}, []int{30, 8, 3}, []int{1, 3, 2})
				return []*ir.Value{use(b, spread, args[1]), use(b, part, args[1])}
			}, ir.TypeOf(x), ir.Tensor(tensor.Bool))
			requireAsInterpreted(t, fn, 0, x, tensor.Scalar(true))
			requireAsInterpreted(t, fn, 0, x, tensor.Scalar(false))
		})
	}
}
