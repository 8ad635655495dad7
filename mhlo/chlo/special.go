package chlo

import (
	"math"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// ErfOp is [mhlo.ErfOp] under chlo's name.
type ErfOp struct{ Unary }

var _ = ir.Define[ErfOp]("chlo.erf", ir.Pure).Syntax(functionSyntax)

// Erf returns erf x.
func Erf(b *builder.Builder, x *ir.Value) *ir.Value {
	return builder.Create(b, &ErfOp{Unary{Operand: x}}).Result
}

func (op *ErfOp) Infer() ([]*ir.Type, error) { return op.infer(floats) }

func (*ErfOp) formula(x expr) expr { return x.then(mhlo.Erf) }

// ErfcOp is 1 - erf x, without cancellation for large x. In f32, where it is on
// the hot path of GELU, x² is rounded before its exponential is taken, which adds
// up to x² units in the last place: no more than the rounding of x has done.
type ErfcOp struct{ Unary }

var _ = ir.Define[ErfcOp]("chlo.erfc", ir.Pure).Syntax(functionSyntax)

// Erfc returns 1 - erf x.
func Erfc(b *builder.Builder, x *ir.Value) *ir.Value {
	return builder.Create(b, &ErfcOp{Unary{Operand: x}}).Result
}

func (op *ErfcOp) Infer() ([]*ir.Type, error) { return op.infer(floats) }

func (*ErfcOp) formula(x expr) expr {
	a := abs(x)
	t := div(2, add(a, 2))
	v := sub(1, t)
	var tail expr
	if x.dtype() == tensor.F32 {
		tail = mul(mul(t, add(1, mul(v, polynomial(v, erfcPowers)))), exp(neg(mul(a, a))))
	} else {
		tail = mul(mul(t, add(1, mul(v, erfcSeries.at(v)))), gaussian(a))
	}
	return where(less(x, 0), sub(2, tail), tail)
}

// gaussian is exp(-a²) for a non-negative f64, split so that the larger square is exact.
func gaussian(a expr) expr {
	const underflows = 32
	a = apply(mhlo.Minimum, a, underflows)
	head := a.to(tensor.F32).to(tensor.F64)
	return mul(exp(neg(mul(head, head))), exp(mul(sub(head, a), add(head, a))))
}

// ErfInvOp is the inverse of the error function.
type ErfInvOp struct{ Unary }

var _ = ir.Define[ErfInvOp]("chlo.erf_inv", ir.Pure).Syntax(functionSyntax)

// ErfInv returns the number whose erf is x.
func ErfInv(b *builder.Builder, x *ir.Value) *ir.Value {
	return builder.Create(b, &ErfInvOp{Unary{Operand: x}}).Result
}

func (op *ErfInvOp) Infer() ([]*ir.Type, error) { return op.infer(floats) }

func (*ErfInvOp) formula(x expr) expr {
	w := sub(8, log(mul(sub(1, x), add(1, x))))
	return where(equal(abs(x), 1), mul(x, math.Inf(1)), mul(mul(x, sqrt(w)), erfInvSeries.at(log(w))))
}

// NormalQuantile returns the quantile of the standard normal distribution at p, which keeps its
// precision however near to 0 that is.
func NormalQuantile(b *builder.Builder, p *ir.Value) *ir.Value {
	return expand(b, p, func(p expr) expr {
		x, w := sub(mul(p, 2), 1), sub(8, log(mul(mul(p, 4), sub(1, p))))
		lnW := log(w)
		ratio := where(less(lnW, erfInvSeries.high), erfInvSeries.at(lnW), erfInvTailSeries.at(lnW))
		return mul(x, where(equal(w, math.Inf(1)), w, mul(sqrt(add(w, w)), ratio)))
	})
}

// expand builds a function that CHLO has no op for from those of MHLO. It takes floats of a known rank.
func expand(b *builder.Builder, x *ir.Value, formula func(expr) expr) *ir.Value {
	if err := floats.check(x.Type()); err != nil {
		b.Errorf("%w", err)
		return x
	}
	return formula(expr{b, x}.widened()).to(x.Type().DType()).v
}
