package fuse

import (
	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/nest"
	"github.com/tfir/tfir/tensor"
)

var (
	same      = unary("same", 0, func(_ *emitter, x value) value { return x })
	maskOf    = unary("mask", 2, func(b *emitter, x value) value { return b.Not(b.Op(loop.EqualInt, x, b.Int(0))) })
	zeroOrOne = unary("bit", 1, func(b *emitter, x value) value { return b.ZeroExtend(x, 1) })
)

// conversion returns what converts elements to another dtype, or nil if that has no native code.
func conversion(from, to tensor.DType) *nest.Func {
	named := func(cost int, emit func(*emitter, value) value) *nest.Func {
		return unary(from.String()+" to "+to.String(), cost, emit)
	}
	switch {
	case from == to:
		return same
	case !isNumber(from) && from != tensor.Bool, !isNumber(to) && to != tensor.Bool:
		return nil
	case from == tensor.Bool && to.IsFloat():
		return named(1, func(b *emitter, x value) value { return b.Op(loop.And, x, b.Bits(to.FloatBits(1))) })
	case to == tensor.Bool:
		return named(3, func(b *emitter, x value) value { return b.Not(b.Op(equality(from), decode(b, from, x), b.Int(0))) })
	case !from.IsFloat() && !to.IsFloat() && from.Bits() >= to.Bits():
		return same
	case from.IsFloat() == to.IsFloat():
		return named(1, func(b *emitter, x value) value { return encode(b, to, decode(b, from, x)) })
	case from == tensor.U64 || to == tensor.U64:
		return nil
	}
	f := named(8, func(b *emitter, x value) value { return b.Saturate(decode(b, from, x), to.Bits(), to.IsSigned()) })
	if to.IsFloat() {
		f = named(1, func(b *emitter, x value) value {
			if from.Bits() == b.LaneBits() && to.Bits() < b.LaneBits() {
				return encode(b, to, b.ToFloatRoundingToOdd(x))
			}
			return encode(b, to, b.Op(loop.ToFloat, decode(b, from, x)))
		})
	}
	f.Long = from == tensor.U32 || to == tensor.U32 // the processor converts signed integers only
	return f
}

// counted returns what turns an index, which fills a lane, into a float.
func counted(dtype tensor.DType) *nest.Func {
	if dtype == tensor.F64 {
		return conversion(tensor.I64, dtype)
	}
	return conversion(tensor.I32, dtype)
}
