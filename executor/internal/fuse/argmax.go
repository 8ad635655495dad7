package fuse

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
)

// expandArgMax turns the reduction over pairs that JAX writes for argmax or argmin into
// two plain ones, whose lanes can run along the axis.
func expandArgMax(op *mhlo.ReduceOp, rw *rewrite.Rewriter) error {
	if len(op.Inputs) != 2 || len(op.Dimensions) != 1 || !HasNativeOperands(op) || !usesAtMost(op.Results[0], 0) {
		return rw.Skip("it is not over pairs for their second halves, or has no native code")
	}
	b, x, axis := rw.Builder, op.Inputs[0], op.Dimensions[0]
	direction, ok := searchOf(op.Body.Entry())
	start, constant := splatOf(op.Inits[0])
	first, zero := splatBits(op.Inits[1])
	if !ok || !constant || !zero || first != 0 || !countsAlong(op.Inputs[1], axis) ||
		start.DType() != x.Type().DType() || op.Results[0].Type().DType() != start.DType() || !isNumber(start.DType()) {
		return rw.Skip("it is no search from the first element")
	}
	reduce, find := mhlo.Maximum, mhlo.ArgMax
	if direction == mhlo.LT {
		reduce, find = mhlo.Minimum, mhlo.ArgMin
	}
	// The initial value competes as the first element, and so wins what none does better.
	best := mhlo.Reduce(b, x, op.Inits[0], reduce, axis)
	unbeaten := mhlo.Compare(b, best, mhlo.BroadcastLike(b, op.Inits[0], best), mhlo.EQ)
	index := mhlo.Convert(b, find(b, x, axis), op.Results[1].Type().DType())
	return rw.Replace(op, best, mhlo.Select(b, unbeaten, mhlo.FullLike(b, index, 0), index))
}

// countsAlong reports whether v holds the coordinates along an axis.
func countsAlong(v *ir.Value, axis int) bool {
	switch op := v.Def().(type) {
	case *mhlo.IotaOp:
		return op.Dimension == axis && v.Type().DType().IsInteger() && v.Type().DType().Bits() >= 32
	case *mhlo.BroadcastInDimOp:
		d := slices.Index(op.Dimensions, axis)
		return d >= 0 && dimsOf(op.Operand)[d] == dimsOf(v)[axis] && countsAlong(op.Operand, d)
	}
	return false
}

// searchOf returns GT or LT if a body of (x, i, y, j) keeps the first pair where x is
// beyond y in that direction or is NaN, or where they are equal and i < j.
func searchOf(body *ir.Block) (mhlo.ComparisonDirection, bool) {
	x, i, y, j := body.Args()[0], body.Args()[1], body.Args()[2], body.Args()[3]
	compares := func(lhs *ir.Value, direction mhlo.ComparisonDirection, rhs *ir.Value) test {
		return func(v *ir.Value) bool {
			op, ok := v.Def().(*mhlo.CompareOp)
			return ok && op.LHS == lhs && op.RHS == rhs && op.Direction == direction && op.Type != mhlo.CompareTotalOrder
		}
	}
	chooses := func(v *ir.Value, pred test, onTrue, onFalse *ir.Value) bool {
		op, ok := v.Def().(*mhlo.SelectOp)
		return ok && pred(op.Pred) && op.OnTrue == onTrue && op.OnFalse == onFalse
	}
	for _, direction := range []mhlo.ComparisonDirection{mhlo.GT, mhlo.LT} {
		beyond := compares(x, direction, y)
		wins := func(v *ir.Value) bool {
			return joins[*mhlo.OrOp](beyond, compares(x, mhlo.NE, x))(v) || !x.Type().DType().IsFloat() && beyond(v)
		}
		stays := joins[*mhlo.OrOp](wins, joins[*mhlo.AndOp](compares(x, mhlo.EQ, y), compares(i, mhlo.LT, j)))
		if results := body.Last().AllOperands(); chooses(results[0], wins, x, y) && chooses(results[1], stays, i, j) {
			return direction, true
		}
	}
	return 0, false
}

type test = func(*ir.Value) bool

// joins returns the test for a commutative op whose operands pass the given ones.
func joins[T ir.Op](first, second test) test {
	return func(v *ir.Value) bool {
		op, ok := v.Def().(T)
		return ok && (first(op.OperandAt(0)) && second(op.OperandAt(1)) || first(op.OperandAt(1)) && second(op.OperandAt(0)))
	}
}
