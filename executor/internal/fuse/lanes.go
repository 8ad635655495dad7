package fuse

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// A lane holds an element in its lowest bits, as memory does, and anything above them.
// Moving it, and arithmetic that wraps around, need no more. Other functions decode
// their arguments and encode their result. A bool is a mask.

func fitsLane(dtype tensor.DType) bool { return dtype.IsPlain() && dtype.Size() <= 8 }

// isNumber reports whether kernels compute with dtype. Others they only move.
func isNumber(dtype tensor.DType) bool {
	return dtype.IsInteger() && dtype.Bits() >= 8 || dtype.IsFloat() && dtype.Bits() >= 16
}

var formats = map[tensor.DType]loop.Format{tensor.F16: loop.Half, tensor.BF16: loop.Brain, tensor.F32: loop.Single}

// decode returns an element as the float or integer that fills a lane.
func decode(b *emitter, dtype tensor.DType, x value) value {
	switch {
	case dtype.IsSigned():
		return b.SignExtend(x, dtype.Bits())
	case !dtype.IsFloat():
		return b.ZeroExtend(x, dtype.Bits())
	case dtype.Bits() < b.LaneBits():
		return b.Decode(formats[dtype], x)
	}
	return x
}

// encode is the inverse of [decode] for numbers. It rounds floats, and integers wrap around.
func encode(b *emitter, dtype tensor.DType, x value) value {
	if dtype.IsFloat() && dtype.Bits() < b.LaneBits() {
		return b.Encode(formats[dtype], x)
	}
	return x
}

// codingCost is about how many instructions decoding or encoding takes.
const codingCost = 2

// splatBits returns the lane that stands for every element of v, if v is such a constant.
func splatBits(v *ir.Value) (uint64, bool) {
	splat, ok := splatOf(v)
	if !ok {
		return 0, false
	}
	if splat.DType() == tensor.Bool {
		return -splat.BitsAt(0), true
	}
	var bits uint64
	for i, b := range splat.Bytes() {
		bits |= uint64(b) << (8 * i)
	}
	return bits, true
}

func splatOf(v *ir.Value) (*tensor.Tensor, bool) {
	constant, ok := ir.DenseValue(v)
	if !ok || !fitsLane(v.Type().DType()) {
		return nil, false
	}
	return constant.Splat()
}

func isLong(v *ir.Value) bool { return v.Type().DType().Size() == 8 }

// needsLongLanes reports whether a native op cannot do with lanes of 32 bits.
func needsLongLanes(op ir.Op) bool {
	f := functionOf(op)
	return isLong(op.ResultAt(0)) || f != nil && (f.Long || isLong(op.OperandAt(0)))
}

// takesAnyLanes reports whether a native op computes alike in lanes of either width that
// hold its values: it only moves them, or is logic.
func takesAnyLanes(op ir.Op) bool {
	_, moves := viewOf(op)
	isData := func(v *ir.Value) bool { return v.Type().DType() != tensor.Bool }
	return moves || !isData(op.ResultAt(0)) && functionOf(op) != nil && !slices.ContainsFunc(op.AllOperands(), isData)
}

// suits reports whether a native op may be in a kernel with long lanes, or in one without.
func suits(op ir.Op, long bool) bool { return needsLongLanes(op) == long || long && takesAnyLanes(op) }

// wantsLongLanes reports whether the kernel in which root stores v should have long lanes.
func wantsLongLanes(v *ir.Value, root ir.Op) bool {
	for !isLong(v) {
		op := v.Def()
		switch {
		case op != root && (op == nil || !v.HasOneUse() || !IsNative(op)):
			return false
		case !takesAnyLanes(op):
			return needsLongLanes(op)
		}
		v = op.OperandAt(0)
	}
	return true
}
