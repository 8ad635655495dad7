package chlo

import (
	"math"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// asymptotic is where the expansions for large arguments take over from the fitted series.
const asymptotic = 10

// bernoulli holds the Bernoulli numbers B₂, B₄, B₆ and so on.
var bernoulli = []float64{
	1. / 6, -1. / 30, 1. / 42, -1. / 30, 5. / 66, -691. / 2730, 7. / 6, -3617. / 510, 43867. / 798, -174611. / 330,
}

// bernoulliSeries is the sum of B₂ₖ / (divisor(2k) · x²ᵏ⁻²) from k = 1.
func bernoulliSeries(x expr, divisor func(n float64) float64) expr {
	c := make([]float64, len(bernoulli))
	for i, b := range bernoulli {
		c[i] = b / divisor(float64(2*i+2))
	}
	return polynomial(div(1, mul(x, x)), c)
}

// LgammaOp is the logarithm of the absolute value of the gamma function. For a
// negative operand its error is small against 1, not against a result near zero.
type LgammaOp struct{ Unary }

var _ = ir.Define[LgammaOp]("chlo.lgamma", ir.Pure).Syntax(functionSyntax)

// Lgamma returns ln |Γ(x)|.
func Lgamma(b *builder.Builder, x *ir.Value) *ir.Value {
	return builder.Create(b, &LgammaOp{Unary{Operand: x}}).Result
}

func (op *LgammaOp) Infer() ([]*ir.Type, error) { return op.infer(floats) }

func (*LgammaOp) formula(x expr) expr {
	a := abs(x)
	positive := lgamma(a)
	// |Γ(-a)| · Γ(a) = π / |a · sin πa|
	sine := sin(mul(math.Pi, abs(sub(a, round(a)))))
	reflected := neg(add(add(log(div(sine, math.Pi)), log(a)), positive))
	return where(equal(a, math.Inf(1)), a, where(less(x, 0), reflected, positive))
}

// lgamma is for a finite x that is not negative. The zeros at 1 and 2 are factors,
// so that it keeps its digits near them.
func lgamma(x expr) expr {
	small, below := less(x, 1), sub(x, 1)
	fitted := mul(mul(below, where(small, x, sub(x, 2))), lgammaSeries.at(log(where(small, add(x, 1), x))))
	logX := log(x)
	correction := div(bernoulliSeries(x, func(n float64) float64 { return n * (n - 1) }), x)
	stirling := add(mul(sub(x, 0.5), sub(logX, 1)), add(correction, (math.Log(2*math.Pi)-1)/2))
	return where(small, sub(fitted, logX), where(less(x, asymptotic), fitted, stirling))
}

// DigammaOp is the derivative of [LgammaOp], and NaN at its poles.
type DigammaOp struct{ Unary }

var _ = ir.Define[DigammaOp]("chlo.digamma", ir.Pure).Syntax(functionSyntax)

// Digamma returns ψ(x).
func Digamma(b *builder.Builder, x *ir.Value) *ir.Value {
	return builder.Create(b, &DigammaOp{Unary{Operand: x}}).Result
}

func (op *DigammaOp) Infer() ([]*ir.Type, error) { return op.infer(floats) }

// The positive zero of ψ, as a sum whose first term is exact in f32.
const (
	digammaZeroHead = 12261059. / (1 << 23)
	digammaZeroTail = 1.46163214496836234126265954232572 - digammaZeroHead
)

func (*DigammaOp) formula(x expr) expr {
	// ψ(x) = ψ(1 - x) - π / tan πx for x < 0, and ψ(x + 1) - 1/x for x < 1.
	negative := less(x, 0)
	y := where(less(x, 1), add(abs(x), 1), x)
	logY := log(y)
	fitted := mul(div(sub(sub(y, digammaZeroHead), digammaZeroTail), y), digammaSeries.at(logY))
	expansion := sub(logY, div(add(0.5, div(bernoulliSeries(y, func(n float64) float64 { return n }), y)), y))
	shift := where(negative, div(math.Pi, tan(mul(math.Pi, sub(x, round(x))))), where(less(x, 1), div(1, x), 0))
	return where(isPole(x), math.NaN(), sub(where(less(y, asymptotic), fitted, expansion), shift))
}

func isWhole(x expr) expr { return equal(x, floor(x)) }

func isEven(x expr) expr { return isWhole(mul(x, 0.5)) }

// isPole tells where x is 0 or a negative integer.
func isPole(x expr) expr { return and(atMost(x, 0), isWhole(x)) }

// ZetaOp is the Hurwitz zeta function ζ(s, q): the sum of (q + k)⁻ˢ over k from 0.
// It is NaN for s < 1, and for q ≤ 0 unless s is an integer.
type ZetaOp struct{ Binary }

var _ = ir.Define[ZetaOp]("chlo.zeta", ir.Pure).Syntax(functionSyntax)

// Zeta returns ζ(s, q).
func Zeta(b *builder.Builder, s, q *ir.Value) *ir.Value {
	return builder.Create(b, &ZetaOp{Binary{LHS: s, RHS: q}}).Result
}

func (op *ZetaOp) Infer() ([]*ir.Type, error) { return op.infer(floats) }

func (*ZetaOp) formula(s, q expr) expr {
	return zeta(s.to(tensor.F64), q.to(tensor.F64), powerFor(s.dtype()))
}

// powerFor returns a power of positive f64s that is exact enough for a sum of the dtype. The
// logarithm loses a few digits, but has native code.
func powerFor(dtype tensor.DType) func(x, y expr) expr {
	if dtype == tensor.F64 {
		return pow
	}
	return func(x, y expr) expr { return where(equal(x, 1), 1, exp(mul(y, log(x)))) }
}

func zeta(s, q expr, pow func(x, y expr) expr) expr {
	// For a negative q, the terms with a negative base are a difference of two sums.
	fraction := sub(q, floor(q))
	before := sub(hurwitz(s, sub(neg(floor(neg(q))), q), pow), hurwitz(s, sub(1, q), pow))
	sum := add(hurwitz(s, where(less(q, 0), fraction, q), pow), where(less(q, 0), where(isEven(s), before, neg(before)), 0))
	undefined := or(less(s, 1), and(atMost(q, 0), isWhole(s).then(mhlo.Not)))
	sum = where(or(undefined, and(isPole(q), isEven(s).then(mhlo.Not))), math.NaN(), where(isPole(q), math.Inf(1), sum))
	return where(equal(s, 1), math.Inf(1), sum)
}

// hurwitz is ζ(s, q) for s > 1 and q > 0: the first terms, and the rest by the
// Euler-Maclaurin formula.
func hurwitz(s, q expr, pow func(x, y expr) expr) expr {
	minusS := neg(s)
	sum := pow(q, minusS)
	for k := 1; k < asymptotic; k++ {
		sum = add(sum, pow(add(q, k), minusS))
	}
	a := add(q, asymptotic)
	series := expr{s.b, valueOf(0, s)}
	for k := len(bernoulli); k > 0; k-- {
		growth := mul(div(add(s, 2*k-1), a), div(add(s, 2*k), a))
		series = add(bernoulli[k-1]/math.Gamma(float64(2*k+1)), mul(growth, series))
	}
	scale := pow(a, sub(1, s))
	rest := mul(scale, add(div(1, sub(s, 1)), div(add(0.5, mul(div(s, a), series)), a)))
	return add(sum, where(equal(scale, 0), 0, rest))
}

// PolygammaOp is derivative number LHS of [DigammaOp], at RHS. It is NaN unless
// LHS is a natural number.
type PolygammaOp struct{ Binary }

var _ = ir.Define[PolygammaOp]("chlo.polygamma", ir.Pure).Syntax(functionSyntax)

// Polygamma returns the n-th derivative of the digamma function at x.
func Polygamma(b *builder.Builder, n, x *ir.Value) *ir.Value {
	return builder.Create(b, &PolygammaOp{Binary{LHS: n, RHS: x}}).Result
}

func (op *PolygammaOp) Infer() ([]*ir.Type, error) { return op.infer(floats) }

// formula is (-1)ⁿ⁺¹ · n! · ζ(n + 1, x).
func (*PolygammaOp) formula(n, x expr) expr {
	pow := powerFor(n.dtype())
	n, x = n.to(tensor.F64), x.to(tensor.F64)
	s := add(n, 1)
	magnitude := mul(round(exp(lgamma(s))), zeta(s, x, pow))
	derivative := where(equal(n, 0), x.then(Digamma), where(isEven(s), magnitude, neg(magnitude)))
	return where(and(atMost(0, n), isWhole(n)), derivative, math.NaN())
}
