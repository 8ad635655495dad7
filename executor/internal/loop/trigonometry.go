package loop

import (
	"math"
	"math/big"
	"sync"
)

// Atan2 returns the angle of the point (x, y), within 1.5 ulp, as some eighths of a turn
// and the arctangent of a ratio within ±1/2.
func (b *Builder) Atan2(y, x Value) Value {
	steep, zero, one := b.Op(Less, b.Abs(x), b.Abs(y)), b.Float(0), b.Float(1)
	low, high := b.Op(Select, steep, b.Abs(x), b.Abs(y)), b.Op(Select, steep, b.Abs(y), b.Abs(x))

	// atan(low/high) = π/4 + atan((low - high)/(low + high)), of which the sum must not overflow.
	far, scale := b.Op(Less, high, b.Op(Add, low, low)), b.Op(Select, b.Op(Less, one, high), b.Float(0.5), one)
	numerator := b.Op(Select, far, b.Op(Mul, b.Op(Sub, low, high), scale), low)
	denominator := b.Op(Select, far, b.Op(MulAdd, low, scale, b.Op(Mul, high, scale)), high)
	equal := b.Op(Equal, low, high) // as two zeros or two infinities are, whose ratio is NaN
	far = b.Op(Select, equal, b.Op(Less, zero, high), far)
	t := b.Op(Select, equal, zero, b.Op(Div, numerator, denominator))
	lost := b.Op(Div, b.Op(SubMul, t, denominator, numerator), denominator)
	lost = b.Op(And, lost, b.Op(Less, b.Float(math.Ldexp(1, 2*b.mantissa()-b.bias())), b.Abs(b.Op(Mul, t, denominator))))
	z := b.Op(Mul, t, t)
	tail := b.polynomial(z, series(byWidth(b, 10, 24), func(k float64) float64 { return math.Pow(-1, k+1) / (2*k + 3) })...)
	angle := b.Op(Add, t, b.Op(MulAdd, b.Op(Mul, t, z), tail, lost))

	eighths := b.Op(And, far, one)
	mirror := func(where Value, about float64) {
		eighths = b.Op(Select, where, b.Op(Sub, b.Float(about), eighths), eighths)
		angle = b.Op(Xor, angle, b.Op(And, where, b.Bits(b.signBit())))
	}
	mirror(steep, 2)
	mirror(b.isNegative(x), 4)
	const eighthHigh = 0.78515625 // whose multiples are exact
	return b.WithSignOf(b.Op(MulAdd, eighths, b.Float(eighthHigh), b.Op(MulAdd, eighths, b.Float(math.Pi/4-eighthHigh), angle)), y)
}

// MaxNearAngle bounds the arguments of [Builder.NearSine] and its kin.
const MaxNearAngle = 1 << 36

// NearSine returns the sine of a float64 within ±[MaxNearAngle], within 1 ulp.
func (b *Builder) NearSine(x Value) Value {
	quarters, sin, cos := b.lastQuarter(b.Abs(x))
	return b.Op(Xor, b.turned(quarters, sin, cos), b.Op(And, x, b.Bits(b.signBit())))
}

// NearCosine is [Builder.NearSine] for the cosine.
func (b *Builder) NearCosine(x Value) Value {
	quarters, sin, cos := b.lastQuarter(x)
	return b.turned(b.Op(AddInt, quarters, b.Int(1)), sin, cos)
}

