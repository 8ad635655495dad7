package mhlo

import (
	"errors"
	"fmt"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

var _ = ir.DefineDialect(ir.Dialect{
	Name:     "mhlo",
	Constant: func(value *ir.DenseAttr) ir.Constant { return &ConstantOp{Value: value} },
})

// ConstantOp yields a tensor that is known when compiling.
type ConstantOp struct {
	ir.Operation
	Value  *ir.DenseAttr `ir:"value"`
	Result *ir.Value     `ir:"result"`
}

var _ = ir.Define[ConstantOp]("mhlo.constant", ir.Pure).Syntax("#value(value)", constantValue)

// constantValue is the value after the other attributes, with the result's type.
// MLIR writes one of another type as mhlo.constant() <{value = ...}> : () -> type.
var constantValue = ir.NewDirective("value",
	func(p *ir.Parser, op *ConstantOp) {
		if p.Take("(") {
			p.Expect(")")
			p.Attrs()
			p.Expect(":")
			p.Signature()
			return
		}
		p.Attrs()
		p.Plain(&op.Value)
		p.AddResults(op.Value.Type())
	},
	func(p *ir.Printer, op *ConstantOp) {
		p.Attrs()
		p.Space()
		p.Attr(op.Value)
	})

// FitsSyntax implements [ir.SyntaxFitter].
func (op *ConstantOp) FitsSyntax() bool {
	return op.Value != nil && op.Value.Type() == op.Result.Type()
}

// Constant returns t as a value. The caller must not change t afterwards.
func Constant(b *builder.Builder, t *tensor.Tensor) *ir.Value {
	if t == nil {
		b.Errorf("mhlo.constant: the tensor is nil")
		return nil
	}
	return builder.Create(b, &ConstantOp{Value: ir.Dense(t)}).Result
}

// Full returns a constant of the static type t whose every element is value. For
// strings that must be 0, which stands for the empty one.
func Full(b *builder.Builder, t *ir.Type, value float64) *ir.Value {
	var element *tensor.Tensor
	switch dtype := t.DType(); {
	case dtype.IsPlain():
		element = tensor.FromFloats(dtype, []float64{value})
	case dtype == tensor.String && value == 0:
		element = tensor.Scalar("")
	default:
		b.Errorf("mhlo.constant: %v cannot hold the number %v", t, value)
		return nil
	}
	splat, err := ir.DenseOf(t, element)
	if err != nil {
		b.Errorf("mhlo.constant: %w", err)
		return nil
	}
	return builder.Create(b, &ConstantOp{Value: splat}).Result
}

// ConstantValue implements [ir.Constant].
func (op *ConstantOp) ConstantValue() *ir.DenseAttr {
	if !op.holdsStorage() {
		return op.Value
	}
	typed, _ := ir.DenseOf(op.Value.Type().WithElem(op.Result.Type().Elem()), op.Value.Stored()) // the shape is the value's own
	return typed
}

// holdsStorage reports whether the value is the plain integers of a quantized result.
func (op *ConstantOp) holdsStorage() bool {
	t := op.Result.Type()
	return op.Value != nil && op.Value.Type() != t && isQuantized(t) && op.Value.Type().DType() == storageOf(t)
}

func (op *ConstantOp) Infer() ([]*ir.Type, error) {
	if op.Value == nil {
		return nil, errors.New("the value is nil")
	}
	return one(op.ConstantValue().Type())
}

// IotaOp yields a tensor of a static type whose elements are their own index
// along Dimension.
type IotaOp struct {
	ir.Operation
	Dimension int       `ir:"iota_dimension"`
	Result    *ir.Value `ir:"result"`
}

var _ = ir.Define[IotaOp]("mhlo.iota", ir.Pure|ir.ExplicitTypes).
	SyntaxIn(StableHLO, "dim = $iota_dimension #attrs : #type(result)")

// Iota returns a tensor of the static type t that counts from 0 along a dimension.
func Iota(b *builder.Builder, t *ir.Type, dimension int) *ir.Value {
	return builder.Create(b, &IotaOp{Dimension: dimension}, t).Result
}

func (op *IotaOp) Infer() ([]*ir.Type, error) {
	t := op.Result.Type()
	if t.Len() == ir.Dynamic {
		return nil, fmt.Errorf("result type %v must be static", t)
	}
	return []*ir.Type{t}, checkIota(t, op.Dimension)
}

func checkIota(t *ir.Type, dimension int) error {
	if err := numbers.check("the result", t); err != nil {
		return err
	}
	return checkAxis(dimension, t)
}

func (op *IotaOp) Eval(*ir.Env, []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return evalIota(op.Result.Type(), op.Dimension)
}

func evalIota(t *ir.Type, dimension int) ([]*tensor.Tensor, error) {
	if isQuantized(t) {
		return nil, errQuantized
	}
	return one(kernel.Iota(t.DType(), t.Dims(), dimension))
}
