// Package shape defines the ops of MLIR's shape dialect with which TensorFlow
// spells out broadcasting. When a program runs, a shape is a vector of index
// elements, a size is a scalar of them, and a witness is a bool.
package shape

import (
	"errors"
	"fmt"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// The dialect's types. A tensor<?xindex> may stand for a Shape, and an index for a Size.
var (
	Shape   = defineType("shape.shape")
	Size    = defineType("shape.size")
	Witness = defineType("shape.witness")
)

func defineType(name string) *ir.Type {
	t := ir.Custom(ir.OpaqueType("!" + name))
	ir.DefineType(name, func(*ir.Parser) *ir.Type { return t })
	return t
}

func areShapes(values ...*ir.Value) error {
	for _, v := range values {
		if t := v.Type(); t != Shape && (t.DType() != tensor.Index || t.Rank() != 1) {
			return fmt.Errorf("%v is neither %v nor a vector of index", t, Shape)
		}
	}
	return nil
}

func areSizes(values ...*ir.Value) error {
	for _, v := range values {
		if t := v.Type(); t != Size && t != ir.Scalar(tensor.Index) {
			return fmt.Errorf("%v is neither %v nor index", t, Size)
		}
	}
	return nil
}

// hasRank checks that the shape v can be that of a tensor of the given rank.
func hasRank(v *ir.Value, rank int) error {
	if _, ok := ir.MeetDim(v.Type().Dim(0), rank); !ok {
		return fmt.Errorf("%v cannot hold %d sizes", v.Type(), rank)
	}
	return areShapes(v)
}

func shapeResult(sizes []int) []*tensor.Tensor {
	return []*tensor.Tensor{tensor.FromInts(tensor.Index, sizes, len(sizes))}
}

func sizeResult(size int) []*tensor.Tensor {
	return []*tensor.Tensor{tensor.FromInts(tensor.Index, []int{size})}
}

// ShapeOfOp yields the shape of a tensor.
type ShapeOfOp struct {
	ir.Operation
	Operand *ir.Value
	Result  *ir.Value `ir:"result"`
}

var _ = ir.Define[ShapeOfOp]("shape.shape_of", ir.Pure|ir.ExplicitTypes).
	Syntax("$operand #attrs : #type(operand) -> #type(result)")

func (op *ShapeOfOp) Verify() error { return hasRank(op.Result, op.Operand.Type().Rank()) }

func (*ShapeOfOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return shapeResult(in[0].Shape()), nil
}

// ConstShapeOp yields a shape that is known when compiling.
type ConstShapeOp struct {
	ir.Operation
	Shape  *ir.DenseAttr `ir:"shape"`
	Result *ir.Value     `ir:"result"`
}

var _ = ir.Define[ConstShapeOp]("shape.const_shape", ir.Pure|ir.ExplicitTypes).
	Syntax("#attrs #sizes(shape) : #type(result)", ir.NewDirective("sizes",
		func(p *ir.Parser, op *ConstShapeOp) { op.Shape = ir.Dense(shapeResult(p.Ints())[0]) },
		func(p *ir.Printer, op *ConstShapeOp) { p.Ints(op.Shape.Tensor().Ints()) }))

func (op *ConstShapeOp) Verify() error {
	if op.Shape == nil || !op.Shape.Known() || !ir.Compatible(op.Shape.Type(), ir.Tensor(tensor.Index, ir.Dynamic)) ||
		op.Shape.Type().Len() > tensor.MaxRank {
		return errors.New("the shape must be a short vector of index")
	}
	return hasRank(op.Result, op.Shape.Type().Len())
}

// FitsSyntax implements [ir.SyntaxFitter].
func (op *ConstShapeOp) FitsSyntax() bool { return op.Verify() == nil }

// ConstantValue implements [ir.Constant] for a result that is a static tensor.
func (op *ConstShapeOp) ConstantValue() *ir.DenseAttr {
	if op.Result.Type() != op.Shape.Type() {
		return nil
	}
	return op.Shape
}

func (op *ConstShapeOp) Eval(*ir.Env, []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return []*tensor.Tensor{op.Shape.Tensor()}, nil
}

// BroadcastOp yields the shape that the given ones broadcast to, by NumPy's rule.
type BroadcastOp struct {
	ir.Operation
	Shapes []*ir.Value
	Result *ir.Value `ir:"result"`
}

var _ = ir.Define[BroadcastOp]("shape.broadcast", ir.Pure|ir.ExplicitTypes).
	Syntax("$shapes #attrs : #types(shapes) -> #type(result)")

func (op *BroadcastOp) Verify() error {
	if len(op.Shapes) == 0 {
		return errors.New("there are no shapes")
	}
	return areShapes(append(op.AllOperands(), op.Result)...)
}

func (*BroadcastOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	sizes, err := broadcast(in)
	return shapeResult(sizes), err
}

func broadcast(shapes []*tensor.Tensor) ([]int, error) {
	var long []int
	for _, shape := range shapes {
		short := shape.Ints()
		if len(short) > len(long) {
			short, long = long, short
		}
		tail := long[len(long)-len(short):]
		for i, size := range short {
			if tail[i] == 1 {
				tail[i] = size
			} else if size != 1 && size != tail[i] {
				return nil, fmt.Errorf("shapes %v and %v cannot be broadcast together", long, short)
			}
		}
	}
	return long, nil
}

// NumElementsOp yields the product of a shape's sizes.
type NumElementsOp struct {
	ir.Operation
	Shape  *ir.Value
	Result *ir.Value `ir:"result"`
}

var _ = ir.Define[NumElementsOp]("shape.num_elements", ir.Pure|ir.ExplicitTypes).
	Syntax("$shape #attrs : #type(shape) -> #type(result)")

func (op *NumElementsOp) Verify() error { return errors.Join(areShapes(op.Shape), areSizes(op.Result)) }

func (*NumElementsOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	shape := tensor.Shape(in[0].Ints())
	return sizeResult(shape.Len()), shape.Check()
}

// DivOp divides two sizes, rounding down.
type DivOp struct {
	ir.Operation
	LHS, RHS *ir.Value
	Result   *ir.Value `ir:"result"`
}

var _ = ir.Define[DivOp]("shape.div", ir.Pure|ir.ExplicitTypes).Syntax("$lhs, $rhs #attrs : #types(lhs, rhs) -> #type(result)")

func (op *DivOp) Verify() error { return areSizes(op.LHS, op.RHS, op.Result) }

func (*DivOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	a, b := int(in[0].IntAt(0)), int(in[1].IntAt(0))
	if b == 0 {
		return nil, errors.New("the divisor is 0")
	}
	if a%b != 0 && (a < 0) != (b < 0) {
		return sizeResult(a/b - 1), nil
	}
	return sizeResult(a / b), nil
}

// ToExtentTensorOp yields a shape as a vector.
type ToExtentTensorOp struct {
	ir.Operation
	Shape  *ir.Value
	Result *ir.Value `ir:"result"`
}

var _ = ir.Define[ToExtentTensorOp]("shape.to_extent_tensor", ir.Pure|ir.ExplicitTypes).
	Syntax("$shape #attrs : #type(shape) -> #type(result)")

func (op *ToExtentTensorOp) Verify() error { return areShapes(op.Shape, op.Result) }

func (*ToExtentTensorOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return in, nil
}