// lastQuarter returns the sine and cosine of r, where x = r + quarters·π/2 and |r| is about
// π/4 at most. Only the lowest bits of quarters count.
func (b *Builder) lastQuarter(x Value) (quarters, sin, cos Value) {
	const (
		rounder = 0x1.8p52
		first   = 0x1.921fb54442d18p0 // of three parts of π/2
		second  = 0x1.1a62633145c07p-54
		third   = math.Pi/2 - first - second
	)
	quarters = b.Op(MulAdd, x, b.Float(2/math.Pi), b.Float(rounder))
	n := b.Op(Sub, quarters, b.Float(rounder))
	rough := b.Op(MulAdd, n, b.Float(-first), x) // which is exact
	excess := b.Op(Mul, n, b.Float(second))
	r := b.Op(Sub, rough, excess)
	lost := b.Op(Sub, b.Op(Sub, b.Op(Sub, rough, r), excess), b.Op(MulAdd, n, b.Float(third), b.Op(MulSub, n, b.Float(second), excess)))

	z := b.Op(Mul, r, r)
	taylor := func(from float64) Value {
		return b.polynomial(z, series(8, func(k float64) float64 { return math.Pow(-1, k) / math.Gamma(2*k+from+1) })...)
	}
	one, half := b.Float(1), b.Op(Mul, z, b.Float(0.5))
	head := b.Op(Sub, one, half)
	sin = b.Op(Add, r, b.Op(SubMul, b.Op(Mul, r, z), taylor(3), b.Op(Mul, lost, head)))
	tail := b.Op(SubMul, r, lost, b.Op(Sub, b.Op(Sub, one, head), half))
	return quarters, sin, b.Op(Add, head, b.Op(MulAdd, b.Op(Mul, z, z), taylor(4), tail))
}

// turned returns the sine of an angle that is so many quarters of a turn further.
func (b *Builder) turned(quarters, sin, cos Value) Value {
	odd := b.Op(SubInt, b.Int(0), b.Op(And, quarters, b.Int(1)))
	return b.Op(Xor, b.Op(Select, odd, cos, sin), b.Op(And, b.OpImm(ShiftLeft, 62, quarters), b.Bits(b.signBit())))
}

// SingleSine returns the sine of a float32 in long lanes, within 1 ulp of a float32.
func (b *Builder) SingleSine(x Value) Value {
	return b.Op(Xor, b.sineOfHalfTurns(b.Abs(x), 0), b.Op(And, x, b.Bits(b.signBit())))
}

// SingleCosine is [Builder.SingleSine] for the cosine.
func (b *Builder) SingleCosine(x Value) Value { return b.sineOfHalfTurns(b.Abs(x), 0.5) }

// SingleTangent is [Builder.SingleSine] for the tangent.
func (b *Builder) SingleTangent(x Value) Value { return b.Op(Div, b.SingleSine(x), b.SingleCosine(x)) }

// sineOfHalfTurns returns sin(x + π·phase) for a float32 x ≥ 0.
func (b *Builder) sineOfHalfTurns(x Value, phase float64) Value {
	windows := inversePi()
	high, low := b.Float(windows[0].high), b.Float(windows[0].low)
	for _, w := range windows[1:] {
		within := b.Op(LessEqual, b.Float(w.from), x)
		high, low = b.Op(Select, within, b.Float(w.high), high), b.Op(Select, within, b.Float(w.low), low)
	}
	// The sum has the nearest whole number of half turns in its lowest bits.
	const rounder = 0x1.8p52
	sum := b.Op(Add, b.Op(MulAdd, x, high, b.Float(phase)), b.Float(rounder))
	whole := b.Op(Sub, b.Op(Sub, sum, b.Float(rounder)), b.Float(phase))
	r := b.Op(MulAdd, x, low, b.Op(MulSub, x, high, whole))
	taylor := series(8, func(k float64) float64 { return math.Pi * math.Pow(-math.Pi*math.Pi, k) / math.Gamma(2*k+2) })
	return b.Op(Xor, b.Op(Mul, r, b.polynomial(b.Op(Mul, r, r), taylor...)), b.OpImm(ShiftLeft, 63, sum))
}

// window is 1/π as high + low, without the leading bits that add only whole turns to its
// product with a float32 of at least from. That product is then below 2^50.
type window struct{ from, high, low float64 }

var inversePi = sync.OnceValue(func() []window {
	const digits, fraction = "517cc1b727220a94fe13abe8fa9a6ee06db14acc9e21c820ff28b1d5", 224
	const singleDigits, step = 24, 26
	rest, _ := new(big.Int).SetString(digits, 16)
	var windows []window
	for dropped := 0; dropped+singleDigits < 128; dropped += step {
		rest.Mod(rest, new(big.Int).Lsh(big.NewInt(1), uint(fraction-dropped)))
		exact := new(big.Float).SetInt(rest)
		high, _ := exact.SetMantExp(exact, -fraction).Float64()
		low, _ := exact.Sub(exact, big.NewFloat(high)).Float64()
		windows = append(windows, window{math.Ldexp(1, dropped+singleDigits), high, low})
	}
	return windows
})
