package loop

import (
	"math"

	"golang.org/x/exp/slices"
	"gonum.org/v1/gonum/floats"
)

// The elementary functions, in the precision of the lanes. Coefficients that are spelled
// out minimize the largest relative error over the stated interval. Each passes NaN through.

const (
	// ln 2 in two parts. The first is short enough to multiply an exponent exactly.
	ln2High = 0.693359375
	ln2Low  = math.Ln2 - ln2High
)

// Abs returns |x|.
func (b *Builder) Abs(x Value) Value { return b.Op(And, x, b.Bits(b.signBit()-1)) }

// Negate returns -x.
func (b *Builder) Negate(x Value) Value { return b.Op(Xor, x, b.Bits(b.signBit())) }

// WithSignOf returns magnitude, whose sign bit is clear, with the sign of x.
func (b *Builder) WithSignOf(magnitude, x Value) Value {
	return b.Op(Or, magnitude, b.Op(And, x, b.Bits(b.signBit())))
}

func (b *Builder) clamp(x Value, low, high float64) Value {
	return b.Op(Min, b.Op(Max, x, b.Float(low)), b.Float(high))
}

// polynomial returns c[0] + c[1]·x + c[2]·x² + ...
func (b *Builder) polynomial(x Value, c ...float64) Value {
	sum := b.Float(c[len(c)-1])
	for i := len(c) - 2; i >= 0; i-- {
		sum = b.Op(MulAdd, sum, x, b.Float(c[i]))
	}
	return sum
}

// series returns n coefficients.
func series(n int, coefficient func(k float64) float64) []float64 {
	c := make([]float64, n)
	for k := range c {
		c[k] = coefficient(float64(k))
	}
	return c
}

// scale returns x·2^n for an integral n of less than twice the largest exponent.
func (b *Builder) scale(x, n Value) Value {
	if b.Target.HasScale {
		return b.Op(Scale, x, n)
	}
	// In two steps, as 2^n itself may overflow or be subnormal.
	power := func(exponent Value) Value {
		return b.OpImm(ShiftLeft, b.mantissa(), b.Op(AddInt, exponent, b.Int(b.bias())))
	}
	whole := b.Op(ToInt, n)
	half := b.OpImm(ShiftRight, 1, whole)
	return b.Op(Mul, b.Op(Mul, x, power(half)), power(b.Op(SubInt, whole, half)))
}

// These are e^r for |r| ≤ ln(2)/2.
var (
	expSeries     = []float64{1, 1, 0.49999997, 0.166665435, 0.0416672006, 0.00836653821, 0.00138825178}
	longExpSeries = series(14, func(k float64) float64 { return 1 / math.Gamma(k+1) })
)

// reduceExp returns n, r and q such that e^x = 2^n·(1 + r + r²·q), with |r| ≤ ln(2)/2.
func (b *Builder) reduceExp(x Value) (n, r, q Value) {
	n = b.OpImm(Round, int(ToEven), b.Op(Mul, x, b.Float(math.Log2E)))
	r = b.Op(MulAdd, n, b.Float(-ln2Low), b.Op(MulAdd, n, b.Float(-ln2High), x))
	return n, r, b.polynomial(r, byWidth(b, expSeries, longExpSeries)[2:]...)
}

// scaledExp returns 2^shift·e^(sign·x), for an x that is clamped and a sign of ±1.
func (b *Builder) scaledExp(x Value, sign float64, shift int) Value {
	reduced := func(n Value) Value {
		if sign < 0 {
			return b.Op(SubMul, n, b.Float(ln2Low), b.Op(MulSub, n, b.Float(-ln2High), x))
		}
		return b.Op(MulAdd, n, b.Float(-ln2Low), b.Op(MulAdd, n, b.Float(-ln2High), x))
	}
	if !b.Target.HasScale || b.Target.Long {
		n := b.OpImm(Round, int(ToEven), b.Op(Mul, x, b.Float(sign*math.Log2E)))
		scaled := slices.Clone(byWidth(b, expSeries, longExpSeries))
		floats.Scale(math.Ldexp(1, shift), scaled)
		return b.scale(b.polynomial(reduced(n), scaled...), n)
	}
	// Adding this rounds to sixteenths, and leaves their number in the lowest bits. What is left
	// of x is then so small that three terms of its series are enough.
	rounder := b.Float(0x1.8p19)
	sixteenths := b.Op(MulAdd, x, b.Float(sign*math.Log2E), rounder)
	n := b.Op(Sub, sixteenths, rounder)
	r, root := reduced(n), b.OpImm(Root, shift, sixteenths)
	return b.Op(Scale, b.Op(MulAdd, b.polynomial(r, 1, 0.5, 1./6), b.Op(Mul, r, root), root), n)
}

