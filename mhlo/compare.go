package mhlo

import (
	"fmt"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// CompareOp compares LHS with RHS. Only [NE] holds for a NaN, unless Type is
// [CompareTotalOrder]. Complex numbers are ordered by real, then imaginary, part.
// Beyond the specification, it also compares TensorFlow's strings, by their bytes.
type CompareOp struct {
	ir.Operation
	LHS, RHS  *ir.Value
	Direction ComparisonDirection `ir:"comparison_direction"`
	Type      ComparisonType      `ir:"compare_type,optional"`
	Result    *ir.Value           `ir:"result"`
}

var _ = ir.Define[CompareOp]("mhlo.compare", ir.Pure).
	Syntax("$comparison_direction, $lhs, $rhs[[, $compare_type]] #attrs : #signature")

// Compare returns where x stands to y as direction says: x < y for [LT].
func Compare(b *builder.Builder, x, y *ir.Value, direction ComparisonDirection) *ir.Value {
	return builder.Create(b, &CompareOp{LHS: x, RHS: y, Direction: direction}).Result
}

// CompareTotally is [Compare] with floats in their total order: -NaN, -Inf, the
// negative numbers, -0, +0, the positive numbers, +Inf, +NaN.
func CompareTotally(b *builder.Builder, x, y *ir.Value, direction ComparisonDirection) *ir.Value {
	op := &CompareOp{LHS: x, RHS: y, Direction: direction}
	if x.Type().DType().IsFloat() {
		op.Type = CompareTotalOrder
	}
	return builder.Create(b, op).Result
}

// Comparing returns [Compare] in one direction, for what takes a [BinaryFunc].
func Comparing(direction ComparisonDirection) BinaryFunc {
	return func(b *builder.Builder, x, y *ir.Value) *ir.Value { return Compare(b, x, y, direction) }
}

func (*CompareOp) elementwise() {}

func (op *CompareOp) Infer() ([]*ir.Type, error) {
	t, err := commonType(anyElement|texts, op.LHS.Type(), op.RHS.Type())
	if err != nil {
		return nil, err
	}
	if op.Direction > LT {
		return nil, fmt.Errorf("%d is not a comparison direction", op.Direction)
	}
	return one(t.WithDType(tensor.Bool))
}

var relations = [...]kernel.Relation{
	EQ: kernel.Equal, NE: kernel.NotEqual, LT: kernel.Less, GT: kernel.Greater, LE: kernel.LessOrEqual, GE: kernel.GreaterOrEqual,
}

func (op *CompareOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if isQuantized(op.LHS.Type()) {
		return nil, errQuantized
	}
	x, y := in[0], in[1]
	if op.Type == CompareTotalOrder && x.DType() != tensor.String {
		x, y = kernel.TotalOrder(x), kernel.TotalOrder(y)
	}
	return one(kernel.Compare(relations[op.Direction], x, y))
}

// IsFiniteOp tells which elements are neither infinite nor NaN.
type IsFiniteOp struct{ Unary }

var _ = ir.Define[IsFiniteOp]("mhlo.is_finite", ir.Pure).Syntax(sameTypeSyntax)

// IsFinite returns where x is neither infinite nor NaN.
func IsFinite(b *builder.Builder, x *ir.Value) *ir.Value {
	return builder.Create(b, &IsFiniteOp{Unary{Operand: x}}).Result
}

func (op *IsFiniteOp) Infer() ([]*ir.Type, error) {
	t := op.Operand.Type()
	return []*ir.Type{t.WithDType(tensor.Bool)}, (floats | quantized).check("the operand", t)
}

func (op *IsFiniteOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if isQuantized(op.Operand.Type()) {
		return nil, errQuantized
	}
	return one(kernel.IsFinite(in[0]))
}

// SelectOp takes each element from OnTrue or OnFalse, as Pred says. Pred has
// their shape, or is a scalar.
type SelectOp struct {
	ir.Operation
	Pred, OnTrue, OnFalse *ir.Value
	Result                *ir.Value `ir:"result"`
}

var _ = ir.Define[SelectOp]("mhlo.select", ir.Pure).
	Syntax("$operands #attrs : #select", selectTypes)

// Select returns onTrue where pred holds, and onFalse elsewhere.
func Select(b *builder.Builder, pred, onTrue, onFalse *ir.Value) *ir.Value {
	return builder.Create(b, &SelectOp{Pred: pred, OnTrue: onTrue, OnFalse: onFalse}).Result
}

func (*SelectOp) elementwise() {}

func (op *SelectOp) Infer() ([]*ir.Type, error) {
	if err := bools.check("the predicate", op.Pred.Type()); err != nil {
		return nil, err
	}
	t, ok := meet(op.OnTrue.Type(), op.OnFalse.Type())
	if !ok || checkMovable(t) != nil {
		return nil, fmt.Errorf("operands %v and %v must be tensors of one type, not quantized per axis", op.OnTrue.Type(), op.OnFalse.Type())
	}
	// As in MLIR, a conflict with what only OnFalse knows is left to the run.
	if _, err := meetUnlessScalar(op.OnTrue.Type(), "the predicate", op.Pred.Type()); err != nil {
		return nil, err
	}
	return resultLike(op.Result, t)
}

// meetUnlessScalar returns t refined by an operand that has its shape or is a scalar.
func meetUnlessScalar(t *ir.Type, role string, operand *ir.Type) (*ir.Type, error) {
	if operand.Rank() == 0 {
		return t, nil
	}
	refined, ok := ir.MeetShape(t, operand)
	if !ok {
		return nil, fmt.Errorf("%s has type %v, want a scalar or the shape of %v", role, operand, t)
	}
	return refined, nil
}

func (op *SelectOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if elem := op.Result.Type().Elem(); elem != op.OnTrue.Type().Elem() || elem != op.OnFalse.Type().Elem() {
		return nil, errQuantized
	}
	return one(kernel.Select(in[0], in[1], in[2]))
}

// ClampOp is min(max(Operand, Min), Max). Each bound has the operand's shape, or
// is a scalar.
type ClampOp struct {
	ir.Operation
	Min, Operand, Max *ir.Value
	Result            *ir.Value `ir:"result"`
}

var _ = ir.Define[ClampOp]("mhlo.clamp", ir.Pure).Syntax(sameTypeSyntax)

// Clamp returns x limited to the range from low to high.
func Clamp(b *builder.Builder, low, x, high *ir.Value) *ir.Value {
	return builder.Create(b, &ClampOp{Min: low, Operand: x, Max: high}).Result
}

func (*ClampOp) elementwise() {}

func (op *ClampOp) Infer() ([]*ir.Type, error) {
	t := op.Operand.Type()
	err := anyElement.check("the operand", t)
	if err != nil {
		return nil, err
	}
	for _, bound := range []*ir.Type{op.Min.Type(), op.Max.Type()} {
		if !bound.IsTensor() || !sameElements(bound, t) {
			return nil, fmt.Errorf("a bound has type %v, want the elements of %v", bound, t)
		}
		if t, err = meetUnlessScalar(t, "a bound", bound); err != nil {
			return nil, err
		}
	}
	return resultLike(op.Result, t)
}

func (op *ClampOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if isQuantized(op.Operand.Type()) {
		return nil, errQuantized
	}
	return one(kernel.Clamp(in[0], in[1], in[2]))
}
