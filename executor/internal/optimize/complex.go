package optimize

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor/internal/portable"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// productOfParts makes a product of complex matrices one of reals, which has native code. The
// left one's parts are summed over, and each number on the right becomes a 2×2 block.
func productOfParts(op *mhlo.DotGeneralOp, rw *rewrite.Rewriter) error {
	const leastWork = 1 << 14
	b, t, numbers := rw.Builder, op.Result.Type(), op.Dimensions
	if !t.DType().IsComplex() || op.LHS.Type().DType() != t.DType() || op.RHS.Type().DType() != t.DType() || !t.Static() || ir.HasDynamicInputs(op) ||
		float64(t.Len())*float64(tensor.Shape(intlist.Pick(dimsOf(op.LHS), numbers.LHSContracting)).Len()) < leastWork {
		return rw.Skip("it is not a large product of complex numbers")
	}
	left, right := op.LHS.Type().Rank(), op.RHS.Type().Rank()
	pairs := partsOf(b, op.RHS, 1, 2)
	re, im := sliceAlong(b, pairs, right+1, 0, 1), sliceAlong(b, pairs, right+1, 1, 1)
	blocks := mhlo.Concatenate(b, right, pairs, mhlo.Concatenate(b, right+1, mhlo.Negate(b, im), re))
	numbers.LHSContracting = append(slices.Clip(numbers.LHSContracting), left)
	numbers.RHSContracting = append(slices.Clip(numbers.RHSContracting), right)
	product := mhlo.DotGeneral(b, partsOf(b, op.LHS, 2), blocks, numbers)
	return rw.Replace(op, portable.Reinterpret(b, product, t.DType(), t.Dims()...))
}

// partsOf returns complex numbers as reals, in further dimensions that hold two.
func partsOf(b *builder.Builder, x *ir.Value, further ...int) *ir.Value {
	return portable.Reinterpret(b, x, x.Type().DType().Real(), append(slices.Clip(dimsOf(x)), further...)...)
}
