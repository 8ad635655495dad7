package optimize

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
)

// multiplyParts multiplies by the parts of a concatenation where they lie, if joining them
// would cost about as much as the product. That is how a decoder reads its cache.
func multiplyParts(op *mhlo.DotGeneralOp, rw *rewrite.Rewriter) error {
	const mostParts, fewestElements, leastShrinking = 4, 1 << 12, 8
	b, numbers := rw.Builder, op.Dimensions
	joined, ok := op.RHS.Def().(*mhlo.ConcatenateOp)
	if !ok || !fuse.IsNative(op) || !op.RHS.HasOneUse() || len(joined.Operands) > mostParts {
		return rw.Skip("the right operand is not a concatenation of its own")
	}
	d, size := joined.Dimension, op.RHS.Type().Len()
	if slices.Contains(numbers.RHSBatching, d) || size < fewestElements || size < leastShrinking*max(op.LHS.Type().Len(), op.Result.Type().Len()) {
		return rw.Skip("the concatenation is not the greater part of the work")
	}
	i := slices.Index(numbers.RHSContracting, d)
	if i < 0 {
		var products []*ir.Value
		for _, part := range joined.Operands {
			products = append(products, mhlo.DotGeneral(b, op.LHS, part, numbers))
		}
		free := intlist.Others(op.RHS.Type().Rank(), numbers.RHSBatching, numbers.RHSContracting)
		return rw.Replace(op, mhlo.Concatenate(b, op.Result.Type().Rank()-len(free)+slices.Index(free, d), products...))
	}
	var sum *ir.Value
	start := 0
	for _, part := range joined.Operands {
		product := mhlo.DotGeneral(b, sliceAlong(b, op.LHS, numbers.LHSContracting[i], start, dimsOf(part)[d]), part, numbers)
		if start += dimsOf(part)[d]; sum != nil {
			product = mhlo.Add(b, sum, product)
		}
		sum = product
	}
	return rw.Replace(op, sum)
}
