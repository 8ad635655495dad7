package mhlo

import (
	"cmp"
	"fmt"
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// GetDimensionSizeOp gives the size of one dimension of the operand, as an i32 scalar.
type GetDimensionSizeOp struct {
	ir.Operation
	Operand   *ir.Value
	Dimension int       `ir:"dimension"`
	Result    *ir.Value `ir:"result"`
}

var _ = ir.Define[GetDimensionSizeOp]("mhlo.get_dimension_size", ir.Pure).
	SyntaxIn(StableHLO, "$operand, dim = $dimension #attrs : #signature")

// GetDimensionSize returns the size of a dimension of x, as an i32 scalar.
func GetDimensionSize(b *builder.Builder, x *ir.Value, dimension int) *ir.Value {
	return builder.Create(b, &GetDimensionSizeOp{Operand: x, Dimension: dimension}).Result
}

func (op *GetDimensionSizeOp) Infer() ([]*ir.Type, error) {
	return []*ir.Type{ir.Tensor(tensor.I32)}, checkAxis(op.Dimension, op.Operand.Type())
}

func (op *GetDimensionSizeOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	size := in[0].Shape()[op.Dimension]
	if size > math.MaxInt32 {
		return nil, fmt.Errorf("size %d does not fit an i32", size)
	}
	return one(tensor.Scalar(int32(size)))
}

// SetDimensionSizeOp gives one dimension of the operand the size in the i32 scalar
// Size, at most its static size or bound. Elements beyond the operand's are zero.
type SetDimensionSizeOp struct {
	ir.Operation
	Operand, Size *ir.Value
	Dimension     int       `ir:"dimension"`
	Result        *ir.Value `ir:"result"`
}

var _ = ir.Define[SetDimensionSizeOp]("mhlo.set_dimension_size", ir.Pure).
	SyntaxIn(StableHLO, "$operands, dim = $dimension #attrs : #signature")

// SetDimensionSize returns x cut to a size along one dimension.
func SetDimensionSize(b *builder.Builder, x, size *ir.Value, dimension int) *ir.Value {
	return builder.Create(b, &SetDimensionSizeOp{Operand: x, Size: size, Dimension: dimension}).Result
}

func (op *SetDimensionSizeOp) Infer() ([]*ir.Type, error) {
	t := op.Operand.Type()
	if err := cmp.Or(checkMovable(t), checkAxis(op.Dimension, t)); err != nil {
		return nil, err
	}
	if want := ir.Tensor(tensor.I32); !ir.Compatible(op.Size.Type(), want) {
		return nil, fmt.Errorf("the size has type %v, want %v", op.Size.Type(), want)
	}
	return one(withDim(t, op.Dimension, ir.Dynamic))
}

func (op *SetDimensionSizeOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	x, size := in[0], int(in[1].IntAt(0))
	if size < 0 || exceeds(size, op.Result.Type(), op.Dimension) {
		return nil, fmt.Errorf("size %d does not fit dimension %d of %v", size, op.Dimension, op.Result.Type())
	}
	none, growth := make([]int, x.Rank()), make([]int, x.Rank())
	growth[op.Dimension] = size - x.Shape()[op.Dimension]
	return evalPad(env, x, tensor.Zeros(x.DType()), none, growth, none)
}

// ShapeOf returns the dimensions of x, whose rank must be known, as an i32 vector.
// It is a constant if they are static.
func ShapeOf(b *builder.Builder, x *ir.Value) *ir.Value {
	t := x.Type()
	if !t.Ranked() || slices.ContainsFunc(t.Dims(), func(size int) bool { return size > math.MaxInt32 }) {
		b.Errorf("the shape of %v cannot be taken: it needs a known rank, and sizes that fit an i32", t)
		return nil
	}
	return ShapeFrom(b, SizesOf(x)...)
}

// BroadcastLike returns v repeated to the shape of like, with its dimension i in
// place dimensions[i]. That shape may be dynamic; its rank must be known.
func BroadcastLike(b *builder.Builder, v, like *ir.Value, dimensions ...int) *ir.Value {
	t := like.Type().WithElem(broadcastElem(v.Type(), like.Type().Dims(), dimensions))
	switch {
	case !t.Static():
		op := &DynamicBroadcastInDimOp{Operand: v, OutputDimensions: ShapeOf(b, like), Dimensions: dimensions}
		return builder.Create(b, op, t).Result
	case t == v.Type() && slices.Equal(dimensions, intlist.Span(0, t.Rank())):
		return v
	}
	return BroadcastInDim(b, v, t.Dims(), dimensions...)
}

// FullLike returns a tensor of like's type whose every element is value. The
// shape may be dynamic; its rank must be known.
func FullLike(b *builder.Builder, like *ir.Value, value float64) *ir.Value {
	t := like.Type()
	if t.Static() {
		return Full(b, t, value)
	}
	return BroadcastLike(b, Full(b, t.WithDims(), value), like)
}
