package gomlx

import (
	"github.com/gomlx/compute/dtypes"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/mhlo/chlo"
	"github.com/tfir/tfir/tensor"
)

func (f *function) unary(op func(*builder.Builder, *ir.Value) *ir.Value, operand value) (value, error) {
	x := f.use(operand)
	return f.resultLike(op(f.b, x), x)
}

func (f *function) binary(op mhlo.BinaryFunc, lhs, rhs value) (value, error) {
	x, y := f.use(lhs), f.use(rhs)
	both := f.broadcast(x, y)
	return f.result(op(f.b, both[0], both[1]), f.commonAxes(x, y))
}

// broadcast repeats operands to one shape. GoMLX repeats scalars and axes of size 1,
// but adds no axes to other operands.
func (f *function) broadcast(operands ...*ir.Value) []*ir.Value {
	var first *ir.Type
	for _, v := range operands {
		switch t := v.Type(); {
		case t.Rank() == 0:
		case first == nil:
			first = t
		case t.Rank() != first.Rank():
			f.b.Errorf("tfir: the operands %v and %v must have one rank, unless one is a scalar", first, t)
		}
	}
	if f.b.Err() == nil {
		spread, err := chlo.Broadcast(f.b, operands...)
		if err == nil {
			return spread
		}
		f.b.Errorf("tfir: %w", err)
	}
	return operands
}

// logical returns x, and fails unless it holds bools.
func (f *function) logical(x value) value {
	if t := f.use(x).Type(); t.DType() != tensor.Bool {
		f.b.Errorf("tfir: the operand of a logical op is a %v, want bools", t)
	}
	return x
}

func (f *function) compare(direction mhlo.ComparisonDirection, x, y value) (value, error) {
	return f.binary(mhlo.Comparing(direction), x, y)
}

func (f *function) compareTotally(direction mhlo.ComparisonDirection, x, y value) (value, error) {
	return f.binary(func(b *builder.Builder, x, y *ir.Value) *ir.Value { return mhlo.CompareTotally(b, x, y, direction) }, x, y)
}

func (f *function) Abs(x value) (value, error)        { return f.unary(mhlo.Abs, x) }
func (f *function) BitCount(x value) (value, error)   { return f.unary(mhlo.Popcnt, x) }
func (f *function) BitwiseNot(x value) (value, error) { return f.unary(mhlo.Not, x) }
func (f *function) Ceil(x value) (value, error)       { return f.unary(mhlo.Ceil, x) }
func (f *function) Clz(x value) (value, error)        { return f.unary(mhlo.CountLeadingZeros, x) }
func (f *function) Conj(x value) (value, error)       { return f.unary(chlo.Conj, x) }
func (f *function) Cos(x value) (value, error)        { return f.unary(mhlo.Cosine, x) }
func (f *function) Erf(x value) (value, error)        { return f.unary(mhlo.Erf, x) }
func (f *function) Exp(x value) (value, error)        { return f.unary(mhlo.Exp, x) }
func (f *function) Expm1(x value) (value, error)      { return f.unary(mhlo.Expm1, x) }
func (f *function) Floor(x value) (value, error)      { return f.unary(mhlo.Floor, x) }
func (f *function) Imag(x value) (value, error)       { return f.unary(mhlo.Imag, x) }
func (f *function) IsFinite(x value) (value, error)   { return f.unary(mhlo.IsFinite, x) }
func (f *function) Log(x value) (value, error)        { return f.unary(mhlo.Log, x) }
func (f *function) Log1p(x value) (value, error)      { return f.unary(mhlo.Log1p, x) }
func (f *function) Logistic(x value) (value, error)   { return f.unary(mhlo.Logistic, x) }
func (f *function) Neg(x value) (value, error)        { return f.unary(mhlo.Negate, x) }
func (f *function) Real(x value) (value, error)       { return f.unary(mhlo.Real, x) }
func (f *function) Round(x value) (value, error)      { return f.unary(mhlo.RoundNearestEven, x) }
func (f *function) Rsqrt(x value) (value, error)      { return f.unary(mhlo.Rsqrt, x) }
func (f *function) Sign(x value) (value, error)       { return f.unary(mhlo.Sign, x) }
func (f *function) Sin(x value) (value, error)        { return f.unary(mhlo.Sine, x) }
func (f *function) Sqrt(x value) (value, error)       { return f.unary(mhlo.Sqrt, x) }
func (f *function) Tanh(x value) (value, error)       { return f.unary(mhlo.Tanh, x) }

