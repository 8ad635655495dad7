package fuse

import (
	"golang.org/x/exp/slices"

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
	return promote(op, rw, accumulatorOf(dtype))
}

// promoteReduction does the same for a reduction or a pooling.
func promoteReduction[T ir.Op](op T, rw *rewrite.Rewriter) error {
	body := op.AllRegions()[0]
	combine, ok := mhlo.Combiner(body)
	if !ok || !hasNativeTypes(op) || op.OperandAt(1).Type().Rank() > 0 {
		return rw.Skip("it has no native code")
	}
	dtype := op.ResultAt(0).Type().DType()
	if _, native := combinerOf(body, op.OperandAt(0)); native || !isNumber(dtype) || op.OperandAt(0).Type().DType().Bits() > dtype.Bits() {
		return rw.Skip("it needs no conversion, or rounds its input")
	}
	if dtype = accumulatorOf(dtype); dtype == tensor.U32 { // whose extremes are those of i64
		dtype = tensor.I64
	}
	if _, ok := combinerNamed(combine.OpName(), dtype); !ok {
		return rw.Skip("it has no native code")
	}
	return promote(op, rw, dtype, combine)
}

// promote replaces op by one that computes in dtype, with a region for each combiner.
func promote(op ir.Op, rw *rewrite.Rewriter, dtype tensor.DType, combiners ...ir.Op) error {
	operands, result := op.AllOperands(), op.ResultAt(0).Type()
	if slices.ContainsFunc(operands, func(x *ir.Value) bool { return conversion(x.Type().DType(), dtype) == nil }) {
		return rw.Skip("an operand has no native conversion")
	}
	for i, x := range operands {
		operands[i] = mhlo.Convert(rw.Builder, x, dtype)
	}
	var regions []*ir.Region
	for _, combine := range combiners {
		regions = append(regions, mhlo.BinaryBody(rw.Builder, ir.Tensor(dtype), combining(combine)))
	}
	return rw.Replace(op, mhlo.Convert(rw.Builder, again(rw.Builder, op, result.WithDType(dtype), operands, regions), result.DType()))
}
