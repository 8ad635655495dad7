package fuse

import (
	"fmt"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/nest"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// equality returns what compares decoded elements.
func equality(dtype tensor.DType) loop.Op {
	if dtype.IsFloat() {
		return loop.Equal
	}
	return loop.EqualInt
}

// comparison returns what op does, or nil if it has no native code.
func comparison(op *mhlo.CompareOp) *nest.Func {
	dtype, direction := op.LHS.Type().DType(), op.Direction
	if !isNumber(dtype) && dtype != tensor.Bool {
		return nil
	}
	ranked := op.Type == mhlo.CompareTotalOrder && dtype.IsFloat()
	return binary(fmt.Sprint("compare ", direction, " ", dtype, " ", op.Type), 2, func(b *emitter, x, y value) value {
		if !ranked {
			return compare(b, direction, dtype, decode(b, dtype, x), decode(b, dtype, y))
		}
		return compare(b, direction, tensor.I64, b.Rank(b.SignExtend(x, dtype.Bits())), b.Rank(b.SignExtend(y, dtype.Bits())))
	})
}

// compare compares decoded elements.
func compare(b *emitter, direction mhlo.ComparisonDirection, dtype tensor.DType, x, y value) value {
	switch {
	case direction == mhlo.EQ:
		return b.Op(equality(dtype), x, y)
	case direction == mhlo.NE:
		return b.Not(b.Op(equality(dtype), x, y))
	case direction == mhlo.GT:
		return compare(b, mhlo.LT, dtype, y, x)
	case direction == mhlo.GE:
		return compare(b, mhlo.LE, dtype, y, x)
	case direction == mhlo.LE && dtype.IsFloat():
		return b.Op(loop.LessEqual, x, y)
	case direction == mhlo.LE:
		return b.Not(compare(b, mhlo.LT, dtype, y, x))
	case dtype.IsFloat():
		return b.Op(loop.Less, x, y)
	case dtype.IsUnsigned() && dtype.Bits() == b.LaneBits():
		return b.LessUnsigned(x, y)
	}
	return b.Op(loop.LessInt, x, y)
}
