package chlo

import (
	"math"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
)

// BesselI0e returns exp(-|x|) · I₀(x).
func BesselI0e(b *builder.Builder, x *ir.Value) *ir.Value {
	return expand(b, x, func(x expr) expr {
		a := abs(x)
		return where(equal(a, math.Inf(1)), 0, div(besselI0eSeries.at(div(a, add(a, 8))), sqrt(add(a, 2))))
	})
}

// BesselI1eOp is the modified Bessel function of the first kind and order 1,
// scaled so that it does not overflow.
type BesselI1eOp struct{ Unary }

var _ = ir.Define[BesselI1eOp]("chlo.bessel_i1e", ir.Pure).Syntax(functionSyntax)

// BesselI1e returns exp(-|x|) · I₁(x).
func BesselI1e(b *builder.Builder, x *ir.Value) *ir.Value {
	return builder.Create(b, &BesselI1eOp{Unary{Operand: x}}).Result
}

func (op *BesselI1eOp) Infer() ([]*ir.Type, error) { return op.infer(floats) }

func (*BesselI1eOp) formula(x expr) expr {
	a := abs(x)
	shifted := add(a, 2)
	scale := div(div(x, shifted), sqrt(shifted))
	return where(equal(a, math.Inf(1)), div(1, x), mul(scale, besselI1eSeries.at(div(a, add(a, 8)))))
}

// BesselJ0 returns J₀(x). Near its zeros, as near those of the next three, the error is a few
// units in the last place of the wave's height.
func BesselJ0(b *builder.Builder, x *ir.Value) *ir.Value { return expand(b, x, besselOrders[0].j) }

// BesselJ1 returns J₁(x).
func BesselJ1(b *builder.Builder, x *ir.Value) *ir.Value { return expand(b, x, besselOrders[1].j) }

// BesselY0 returns Y₀(x), which is NaN for a negative x.
func BesselY0(b *builder.Builder, x *ir.Value) *ir.Value { return expand(b, x, besselOrders[0].y) }

// BesselY1 returns Y₁(x), which is NaN for a negative x.
func BesselY1(b *builder.Builder, x *ir.Value) *ir.Value { return expand(b, x, besselOrders[1].y) }

// bessel is the functions of the first and second kind, of order n = 0 or 1. Up to [besselNear],
//
//	J = xⁿ · first(x²)
//	Y = xⁿ · second(x²) + 2/π · (J · ln x - n/x)
//
// and beyond it, with χ = x - (2n + 1) · π/4,
//
//	J + iY = (p(1/x) + i · q(1/x)/x) · exp(iχ) · √(2/x)
type bessel struct {
	order               int
	first, second, p, q series
}

const besselNear = 4

func (f bessel) j(x expr) expr {
	a := abs(x)
	far, _ := f.wave(a)
	if f.order == 1 {
		far = mul(far, sign(x))
	}
	return where(atMost(a, besselNear), f.near(f.first, x), far)
}

func (f bessel) y(x expr) expr {
	singular := mul(f.near(f.first, x), log(x))
	if f.order == 1 {
		singular = sub(singular, div(1, x))
	}
	_, far := f.wave(x)
	near := add(f.near(f.second, x), mul(singular, 2/math.Pi))
	return where(equal(x, 0), math.Inf(-1), where(atMost(x, besselNear), near, far))
}

func (f bessel) near(s series, x expr) expr {
	if f.order == 1 {
		return mul(x, s.at(mul(x, x)))
	}
	return s.at(mul(x, x))
}

// wave returns J and Y of a large x. Its own sine and cosine are taken, since χ would be rounded.
func (f bessel) wave(x expr) (j, y expr) {
	inverse := div(1, x)
	height, finite := sqrt(inverse), where(equal(x, math.Inf(1)), 0, x)
	p, q := f.p.at(inverse), mul(f.q.at(inverse), inverse)
	s, c := sin(finite), cos(finite)
	re, im := add(s, c), sub(s, c) // of √2 · exp(iχ)
	if f.order == 1 {
		re, im = im, neg(re)
	}
	return mul(sub(mul(p, re), mul(q, im)), height), mul(add(mul(p, im), mul(q, re)), height)
}
