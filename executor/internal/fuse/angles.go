package fuse

import (
	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// nearSineOp is the sine or cosine of f64 within ±[loop.MaxNearAngle]. Larger ones would need
// a thousand bits of π.
type nearSineOp struct {
	ir.Operation
	Operand *ir.Value
	Cosine  bool      `ir:"cosine"`
	Result  *ir.Value `ir:"result"`
}

var _ = ir.Define[nearSineOp]("executor.near_sine", ir.Pure|ir.ExplicitTypes)

var nearSine, nearCosine = unary("sin", 40, (*emitter).NearSine), unary("cos", 40, (*emitter).NearCosine)

func (op *nearSineOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if op.Cosine {
		return []*tensor.Tensor{kernel.Unary(kernel.Cosine, in[0])}, nil
	}
	return []*tensor.Tensor{kernel.Unary(kernel.Sine, in[0])}, nil
}

// OfNearAngles returns the sine or cosine of x in a form that has native code, by assuming that
// no angle is huge. It returns nil unless x is an array of f64.
func OfNearAngles(b *builder.Builder, x *ir.Value, cosine bool) *ir.Value {
	const fewest = 16 // for which native code gains more than the check costs
	if x.Type().DType() != tensor.F64 || x.Type().Len() < fewest {
		return nil
	}
	Assume(b, mhlo.Not(b, mhlo.Compare(b, mhlo.Abs(b, x), mhlo.FullLike(b, x, loop.MaxNearAngle), mhlo.GT))) // NaN passes
	return builder.Create(b, &nearSineOp{Operand: x, Cosine: cosine}, x.Type()).Result
}
