package loop

import (
	"math"
	"math/big"
	"sync"
)

// Atan2 returns the angle of the point (x, y), within 3 ulp.
func (b *Builder) Atan2(y, x Value) Value {
	steep, one := b.Op(Less, b.Abs(x), b.Abs(y)), b.Float(1)
	low, high := b.Op(Select, steep, b.Abs(x), b.Abs(y)), b.Op(Select, steep, b.Abs(y), b.Abs(x))
	ratio := b.Op(Select, b.Op(Equal, low, high), b.Op(And, b.Op(Less, b.Float(0), high), one), b.Op(Div, low, high))

	// atan t = π/4 + atan((t - 1)/(t + 1)), which brings the ratio within ±1/2.
	far := b.Op(Less, b.Float(0.5), ratio)
	t := b.Op(Select, far, b.Op(Div, b.Op(Sub, ratio, one), b.Op(Add, ratio, one)), ratio)
	z := b.Op(Mul, t, t)
	tail := b.polynomial(z, series(byWidth(b, 10, 24), func(k float64) float64 { return math.Pow(-1, k+1) / (2*k + 3) })...)
	angle := b.Op(Add, b.Op(MulAdd, b.Op(Mul, t, z), tail, t), b.Op(And, far, b.Float(math.Pi/4)))

	angle = b.Op(Select, steep, b.Op(Sub, b.Float(math.Pi/2), angle), angle)
	return b.WithSignOf(b.Op(Select, b.isNegative(x), b.Op(Sub, b.Float(math.Pi), angle), angle), y)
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
