package legalize

import (
	"context"
	"fmt"
	"reflect"
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/dialect/quant"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/mhlo/chlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

var _ = rewrite.Register(ConvertQuantOps(), "lower the Uniform ops to MHLO on quantized types")

// ConvertQuantOps returns the pass "quant-convert-tf-quant-ops-to-mhlo". It lowers each
// Uniform op to MHLO on [quant.Uniform] types, between bitcasts from and to the stored
// integers. It fails if a scale or a zero point is not a constant.
//
// The results are then StableHLO's: ties round to even, and a hybrid product does not
// round its floats. [Pass] lowers the same ops to what TensorFlow's CPU kernels compute.
func ConvertQuantOps() rewrite.Pass {
	patterns := []rewrite.Pattern{
		rewrite.For("drop-storage-cast", dropStorageCast),
		withQuantTypes(quantTyper.quantize), withQuantTypes(quantTyper.dequantize), withQuantTypes(quantTyper.requantize),
		withQuantTypes(quantTyper.add), withQuantTypes(quantTyper.clip),
		withQuantTypes(quantTyper.dot), withQuantTypes(quantTyper.hybridDot),
		withQuantTypes(quantTyper.convolution), withQuantTypes(quantTyper.hybridConvolution),
	}
	conversion := rewrite.Conversion{Legal: func(op ir.Op) bool { return !isUniform(op) }, Patterns: patterns, FoldLimit: foldLimit}
	return rewrite.NewPass("quant-convert-tf-quant-ops-to-mhlo", func(ctx context.Context, fn *ir.FuncOp) error {
		if !contains(fn, func(op ir.Op) bool { return isUniform(op) || isStorageCast(op) }) {
			return nil
		}
		if err := convertQuantTypes(fn); err != nil {
			return err
		}
		return conversion.Run(ctx, fn)
	})
}

func isUniform(op ir.Op) bool {
	return slices.ContainsFunc(uniformRules, func(r rule) bool { return r.op == reflect.TypeOf(op) })
}

func dropStorageCast(op *tf.CastOp, rw *rewrite.Rewriter) error {
	if from := tf.Stored(op.X.Type()); !from.DType().IsInteger() || from != tf.Stored(op.Y.Type()) {
		return rw.Skip("it changes more than whether integers count as quantized")
	}
	return rw.Replace(op, op.X)
}

// quantTyper builds MHLO on quantized types. Its builder keeps the first error.
type quantTyper struct{ b *builder.Builder }

// withQuantTypes returns the pattern that replaces an op by what lowered makes of it.
func withQuantTypes[T ir.Op](lowered func(quantTyper, T) *ir.Value) rewrite.Pattern {
	return rewrite.For("use-quantized-types", func(op T, rw *rewrite.Rewriter) error {
		for i, v := range op.AllOperands() {
			if name := operandName(op, i); isQuantParameter(name) && !isConstant(v) {
				return rw.Skip("operand %s is not a constant", name)
			}
		}
		result := lowered(quantTyper{rw.Builder}, op)
		if q, ok := quant.Of(result.Type()); ok {
			result = mhlo.BitcastConvert(rw.Builder, result, q.Storage)
		}
		return rw.Replace(op, result)
	})
}

func isQuantParameter(operand string) bool {
	return strings.HasSuffix(operand, "scales") || strings.HasSuffix(operand, "zero_points")
}

// encoding is the operands and attributes that say what a tensor's integers stand for.
type encoding struct {
	scales, zeroPoints    *ir.Value
	axis, lowest, highest int
}

func soleEncoding(op *tf.UniformConversion) encoding {
	return encoding{op.Scales, op.ZeroPoints, op.Axis, op.MinVal, op.MaxVal}
}

// applyTo returns the type of v with quantized elements.
func (e encoding) applyTo(v *ir.Value) (*ir.Type, error) {
	scales, _ := ir.ConstantOf(e.scales)
	zeroPoints, _ := ir.ConstantOf(e.zeroPoints)
	if !scales.DType().IsFloat() || !zeroPoints.DType().IsInteger() || !v.Type().IsTensor() {
		return nil, fmt.Errorf("a %v cannot have the scales %v and the zero points %v", v.Type(), e.scales.Type(), e.zeroPoints.Type())
	}
	q := quant.Uniform{
		Storage: tf.Stored(v.Type()).DType(), Min: int64(e.lowest), Max: int64(e.highest),
		Expressed: tensor.F32, Axis: e.axis, Scales: scales.Floats(),
	}
	for i := range zeroPoints.Len() {
		q.ZeroPoints = append(q.ZeroPoints, zeroPoints.IntAt(i))
	}
	if err := q.Verify(); err != nil {
		return nil, err
	}
	t := v.Type().WithElem(ir.Custom(q))
	return t, q.VerifyTensor(t)
}

func (q quantTyper) typeOf(v *ir.Value, e encoding) *ir.Type {
	t, err := e.applyTo(v)
	if err != nil {
		q.b.Fail(err)
		return v.Type()
	}
	return t
}

// operand returns the stored integers v as quantized numbers.
func (q quantTyper) operand(v *ir.Value, e encoding) *ir.Value {
	t := q.typeOf(v, e)
	if value, ok := ir.DenseValue(v); ok {
		if value, err := retyped(value, t.WithDims(value.Type().Dims()...)); err == nil {
			return builder.Create(q.b, &mhlo.ConstantOp{Value: value}).Result
		}
	}
	return builder.Create(q.b, &mhlo.BitcastConvertOp{Operand: v}, t).Result
}

func (q quantTyper) operands(u *tf.UniformOperands) (lhs, rhs *ir.Value, result *ir.Type) {
	return q.operand(u.LHS, encoding{u.LHSScales, u.LHSZeroPoints, u.LHSAxis, u.LHSMinVal, u.LHSMaxVal}),
		q.operand(u.RHS, encoding{u.RHSScales, u.RHSZeroPoints, u.RHSAxis, u.RHSMinVal, u.RHSMaxVal}),
		q.typeOf(u.ResultAt(0), encoding{u.OutputScales, u.OutputZeroPoints, u.OutputAxis, u.OutputMinVal, u.OutputMaxVal})
}

func (q quantTyper) hybridOperands(h *tf.UniformHybrid) (lhs, rhs *ir.Value, result *ir.Type) {
	return h.LHS, q.operand(h.RHS, encoding{h.RHSScales, h.RHSZeroPoints, h.RHSAxis, h.RHSMinVal, h.RHSMaxVal}), h.Output.Type()
}

func (q quantTyper) quantizeTo(x *ir.Value, t *ir.Type) *ir.Value {
	return builder.Create(q.b, &mhlo.UniformQuantizeOp{Unary: mhlo.Unary{Operand: x}}, t).Result
}

func (q quantTyper) quantize(op *tf.UniformQuantizeOp) *ir.Value {
	return q.quantizeTo(op.Input, q.typeOf(op.Output, soleEncoding(&op.UniformConversion)))
}

func (q quantTyper) dequantize(op *tf.UniformDequantizeOp) *ir.Value {
	return mhlo.UniformDequantize(q.b, q.operand(op.Input, soleEncoding(&op.UniformConversion)))
}

func (q quantTyper) requantize(op *tf.UniformRequantizeOp) *ir.Value {
	x := q.operand(op.Input, encoding{op.InputScales, op.InputZeroPoints, op.InputAxis, op.InputMinVal, op.InputMaxVal})
	return q.quantizeTo(x, q.typeOf(op.Output, encoding{op.OutputScales, op.OutputZeroPoints, op.OutputAxis, op.OutputMinVal, op.OutputMaxVal}))
}

func (q quantTyper) add(op *tf.UniformQuantizedAddOp) *ir.Value {
	lhs, rhs, t := q.operands(&op.UniformOperands)
	terms := chlo.Broadcasting{LHS: lhs, RHS: rhs}
	if rank := lhs.Type().Rank(); rank > 0 && rhs.Type().Rank() == 1 {
		terms.Dimensions = []int{rank - 1}
	}
	return builder.Create(q.b, &chlo.BroadcastAddOp{Broadcasting: terms}, t).Result
}

// clip compares the stored integers, since its operands are all quantized alike.
func (q quantTyper) clip(op *tf.UniformQuantizedClipByValueOp) *ir.Value {
	var along []int
	if op.Axis != quant.PerTensor {
		along = []int{op.Axis}
	}
	raised := builder.Create(q.b, &chlo.BroadcastMaximumOp{Broadcasting: chlo.Broadcasting{LHS: op.Operand, RHS: op.Min, Dimensions: along}})
	return builder.Create(q.b, &chlo.BroadcastMinimumOp{Broadcasting: chlo.Broadcasting{LHS: raised.Result, RHS: op.Max, Dimensions: along}}).Result
}

func (q quantTyper) dot(op *tf.UniformQuantizedDotOp) *ir.Value {
	return q.multiply(q.operands(&op.UniformOperands))
}

func (q quantTyper) hybridDot(op *tf.UniformQuantizedDotHybridOp) *ir.Value {
	return q.multiply(q.hybridOperands(&op.UniformHybrid))
}

func (q quantTyper) multiply(lhs, rhs *ir.Value, t *ir.Type) *ir.Value {
	return builder.Create(q.b, &mhlo.DotOp{LHS: lhs, RHS: rhs}, t).Result
}

func (q quantTyper) convolution(op *tf.UniformQuantizedConvolutionOp) *ir.Value {
	lhs, rhs, t := q.operands(&op.UniformOperands)
	return q.convolve(op.UniformConvAttrs, lhs, rhs, t)
}

func (q quantTyper) hybridConvolution(op *tf.UniformQuantizedConvolutionHybridOp) *ir.Value {
	lhs, rhs, t := q.hybridOperands(&op.UniformHybrid)
	return q.convolve(op.UniformConvAttrs, lhs, rhs, t)
}

func (q quantTyper) convolve(attrs tf.UniformConvAttrs, lhs, rhs *ir.Value, t *ir.Type) *ir.Value {
	conv, err := uniformConvolution(attrs, lhs.Type(), rhs.Type())
	if err != nil {
		q.b.Fail(err)
		return nil
	}
	conv.LHS, conv.RHS = lhs, rhs
	return builder.Create(q.b, conv, t).Result
}
