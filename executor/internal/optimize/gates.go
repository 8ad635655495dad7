package optimize

import (
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
)

// gateWeights scales a convolution's weights, where it would first scale each feature of
// a much larger image, as a squeeze-and-excitation block does.
func gateWeights(op *mhlo.ConvolutionOp, rw *rewrite.Rewriter) error {
	const leastShrinking = 4
	b, numbers := rw.Builder, op.Dimensions
	scaled, ok := op.LHS.Def().(*mhlo.MultiplyOp)
	if !ok || !isSingles(op) || !op.LHS.HasOneUse() || op.FeatureGroupCount != 1 || leastShrinking*op.RHS.Type().Len() > op.LHS.Type().Len() {
		return rw.Skip("its image is not a large product of its own")
	}
	for _, factors := range [][2]*ir.Value{{scaled.LHS, scaled.RHS}, {scaled.RHS, scaled.LHS}} {
		image := factors[0]
		if gates, ok := spreadAlong(factors[1], numbers.InputFeature); ok {
			gates = mhlo.BroadcastLike(b, mhlo.Reshape(b, gates, gates.Type().Len()), op.RHS, numbers.KernelInputFeature)
			weights := mhlo.Multiply(b, op.RHS, gates)
			return rw.Modify(op, func() { op.LHS, op.RHS = image, weights })
		}
	}
	return rw.Skip("neither factor is one number for each feature")
}

// spreadAlong returns the values that v repeats, if it has one for each place along a
// dimension and is constant along the others.
func spreadAlong(v *ir.Value, dimension int) (*ir.Value, bool) {
	spread, ok := v.Def().(*mhlo.BroadcastInDimOp)
	if !ok || spread.Operand.Type().Len() != dimsOf(v)[dimension] {
		return nil, false
	}
	for i, d := range spread.Dimensions {
		if d != dimension && dimsOf(spread.Operand)[i] != 1 {
			return nil, false
		}
	}
	return spread.Operand, true
}
