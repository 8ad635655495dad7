package fuse

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// maxParts bounds the kernels of one concatenation. With more parts, copying
// them in Go costs less than compiling.
const maxParts = 64

// IsNative reports whether op can be part of a kernel.
func IsNative(op ir.Op) bool {
	switch op := op.(type) {
	case *mhlo.GatherOp:
		return canLookUp(op) && op.StartIndices.Type().DType() == tensor.I32
	case *mhlo.DynamicSliceOp:
		return hasNativeType(op.Operand) && hasNativeType(op.Result) && areStarts(op.StartIndices)
	case *mhlo.DynamicUpdateSliceOp:
		return hasNativeType(op.Operand) && hasNativeType(op.Update) && hasNativeType(op.Result) && areStarts(op.StartIndices)
	}
	if !hasNativeTypes(op) {
		return false
	}
	switch op := op.(type) {
	case *mhlo.IotaOp:
		return isNumber(op.Result.Type().DType())
	case *MixOp:
		return true
	case *mhlo.ConcatenateOp:
		return len(op.Operands) <= maxParts
	case *mhlo.PadOp:
		negative := func(n int) bool { return n < 0 }
		return !slices.ContainsFunc(op.Low, negative) && !slices.ContainsFunc(op.High, negative)
	}
	if IsFree(op) || functionOf(op) != nil {
		return true
	}
	_, ok := reductionOf(op)
	return ok
}

// hasNativeType reports whether v has a static shape, some elements and a dtype
// that fits a lane.
func hasNativeType(v *ir.Value) bool { return fitsLane(v.Type().DType()) && v.Type().Len() > 0 }

// HasNativeOperands reports whether kernels can read all of op's operands.
func HasNativeOperands(op ir.Op) bool {
	for i := range op.NumOperands() {
		if !hasNativeType(op.OperandAt(i)) {
			return false
		}
	}
	return true
}

// hasNativeTypes reports whether op has one result, and only such values.
func hasNativeTypes(op ir.Op) bool {
	return op.NumResults() == 1 && hasNativeType(op.ResultAt(0)) && HasNativeOperands(op)
}

// IsFree reports whether a native op is only index arithmetic, which costs
// nothing to repeat.
func IsFree(op ir.Op) bool {
	_, iota := op.(*mhlo.IotaOp)
	_, moves := viewOf(op)
	return iota || moves
}

// IsElementwise reports whether op is a native function of the elements at one place.
func IsElementwise(op ir.Op) bool { return hasNativeTypes(op) && functionOf(op) != nil }

// Terms returns how many elements op computes, or combines if it is a reduction.
func Terms(op ir.Op) int {
	terms := op.ResultAt(0).Type().Len()
	if r, ok := reductionOf(op); ok {
		terms *= tensor.Shape(r.operands[0].window.dims).Len()
	}
	return terms
}