func (f *function) Add(x, y value) (value, error)        { return f.binary(mhlo.Add, x, y) }
func (f *function) Atan2(x, y value) (value, error)      { return f.binary(mhlo.Atan2, x, y) }
func (f *function) BitwiseAnd(x, y value) (value, error) { return f.binary(mhlo.And, x, y) }
func (f *function) BitwiseOr(x, y value) (value, error)  { return f.binary(mhlo.Or, x, y) }
func (f *function) BitwiseXor(x, y value) (value, error) { return f.binary(mhlo.Xor, x, y) }
func (f *function) Complex(x, y value) (value, error)    { return f.binary(mhlo.Complex, x, y) }
func (f *function) Div(x, y value) (value, error)        { return f.binary(mhlo.Divide, x, y) }
func (f *function) Max(x, y value) (value, error)        { return f.binary(mhlo.Maximum, x, y) }
func (f *function) Min(x, y value) (value, error)        { return f.binary(mhlo.Minimum, x, y) }
func (f *function) Mul(x, y value) (value, error)        { return f.binary(mhlo.Multiply, x, y) }
func (f *function) Pow(x, y value) (value, error)        { return f.binary(mhlo.Power, x, y) }
func (f *function) Rem(x, y value) (value, error)        { return f.binary(mhlo.Remainder, x, y) }
func (f *function) ShiftLeft(x, y value) (value, error)  { return f.binary(mhlo.ShiftLeft, x, y) }
func (f *function) ShiftRightArithmetic(x, y value) (value, error) {
	return f.binary(mhlo.ShiftRightArithmetic, x, y)
}
func (f *function) ShiftRightLogical(x, y value) (value, error) {
	return f.binary(mhlo.ShiftRightLogical, x, y)
}
func (f *function) Sub(x, y value) (value, error) { return f.binary(mhlo.Subtract, x, y) }

func (f *function) LogicalNot(x value) (value, error)    { return f.unary(mhlo.Not, f.logical(x)) }
func (f *function) LogicalAnd(x, y value) (value, error) { return f.binary(mhlo.And, f.logical(x), y) }
func (f *function) LogicalOr(x, y value) (value, error)  { return f.binary(mhlo.Or, f.logical(x), y) }
func (f *function) LogicalXor(x, y value) (value, error) { return f.binary(mhlo.Xor, f.logical(x), y) }

func (f *function) Equal(x, y value) (value, error)          { return f.compare(mhlo.EQ, x, y) }
func (f *function) NotEqual(x, y value) (value, error)       { return f.compare(mhlo.NE, x, y) }
func (f *function) LessThan(x, y value) (value, error)       { return f.compare(mhlo.LT, x, y) }
func (f *function) LessOrEqual(x, y value) (value, error)    { return f.compare(mhlo.LE, x, y) }
func (f *function) GreaterThan(x, y value) (value, error)    { return f.compare(mhlo.GT, x, y) }
func (f *function) GreaterOrEqual(x, y value) (value, error) { return f.compare(mhlo.GE, x, y) }
func (f *function) IsNaN(x value) (value, error)             { return f.compare(mhlo.NE, x, x) }

func (f *function) EqualTotalOrder(x, y value) (value, error) {
	return f.compareTotally(mhlo.EQ, x, y)
}

func (f *function) NotEqualTotalOrder(x, y value) (value, error) {
	return f.compareTotally(mhlo.NE, x, y)
}

func (f *function) LessThanTotalOrder(x, y value) (value, error) {
	return f.compareTotally(mhlo.LT, x, y)
}

func (f *function) LessOrEqualTotalOrder(x, y value) (value, error) {
	return f.compareTotally(mhlo.LE, x, y)
}

func (f *function) GreaterThanTotalOrder(x, y value) (value, error) {
	return f.compareTotally(mhlo.GT, x, y)
}

func (f *function) GreaterOrEqualTotalOrder(x, y value) (value, error) {
	return f.compareTotally(mhlo.GE, x, y)
}

func (f *function) Identity(x value) (value, error) { return f.result(f.use(x), nil) }

func (f *function) Where(condition, onTrue, onFalse value) (value, error) {
	operands := []*ir.Value{f.use(condition), f.use(onTrue), f.use(onFalse)}
	all := f.broadcast(operands...)
	return f.result(mhlo.Select(f.b, all[0], all[1], all[2]), f.commonAxes(operands...))
}

func (f *function) Clamp(low, operand, high value) (value, error) {
	operands := []*ir.Value{f.use(low), f.use(operand), f.use(high)}
	all := f.broadcast(operands...)
	return f.result(mhlo.Clamp(f.b, all[0], all[1], all[2]), f.commonAxes(operands...))
}

func (f *function) ConvertDType(operand value, dtype dtypes.DType) (value, error) {
	x := f.use(operand)
	return f.resultLike(mhlo.Convert(f.b, x, f.dtype(dtype)), x)
}

func (f *function) Bitcast(operand value, dtype dtypes.DType) (value, error) {
	x := f.use(operand)
	return f.resultLike(mhlo.BitcastConvert(f.b, x, f.dtype(dtype)), x)
}
