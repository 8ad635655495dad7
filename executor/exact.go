package executor

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// isExact reports whether op can be evaluated alone, and then gives the same bits as in any
// kernel. Arithmetic on floats does not: kernels reorder sums and fuse multiplications.
func (s settings) isExact(op ir.Op) bool {
	interpreter, interprets := s.lower.(Interpreter)
	_, evaluates := op.(ir.Evaluator)
	_, reduces := op.(*mhlo.ReduceOp)
	_, calls := op.(ir.Caller)
	values := append(op.AllOperands(), op.AllResults()...)
	switch {
	case !evaluates && !interprets, calls, len(op.AllRegions()) > 0 && !reduces, slices.ContainsFunc(values, isOpaque):
		return false
	case !slices.ContainsFunc(values, isRounded), movesElements(op), s.measures(op):
		return true
	}
	return interprets && interpreter.MovesElements(op)
}

// roundsOnce reports whether op is exact as long as kernels fuse no multiplication with an addition.
func (s settings) roundsOnce(op ir.Op) bool {
	isOther := func(v *ir.Value) bool { return v.Type().DType() != tensor.F32 && v.Type().DType() != tensor.F64 }
	if slices.ContainsFunc(append(op.AllOperands(), op.AllResults()...), isOther) {
		return false
	}
	switch op.(type) {
	case *mhlo.AddOp, *mhlo.SubtractOp, *mhlo.MultiplyOp, *mhlo.DivideOp, *mhlo.NegateOp:
		return true
	}
	interpreter, ok := s.lower.(Interpreter)
	return ok && interpreter.RoundsOnce(op)
}

// isRepeatable reports whether op can be in a segment that is interpreted at some times and compiled at others.
func (s settings) isRepeatable(op ir.Op) bool { return s.isExact(op) || s.roundsOnce(op) }

func (s settings) measures(op ir.Op) bool {
	if _, ok := op.(*mhlo.GetDimensionSizeOp); ok {
		return true
	}
	interpreter, ok := s.lower.(Interpreter)
	return ok && interpreter.Measures(op)
}

func movesElements(op ir.Op) bool {
	switch op.(type) {
	case *mhlo.ReshapeOp, *mhlo.DynamicReshapeOp, *mhlo.BroadcastInDimOp, *mhlo.DynamicBroadcastInDimOp,
		*mhlo.TransposeOp, *mhlo.ReverseOp, *mhlo.ConcatenateOp, *mhlo.PadOp, *mhlo.GatherOp,
		*mhlo.SliceOp, *mhlo.DynamicSliceOp, *mhlo.RealDynamicSliceOp, *mhlo.DynamicUpdateSliceOp,
		*mhlo.SelectOp, *mhlo.CompareOp, *mhlo.ConvertOp:
		return true
	}
	return false
}

// isOpaque reports whether v is anything but a tensor of numbers, bools or strings.
func isOpaque(v *ir.Value) bool {
	t := v.Type()
	return !t.IsTensor() || !t.DType().IsPlain() && t.DType() != tensor.String
}

func isRounded(v *ir.Value) bool { return v.Type().DType().IsFloat() || v.Type().DType().IsComplex() }
