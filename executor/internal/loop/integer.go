package loop

// Not returns x with every bit flipped.
func (b *Builder) Not(x Value) Value { return b.Op(Xor, x, b.Int(-1)) }

// isNegative returns where the sign bit of x is set.
func (b *Builder) isNegative(x Value) Value { return b.Op(LessInt, x, b.Int(0)) }

func (b *Builder) negateWhere(mask, x Value) Value { return b.Op(SubInt, b.Op(Xor, x, mask), mask) }

// AbsInt returns |x|, which wraps around for the least integer.
func (b *Builder) AbsInt(x Value) Value { return b.Op(MaxInt, x, b.Op(SubInt, b.Int(0), x)) }

// ZeroExtend returns the unsigned integer in the lowest bits of x.
func (b *Builder) ZeroExtend(x Value, bits int) Value {
	if loaded := b.loadedBits[x]; bits == b.LaneBits() || 0 < loaded && loaded <= bits {
		return x
	}
	return b.Op(And, x, b.Bits(1<<bits-1))
}

// SignExtend returns the signed integer in the lowest bits of x.
func (b *Builder) SignExtend(x Value, bits int) Value {
	switch spare := b.LaneBits() - bits; {
	case spare == 0:
		return x
	case !b.lacks(ShiftRight):
		return b.OpImm(ShiftRight, spare, b.OpImm(ShiftLeft, spare, x))
	}
	sign := b.Bits(1 << (bits - 1))
	return b.Op(SubInt, b.Op(Xor, b.ZeroExtend(x, bits), sign), sign)
}

// ShiftRightSigned is [ShiftRightBy], filling with the sign.
func (b *Builder) ShiftRightSigned(x, count Value) Value {
	sign := b.isNegative(x)
	return b.Op(Xor, b.Op(ShiftRightBy, b.Op(Xor, x, sign), count), sign)
}

// LessUnsigned is [LessInt] for unsigned integers.
func (b *Builder) LessUnsigned(x, y Value) Value {
	flip := b.Bits(b.signBit())
	return b.Op(LessInt, b.Op(Xor, x, flip), b.Op(Xor, y, flip))
}

// Rank returns an integer that is ordered as the float x is in IEEE's total order.
func (b *Builder) Rank(x Value) Value { return b.Op(Xor, x, b.Abs(b.isNegative(x))) }

// DivideLongs returns x/y, rounded toward zero, and its remainder. Lanes must be
// long. For y = 0 they are -1 and x.
//
// Two estimates in floats, both too low, leave a remainder below twice the divisor.
func (b *Builder) DivideLongs(x, y Value) (quotient, remainder Value) {
	size := func(v Value) Value { return b.Abs(b.Op(ToFloat, v)) }
	divisor, inverse := b.AbsInt(y), b.Op(Div, b.Float(1-0x1p-50), size(y))
	quotient, remainder = b.Int(0), b.AbsInt(x)
	for range 2 {
		estimate := b.Op(ToInt, b.Op(Mul, size(remainder), inverse))
		quotient, remainder = b.Op(AddInt, quotient, estimate), b.Op(SubInt, remainder, b.Op(MulInt, estimate, divisor))
	}
	short := b.Not(b.LessUnsigned(remainder, divisor))
	quotient, remainder = b.Op(SubInt, quotient, short), b.Op(SubInt, remainder, b.Op(And, short, divisor))
	quotient = b.negateWhere(b.isNegative(b.Op(Xor, x, y)), quotient)
	return b.Op(Or, quotient, b.Op(EqualInt, y, b.Int(0))), b.negateWhere(b.isNegative(x), remainder)
}