// Exp returns e^x, within 1.5 ulp.
func (b *Builder) Exp(x Value) Value {
	return b.scaledExp(b.clamp(x, byWidth(b, -104., -746), byWidth(b, 89., 710)), 1, 0)
}

// Expm1 returns e^x - 1, within 2 ulp. It works at half the scale, where 2^n cannot overflow.
func (b *Builder) Expm1(x Value) Value {
	n, r, q := b.reduceExp(b.clamp(x, byWidth(b, -20., -40), byWidth(b, 89., 710)))
	power := b.scale(b.Float(0.5), n)
	half := b.Op(MulAdd, b.Op(MulAdd, b.Op(Mul, r, r), q, r), power, b.Op(Sub, power, b.Float(0.5)))
	return b.Op(Select, b.isTiny(x), x, b.Op(Add, half, half))
}

// isTiny returns where x² is nothing beside x.
func (b *Builder) isTiny(x Value) Value {
	return b.Op(Less, b.Abs(x), b.Float(byWidth(b, 0x1p-25, 0x1p-54)))
}

// Tanh returns tanh x, within 3 ulp, as m/(m + 2) with m = e^2|x| - 1.
func (b *Builder) Tanh(x Value) Value {
	size := b.Op(Min, b.Abs(x), b.Float(byWidth(b, 10., 20)))
	n, r, q := b.reduceExp(b.Op(Add, size, size))
	power := b.scale(b.Float(1), n)
	m := b.Op(MulAdd, b.Op(MulAdd, b.Op(Mul, r, r), q, r), power, b.Op(Sub, power, b.Float(1)))
	return b.WithSignOf(b.Op(Div, m, b.Op(Add, m, b.Float(2))), x)
}

// Logistic returns 1/(1 + e^-x), within 3 ulp. Both halves of the fraction are scaled
// down, so that the result is zero before the power overflows.
func (b *Builder) Logistic(x Value) Value {
	shift := -b.LaneBits()
	c := b.Float(math.Ldexp(1, shift))
	return b.Op(Div, c, b.Op(Add, b.scaledExp(b.clamp(x, byWidth(b, -105., -746), byWidth(b, 20., 40)), -1, shift), c))
}

// Erf returns the error function of x, within 6 ulp of a float32. It is a rational function
// up to 3.84, beyond which the result is ±1.
func (b *Builder) Erf(x Value) Value {
	size := b.Abs(x)
	z := b.Op(Mul, x, x)
	p := b.polynomial(z, 1.12837911, 0.187560424, 0.0524446331, 0.0036618025, 0.000285826041, 2.11674205e-06)
	q := b.polynomial(z, 1, 0.499553978, 0.112998165, 0.0147606041, 0.00114332442, 3.8826638e-05)
	ratio, one := b.Op(Mul, size, b.Op(Div, p, q)), b.Float(1)
	return b.WithSignOf(b.Op(Select, b.Op(Less, b.Float(3.84), size), one, b.Op(Min, ratio, one)), x)
}

// Log returns ln x, within 2 ulp.
func (b *Builder) Log(x Value) Value {
	mantissa := b.mantissa()
	subnormal := b.Op(Less, x, b.Float(math.Ldexp(1, 1-b.bias())))
	normal := b.Op(Select, subnormal, b.Op(Mul, x, b.Float(math.Ldexp(1, mantissa))), x)

	// normal = 2^exponent·(1 + f), with 1 + f between √½ and √2.
	exponent := b.OpImm(ShiftRight, mantissa, b.Op(SubInt, normal, b.Float(math.Sqrt2/2)))
	f := b.Op(Sub, b.Op(SubInt, normal, b.OpImm(ShiftLeft, mantissa, exponent)), b.Float(1))
	n := b.Op(Sub, b.Op(ToFloat, exponent), b.Op(And, subnormal, b.Float(float64(mantissa))))

	// ln(1 + f) = 2 atanh s = f + s·(2s²/3 + 2s⁴/5 + ... - f), with s = f/(2 + f).
	s := b.Op(Div, f, b.Op(Add, f, b.Float(2)))
	z := b.Op(Mul, s, s)
	tail := b.Op(MulAdd, z, b.polynomial(z, series(byWidth(b, 4, 10), func(k float64) float64 { return 2 / (2*k + 3) })...), b.Negate(f))
	log := b.Op(MulAdd, n, b.Float(ln2High), b.Op(MulAdd, n, b.Float(ln2Low), b.Op(MulAdd, s, tail, f)))

	// The square root is what the logarithm should be for +Inf, NaN and negative numbers.
	zero, infinity := b.Float(0), b.Float(math.Inf(1))
	special := b.Op(Select, b.Op(Equal, x, zero), b.Negate(infinity), b.Op(Sqrt, x))
	return b.Op(Select, b.Op(And, b.Op(Less, zero, x), b.Op(Less, x, infinity)), log, special)
}

