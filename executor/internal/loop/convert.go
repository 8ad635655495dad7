package loop

import "math"

// Format is an IEEE float that is narrower than a lane.
type Format struct{ Exponent, Mantissa int }

// The formats.
var (
	Half   = Format{5, 10}
	Brain  = Format{8, 7}
	Single = Format{8, 23}
)

// sign returns the number of the sign bit.
func (f Format) sign() int { return f.Exponent + f.Mantissa }

func (f Format) bias() int { return 1<<(f.Exponent-1) - 1 }

// Decode returns the float that the lowest bits of x hold in a format.
func (b *Builder) Decode(f Format, x Value) Value {
	switch {
	case f == byWidth(b, Half, Single):
		return b.Op(Widen, x)
	case f == Brain && !b.Target.Long:
		return b.OpImm(ShiftLeft, 16, x)
	}
	fields := b.OpImm(ShiftLeft, b.mantissa()-f.Mantissa, b.ZeroExtend(x, f.sign()))
	size := b.Op(Mul, fields, b.Float(math.Ldexp(1, b.bias()-f.bias())))
	beyond := b.Op(LessEqual, b.Float(math.Ldexp(1, f.bias()+1)), size)
	size = b.Op(Or, size, b.Op(And, beyond, b.Float(math.Inf(1))))
	return b.WithSignOf(size, b.OpImm(ShiftLeft, b.LaneBits()-1-f.sign(), x))
}

// Encode returns the bits of the float of a format that is nearest to x, ties to even.
func (b *Builder) Encode(f Format, x Value) Value {
	switch {
	case f == byWidth(b, Half, Single):
		return b.Op(Narrow, x)
	case f == Brain && !b.Target.Long:
		const quiet = 1 << 22
		odd := b.ZeroExtend(b.OpImm(ShiftRight, 16, x), 1)
		rounded := b.Op(AddInt, b.Op(AddInt, x, b.Int(1<<15-1)), odd)
		return b.OpImm(ShiftRight, 16, b.Op(Select, b.Op(Equal, x, x), rounded, b.Op(Or, x, b.Int(quiet))))
	}
	// Adding a number whose last place is the format's, and taking it away again, rounds.
	dropped := b.mantissa() - f.Mantissa
	size := b.Op(Min, b.Abs(x), b.Float(math.Ldexp(1, f.bias()+1)))
	power := b.Op(And, b.Op(Max, size, b.Float(math.Ldexp(1, 1-f.bias()))), b.Float(math.Inf(1)))
	large := b.Op(Mul, power, b.Float(math.Ldexp(1, dropped)))
	scaled := b.Op(Mul, b.Op(Sub, b.Op(Add, size, large), large), b.Float(math.Ldexp(1, f.bias()-b.bias())))
	fields := b.ZeroExtend(b.Op(ShiftRightBy, scaled, b.Int(dropped)), f.sign())
	return b.Op(Or, fields, b.Op(And, b.isNegative(x), b.Bits(1<<f.sign())))
}

// Saturate returns x rounded toward zero and limited to the range of an integer of so
// many bits, which must be signed if it fills a lane. NaN gives 0.
func (b *Builder) Saturate(x Value, bits int, signed bool) Value {
	lowest, limit := 0., math.Ldexp(1, bits)
	if signed {
		lowest, limit = -limit/2, limit/2
	}
	var n Value
	if bits < b.LaneBits() {
		n = b.Op(ToInt, b.clamp(x, lowest, limit-1))
	} else { // the greatest integer is no float
		n = b.Op(Select, b.Op(LessEqual, b.Float(limit), x), b.Bits(b.signBit()-1), b.Op(ToInt, b.Op(Max, x, b.Float(lowest))))
	}
	return b.Op(And, n, b.Op(Equal, x, x))
}

// ToFloatRoundingToOdd is [ToFloat] for a result that is to be rounded again, to a
// narrower format: its last bit is set if it is inexact, so that no tie arises.
func (b *Builder) ToFloatRoundingToOdd(x Value) Value {
	lost := b.Int(1<<(b.LaneBits()-1-b.mantissa()) - 1)
	sticky := b.Op(And, b.Op(Or, x, b.Op(AddInt, b.Op(And, x, lost), lost)), b.Not(lost))
	nearest := b.Op(ToFloat, x)
	return b.Op(Select, b.Op(Less, b.Abs(nearest), b.Float(math.Ldexp(1, b.mantissa()+1))), nearest, b.Op(ToFloat, sticky))
}
