package tf

import (
	"fmt"
	"math"

	"golang.org/x/exp/slices"
	"gonum.org/v1/gonum/mathext"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// The special functions of several operands are summed until they converge, in double precision.
// Outside its domain, each function is NaN.

// SpecialBinary is the form of the special functions of two floats, which broadcast.
type SpecialBinary struct{ Binary }

type (
	// NdtriOp is the quantile function of the standard normal distribution.
	NdtriOp struct{ Unary }
	// BesselI0Op is the modified Bessel function of the first kind and order 0.
	BesselI0Op struct{ Unary }
	// BesselI0eOp is exp(-|x|) times [BesselI0Op].
	BesselI0eOp struct{ Unary }
	// BesselI1Op is the modified Bessel function of the first kind and order 1.
	BesselI1Op struct{ Unary }
	// BesselI1eOp is exp(-|x|) times [BesselI1Op].
	BesselI1eOp struct{ Unary }
	// BesselJ0Op is the Bessel function of the first kind and order 0.
	BesselJ0Op struct{ Unary }
	// BesselJ1Op is the Bessel function of the first kind and order 1.
	BesselJ1Op struct{ Unary }
	// BesselY0Op is the Bessel function of the second kind and order 0.
	BesselY0Op struct{ Unary }
	// BesselY1Op is the Bessel function of the second kind and order 1.
	BesselY1Op struct{ Unary }
	// IgammaOp is the regularized lower incomplete gamma function P(x, y).
	IgammaOp struct{ SpecialBinary }
	// IgammacOp is 1 - [IgammaOp].
	IgammacOp struct{ SpecialBinary }
)

// BetaincOp is the regularized incomplete beta function Iₓ(a, b).
type BetaincOp struct {
	ir.Operation
	A, B, X *ir.Value
	Z       *ir.Value `ir:"result" tf:"T"`
}

// NextAfterOp is the float next to X1 in the direction of X2.
type NextAfterOp struct {
	ir.Operation
	X1, X2 *ir.Value
	Output *ir.Value `ir:"result" tf:"T=f32"`
}

var (
	_ = ir.Define[NdtriOp]("tf.Ndtri", ir.Pure)
	_ = ir.Define[BesselI0Op]("tf.BesselI0", ir.Pure)
	_ = ir.Define[BesselI0eOp]("tf.BesselI0e", ir.Pure)
	_ = ir.Define[BesselI1Op]("tf.BesselI1", ir.Pure)
	_ = ir.Define[BesselI1eOp]("tf.BesselI1e", ir.Pure)
	_ = ir.Define[BesselJ0Op]("tf.BesselJ0", ir.Pure)
	_ = ir.Define[BesselJ1Op]("tf.BesselJ1", ir.Pure)
	_ = ir.Define[BesselY0Op]("tf.BesselY0", ir.Pure)
	_ = ir.Define[BesselY1Op]("tf.BesselY1", ir.Pure)
	_ = ir.Define[IgammaOp]("tf.Igamma", ir.Pure)
	_ = ir.Define[IgammacOp]("tf.Igammac", ir.Pure)
	_ = ir.Define[BetaincOp]("tf.Betainc", ir.Pure)
	_ = ir.Define[NextAfterOp]("tf.NextAfter", ir.Pure)
)

func (op *SpecialBinary) Infer() ([]*ir.Type, error) { return inferSpecial(op.X.Type(), op.Y.Type()) }

func (op *BetaincOp) Infer() ([]*ir.Type, error) {
	return inferSpecial(op.A.Type(), op.B.Type(), op.X.Type())
}

func inferSpecial(operands ...*ir.Type) ([]*ir.Type, error) {
	common := operands[0]
	for _, t := range operands {
		if !t.IsTensor() || !t.DType().IsFloat() || t.DType() != common.DType() {
			return nil, fmt.Errorf("the operands %v must hold floats of one type", operands)
		}
		var err error
		if common, err = Broadcast(common, t); err != nil {
			return nil, err
		}
	}
	return []*ir.Type{common}, nil
}

// evalSpecial applies f to the elements of the operands, broadcast.
func evalSpecial(env *ir.Env, in []*tensor.Tensor, f func(args [3]float64) float64) ([]*tensor.Tensor, error) {
	types := make([]*ir.Type, len(in))
	for i, x := range in {
		types[i] = ir.TypeOf(x)
	}
	result, err := inferSpecial(types...)
	if err != nil {
		return nil, err
	}
	out, operands := env.NewResult(in[0].DType(), result[0].Dims()...), slices.Clone(in)
	for i, x := range in {
		if x.Len() != out.Len() {
			operands[i] = kernel.Broadcast(x, out.Shape(), intlist.Span(out.Rank()-x.Rank(), out.Rank()))
		}
	}
	const block, cyclesPerElement = 256, 200
	threads(env).Each((out.Len()+block-1)/block, cyclesPerElement*float64(out.Len()), func(first, end int) {
		for i := first * block; i < min(end*block, out.Len()); i++ {
			var args [3]float64
			for j, operand := range operands {
				args[j] = operand.FloatAt(i)
			}
			out.SetBitsAt(i, out.DType().FloatBits(f(args)))
		}
	})
	return []*tensor.Tensor{out}, nil
}

func (*IgammaOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return evalSpecial(env, in, func(args [3]float64) float64 {
		if args[1] == 0 {
			return 0 // whatever the first operand is, unlike the complement
		}
		return incompleteGamma(args[0], args[1], mathext.GammaIncReg, 1)
	})
}

func (*IgammacOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return evalSpecial(env, in, func(args [3]float64) float64 { return incompleteGamma(args[0], args[1], mathext.GammaIncRegComp, 0) })
}

// incompleteGamma keeps from f, which tends to limit as x grows, what it cannot take.
func incompleteGamma(a, x float64, f func(a, x float64) float64, limit float64) float64 {
	switch {
	case a <= 0 || x < 0 || math.IsNaN(a+x):
		return math.NaN()
	case math.IsInf(a, 1) && math.IsInf(x, 1):
		return 0
	case math.IsInf(a, 1):
		return 1 - limit
	case math.IsInf(x, 1):
		return limit
	}
	return f(a, x)
}

func (*BetaincOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return evalSpecial(env, in, func(args [3]float64) float64 {
		a, b, x := args[0], args[1], args[2]
		if a <= 0 || b <= 0 || x < 0 || x > 1 || math.IsInf(a+b, 1) || math.IsNaN(a+b+x) {
			return math.NaN()
		}
		return mathext.RegIncBeta(a, b, x)
	})
}
