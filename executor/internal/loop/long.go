package loop

// WithLongLanes returns the target as a kernel sees it whose lanes have 64 bits.
func (t Target) WithLongLanes() Target {
	t.Long, t.Lanes = true, t.Lanes/2
	return t
}

// LaneSize returns the bytes in a lane.
func (t Target) LaneSize() int {
	if t.Long {
		return 8
	}
	return 4
}

// byWidth returns what holds for lanes of 32 bits, or for long ones.
func byWidth[T any](b *Builder, short, long T) T {
	if b.Target.Long {
		return long
	}
	return short
}

// LaneBits returns the width of a lane.
func (b *Builder) LaneBits() int { return 8 * b.Target.LaneSize() }

func (b *Builder) signBit() uint64 { return 1 << (b.LaneBits() - 1) }

// mantissa returns the width of a float's field of that name.
func (b *Builder) mantissa() int { return byWidth(b, 23, 52) }

// bias returns that of a float's exponent.
func (b *Builder) bias() int { return byWidth(b, 127, 1023) }

// lacks reports whether op must be made of others, which the back end has.
func (b *Builder) lacks(op Op) bool {
	switch op {
	case MulInt, MaxInt, MinInt, ShiftRight, ToFloat, ToInt:
		return b.Target.Long && !b.Target.HasLongs
	}
	return false
}

func (b *Builder) emulate(op Op, imm int, args []Value) Value {
	x, y := args[0], args[len(args)-1]
	upper := func(v Value) Value { return b.Op(ShiftRightBy, v, b.Int(32)) }
	switch op {
	case MulInt:
		middle := b.Op(AddInt, b.Op(MulHalves, upper(x), y), b.Op(MulHalves, x, upper(y)))
		return b.Op(AddInt, b.OpImm(ShiftLeft, 32, middle), b.Op(MulHalves, x, y))
	case MaxInt:
		return b.Op(Select, b.Op(LessInt, x, y), y, x)
	case MinInt:
		return b.Op(Select, b.Op(LessInt, x, y), x, y)
	case ShiftRight:
		return b.ShiftRightSigned(x, b.Int(imm))
	case ToFloat: // each half becomes the mantissa of a float, and only their sum is rounded
		high := b.Op(Xor, upper(x), b.Float(0x1p84+0x1p63))
		low := b.Op(Or, b.ZeroExtend(x, 32), b.Float(0x1p52))
		return b.Op(Add, b.Op(Sub, high, b.Float(0x1p84+0x1p63+0x1p52)), low)
	}
	exponent := b.Op(ShiftRightBy, b.Abs(x), b.Int(b.mantissa()))
	digits := b.Op(Or, b.OpImm(ShiftLeft, 63-b.mantissa(), x), b.Bits(b.signBit()))
	return b.negateWhere(b.isNegative(x), b.Op(ShiftRightBy, digits, b.Op(SubInt, b.Int(b.bias()+63), exponent)))
}
