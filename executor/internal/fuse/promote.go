package fuse

import (
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// Narrow numbers are combined in a dtype that fills a lane, and rounded or wrapped around
// once, as Eval does.

// accumulatorOf returns the dtype in which numbers of dtype are summed.
func accumulatorOf(dtype tensor.DType) tensor.DType {
	switch {
	case dtype.Bits() >= 32:
		return dtype
	case dtype.IsFloat():
		return tensor.F32
	}
	return tensor.I32
}

// promoteProduct converts the operands of a product to the dtype of its sums.
func promoteProduct[T ir.Op](op T, rw *rewrite.Rewriter) error {
	dtype := op.ResultAt(0).Type().DType()
	if !hasNativeTypes(op) || !isNumber(dtype) || isNativeProduct(op) {
		return rw.Skip("it has no native code, or needs no conversion")
	}
	return promote(op, rw, accumulatorOf(dtype), op.AllOperands())
}

// promoteReduction does the same for a reduction or a pooling, by way of the dtype of its body.
func promoteReduction[T ir.Op](op T, rw *rewrite.Rewriter) error {
	b, body := rw.Builder, op.AllRegions()[0]
	combine, ok := mhlo.Combiner(body)
	if !ok || !hasNativeTypes(op) || op.OperandAt(1).Type().Rank() > 0 {
		return rw.Skip("it has no native code")
	}
	x, init, dtype := op.OperandAt(0), op.OperandAt(1), op.ResultAt(0).Type().DType()
	wide := accumulatorOf(dtype)
	if wide == tensor.U32 { // whose extremes are those of i64
		wide = tensor.I64
	}
	_, native := combinerOf(body, x)
	if _, helps := combinerNamed(combine.OpName(), wide); native || !helps || !isNumber(dtype) {
		return rw.Skip("it needs no conversion, or would have no native code")
	}
	operands := []*ir.Value{mhlo.Convert(b, x, dtype), mhlo.Convert(b, init, dtype)}
	return promote(op, rw, wide, operands, mhlo.BinaryBody(b, ir.Tensor(wide), combining(combine)))
}

// promote replaces op by one that computes in dtype.
func promote(op ir.Op, rw *rewrite.Rewriter, dtype tensor.DType, operands []*ir.Value, regions ...*ir.Region) error {
	b, result := rw.Builder, op.ResultAt(0).Type()
	for i, x := range operands {
		operands[i] = mhlo.Convert(b, x, dtype)
	}
	return rw.Replace(op, mhlo.Convert(b, again(b, op, result.WithDType(dtype), operands, regions), result.DType()))
}