// Log1p returns ln(1 + x), within 2 ulp: the logarithm of the rounded sum, and the
// first-order effect of what the rounding lost.
func (b *Builder) Log1p(x Value) Value {
	one := b.Float(1)
	sum := b.Op(Add, x, one)
	lost := b.Op(Div, b.Op(Sub, x, b.Op(Sub, sum, one)), sum)
	lost = b.Op(And, lost, b.Op(Equal, lost, lost)) // it is NaN for -1 and infinity
	return b.Op(Select, b.isTiny(x), x, b.Op(Add, b.Log(sum), lost))
}

// Cbrt returns the cube root of x, within 1 ulp: one step of Newton's method from e^(ln|x|/3).
func (b *Builder) Cbrt(x Value) Value {
	size, third := b.Abs(x), b.Float(1./3)
	guess := b.Exp(b.Op(Mul, b.Log(size), third))
	root := b.Op(MulAdd, b.Op(Sub, b.Op(Div, size, b.Op(Mul, guess, guess)), guess), third, guess)
	return b.Op(Select, b.Op(Equal, root, root), b.WithSignOf(root, x), x)
}

// IsFinite returns where x is neither infinite nor NaN.
func (b *Builder) IsFinite(x Value) Value { return b.Op(Less, b.Abs(x), b.Float(math.Inf(1))) }

// Power returns x^y as C's pow does, with an error of about |y·ln x| ulp. That is
// nothing to a float32 in long lanes.
func (b *Builder) Power(x, y Value) Value {
	isWhole := func(v Value) Value { return b.Op(Equal, b.OpImm(Round, int(ToEven), v), v) }
	size, zero, one := b.Abs(x), b.Float(0), b.Float(1)
	// For 1^∞ and 0^0, which are 1, the exponent of e is NaN.
	isOne := b.Op(Or, b.Op(Equal, y, zero), b.Op(Or, b.Op(Equal, x, one), b.Op(And, b.Op(Equal, size, one), isWhole(y))))
	power := b.Op(Select, isOne, one, b.Exp(b.Op(Mul, y, b.Log(size))))
	odd := b.Op(And, isWhole(y), b.Not(isWhole(b.Op(Mul, y, b.Float(0.5)))))
	undefined := b.Op(And, b.Op(And, b.Op(Less, x, zero), b.IsFinite(x)), b.Not(isWhole(y)))
	return b.Op(Or, b.WithSignOf(power, b.Op(And, x, odd)), undefined) // a mask is a NaN
}

// SingleRemainder returns C's fmod of two float32 numbers in long lanes. It takes
// multiples of y away, 48 bits of the quotient at a time, and each step is exact.
func (b *Builder) SingleRemainder(x, y Value) Value {
	const step, steps = 48, 6 // the exponents of float32 span 277 bits
	rest, divisor := b.Abs(x), b.Op(Min, b.Abs(y), b.Float(0x1p130))
	inverse := b.Op(Div, b.Float(1), divisor)
	for shift := (steps - 1) * step; shift >= 0; shift -= step {
		quotient := b.OpImm(Round, int(ToEven), b.Op(Mul, rest, b.Op(Mul, inverse, b.Float(math.Ldexp(1, -shift)))))
		rest = b.Op(SubMul, quotient, b.Op(Mul, divisor, b.Float(math.Ldexp(1, shift))), rest)
	}
	rest = b.Op(Add, rest, b.Op(And, b.Op(Less, rest, b.Float(0)), divisor))
	return b.WithSignOf(b.Abs(rest), x)
}
