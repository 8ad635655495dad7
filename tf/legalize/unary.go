package legalize

import (
	"math"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/mhlo/chlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

var unaryRules = []rule{
	unary[*tf.AbsOp](abs),
	unary[*tf.NegOp](mhlo.Negate),
	unary[*tf.SignOp](sign),
	unary[*tf.SquareOp](square),
	unary[*tf.SqrtOp](mhlo.Sqrt),
	unary[*tf.RsqrtOp](mhlo.Rsqrt),
	unary[*tf.ReciprocalOp](reciprocal),
	unary[*tf.InvOp](reciprocal),
	unary[*tf.CeilOp](mhlo.Ceil),
	unary[*tf.FloorOp](mhlo.Floor),
	unary[*tf.RoundOp](round),
	unary[*tf.RintOp](round),
	unary[*tf.ExpOp](mhlo.Exp),
	unary[*tf.Expm1Op](mhlo.Expm1),
	unary[*tf.LogOp](mhlo.Log),
	unary[*tf.Log1pOp](mhlo.Log1p),
	unary[*tf.SigmoidOp](mhlo.Logistic),
	unary[*tf.SinOp](mhlo.Sine),
	unary[*tf.CosOp](mhlo.Cosine),
	unary[*tf.TanOp](mhlo.Tan),
	unary[*tf.AsinOp](chlo.Asin),
	unary[*tf.AcosOp](chlo.Acos),
	unary[*tf.AtanOp](chlo.Atan),
	unary[*tf.SinhOp](chlo.Sinh),
	unary[*tf.CoshOp](chlo.Cosh),
	unary[*tf.TanhOp](mhlo.Tanh),
	unary[*tf.AsinhOp](chlo.Asinh),
	unary[*tf.AcoshOp](chlo.Acosh),
	unary[*tf.AtanhOp](chlo.Atanh),
	unary[*tf.ErfOp](mhlo.Erf),
	unary[*tf.ErfcOp](chlo.Erfc),
	unary[*tf.ErfinvOp](chlo.ErfInv),
	unary[*tf.LgammaOp](chlo.Lgamma),
	unary[*tf.DigammaOp](chlo.Digamma),
	unary[*tf.BesselI0eOp](chlo.BesselI0e),
	unary[*tf.BesselI1eOp](chlo.BesselI1e),
	unary[*tf.BesselI0Op](unscaled(chlo.BesselI0e)),
	unary[*tf.BesselI1Op](unscaled(chlo.BesselI1e)),
	unary[*tf.BesselJ0Op](chlo.BesselJ0),
	unary[*tf.BesselJ1Op](chlo.BesselJ1),
	unary[*tf.BesselY0Op](chlo.BesselY0),
	unary[*tf.BesselY1Op](chlo.BesselY1),
	unary[*tf.NdtriOp](chlo.NormalQuantile),
	unary[*tf.InvertOp](mhlo.Not),
	unary[*tf.LogicalNotOp](mhlo.Not),
	unary[*tf.IsNanOp](isNaN),
	unary[*tf.IsInfOp](func(b *builder.Builder, x *ir.Value) *ir.Value {
		return compareTo(b, mhlo.Abs(b, x), mhlo.EQ, math.Inf(1))
	}),
	unary[*tf.IsFiniteOp](mhlo.IsFinite),
	unary[*tf.PopulationCountOp](func(b *builder.Builder, x *ir.Value) *ir.Value { return mhlo.Convert(b, mhlo.Popcnt(b, x), tensor.U8) }),
	unary[*tf.RealOp](mhlo.Real),
	unary[*tf.ImagOp](mhlo.Imag),
	unary[*tf.AngleOp](func(b *builder.Builder, x *ir.Value) *ir.Value {
		return mhlo.Atan2(b, mhlo.Imag(b, x), mhlo.Real(b, x))
	}),
	unary[*tf.ComplexAbsOp](mhlo.Abs),
	unary[*tf.ConjOp](conjugate),
	unary[*tf.ZerosLikeOp](func(b *builder.Builder, x *ir.Value) *ir.Value { return mhlo.FullLike(b, x, 0) }),
	unary[*tf.OnesLikeOp](func(b *builder.Builder, x *ir.Value) *ir.Value { return mhlo.FullLike(b, x, 1) }),
}

// unary returns the rule for an op that applies f to its one operand.
func unary[T ir.Op](f func(*builder.Builder, *ir.Value) *ir.Value) rule {
	return lower(ranked, func(op T, rw *rewrite.Rewriter) error { return rw.Replace(op, f(rw.Builder, op.OperandAt(0))) })
}

func abs(b *builder.Builder, x *ir.Value) *ir.Value {
	if x.Type().DType().IsUnsigned() {
		return x
	}
	return mhlo.Abs(b, x)
}

func sign(b *builder.Builder, x *ir.Value) *ir.Value {
	if x.Type().DType().IsUnsigned() {
		return mhlo.Minimum(b, x, mhlo.FullLike(b, x, 1))
	}
	return mhlo.Sign(b, x)
}

func square(b *builder.Builder, x *ir.Value) *ir.Value { return mhlo.Multiply(b, x, x) }

// squaredMagnitude keeps x's dtype, even if that is complex.
func squaredMagnitude(b *builder.Builder, x *ir.Value) *ir.Value {
	return mhlo.Multiply(b, conjugate(b, x), x)
}

func reciprocal(b *builder.Builder, x *ir.Value) *ir.Value {
	return mhlo.Divide(b, mhlo.FullLike(b, x, 1), x)
}

// round gives zeros for integers. So does TensorFlow's kernel, for every input,
// against its own documentation; tf.round never emits the op for them.
func round(b *builder.Builder, x *ir.Value) *ir.Value {
	if x.Type().DType().IsInteger() {
		return mhlo.FullLike(b, x, 0)
	}
	return mhlo.RoundNearestEven(b, x)
}

func isNaN(b *builder.Builder, x *ir.Value) *ir.Value { return mhlo.Compare(b, x, x, mhlo.NE) }

// unscaled returns a modified Bessel function, given exp(-|x|) times that.
func unscaled(scaled func(*builder.Builder, *ir.Value) *ir.Value) func(*builder.Builder, *ir.Value) *ir.Value {
	return func(b *builder.Builder, x *ir.Value) *ir.Value {
		wide := widen(b, x)
		return mhlo.Convert(b, mhlo.Multiply(b, scaled(b, wide), mhlo.Exp(b, mhlo.Abs(b, wide))), x.Type().DType())
	}
}
