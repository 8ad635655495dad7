package mhlo

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// The ops in this file take as integer vectors what their static counterparts
// have as attributes or result types. Where those vectors are constants, Infer
// gives static types.

// vectorLength returns the length, which may be unknown, that integer vectors
// share with each other and with length.
func vectorLength(length int, vectors ...*ir.Value) (int, error) {
	for _, v := range vectors {
		t := v.Type()
		shared, ok := ir.MeetDim(length, t.Dim(0))
		if !ok || !hasRank(t, 1) || !t.DType().IsInteger() || shared > tensor.MaxRank {
			return 0, fmt.Errorf("%v must be a vector with an integer for each dimension", t)
		}
		length = shared
	}
	return length, nil
}

// constantInts returns the elements of each vector, or false unless all are constants.
func constantInts(vectors ...*ir.Value) ([][]int, bool) {
	lists := make([][]int, len(vectors))
	for i, v := range vectors {
		t, ok := ir.ConstantOf(v)
		if !ok {
			return nil, false
		}
		lists[i] = t.Ints()
	}
	return lists, true
}

// withRank returns the type with t's elements of which at most the rank is known.
func withRank(t *ir.Type, rank int) *ir.Type {
	if rank == ir.Dynamic {
		return ir.UnrankedOf(t.Elem())
	}
	return t.WithDims(unknownDims(rank)...)
}

// shapedBy returns the type with t's elements and what the vector shape and the
// op's result, if it has one yet, say of its dimensions.
func shapedBy(t *ir.Type, shape, result *ir.Value) (*ir.Type, error) {
	rank, err := vectorLength(ir.Dynamic, shape)
	if err != nil {
		return nil, err
	}
	t = withRank(t, rank)
	if dims, ok := ir.ConstantOf(shape); ok {
		if t, err = withShape(t, dims); err != nil {
			return nil, err
		}
	}
	refined, ok := ir.MeetShape(t, result.Type())
	if !ok {
		return nil, fmt.Errorf("the result has type %v, but the shape operand makes it %v", result.Type(), t)
	}
	return refined, nil
}

// withShape returns t with the dimensions in the vector shape, which must be
// within t's own sizes and bounds.
func withShape(t *ir.Type, shape *tensor.Tensor) (*ir.Type, error) {
	dims := shape.Ints()
	if err := tensor.Shape(dims).Check(); err != nil {
		return nil, err
	}
	static := t.WithDims(dims...)
	if !ir.Compatible(static, t) || !withinBounds(dims, t) {
		return nil, fmt.Errorf("shape %v does not fit %v", dims, t)
	}
	return static, nil
}

// newShape is [withShape] for a tensor that is about to be made.
func newShape(env *ir.Env, t *ir.Type, shape *tensor.Tensor) (*ir.Type, error) {
	t, err := withShape(t, shape)
	if err != nil {
		return nil, err
	}
	return t, env.ReserveFor(t)
}

// DynamicReshapeOp is [ReshapeOp] to the shape in OutputShape.
type DynamicReshapeOp struct {
	ir.Operation
	Operand, OutputShape *ir.Value
	Result               *ir.Value `ir:"result"`
}

var _ = ir.Define[DynamicReshapeOp]("mhlo.dynamic_reshape", ir.Pure).Syntax(signatureSyntax)

// DynamicReshape returns x's elements with the dimensions in the vector shape.
func DynamicReshape(b *builder.Builder, x, shape *ir.Value) *ir.Value {
	return builder.Create(b, &DynamicReshapeOp{Operand: x, OutputShape: shape}).Result
}

func (op *DynamicReshapeOp) Infer() ([]*ir.Type, error) {
	t, err := shapedBy(op.Operand.Type(), op.OutputShape, op.Result)
	if err != nil {
		return nil, err
	}
	if op.Result != nil {
		t = t.WithElem(op.Result.Type().Elem())
	}
	return oneOrError(reshapeType(op.Operand.Type(), t))
}

func (op *DynamicReshapeOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	t, err := withShape(op.Result.Type(), in[1])
	if err != nil {
		return nil, err
	}
	return oneOrError(in[0].Reshape(t.Dims()...))
}

// DynamicBroadcastInDimOp is [BroadcastInDimOp] to the shape in OutputDimensions.
// The last two lists may say which operand dimensions are sure to be repeated,
// and which are sure not to be.
type DynamicBroadcastInDimOp struct {
	ir.Operation
	Operand, OutputDimensions *ir.Value
	Dimensions                []int     `ir:"broadcast_dimensions"`
	KnownExpanding            []int     `ir:"known_expanding_dimensions,optional"`
	KnownNonexpanding         []int     `ir:"known_nonexpanding_dimensions,optional"`
	Result                    *ir.Value `ir:"result"`
}

var _ = ir.Define[DynamicBroadcastInDimOp]("mhlo.dynamic_broadcast_in_dim", ir.Pure).
	SyntaxIn(StableHLO, "$operands, dims = $broadcast_dimensions #attrs : #signature")

// DynamicBroadcastInDim returns x repeated to the dimensions in the vector shape,
// with its dimension i in place dimensions[i].
func DynamicBroadcastInDim(b *builder.Builder, x, shape *ir.Value, dimensions ...int) *ir.Value {
	return builder.Create(b, &DynamicBroadcastInDimOp{Operand: x, OutputDimensions: shape, Dimensions: dimensions}).Result
}

func (op *DynamicBroadcastInDimOp) Infer() ([]*ir.Type, error) {
	t, err := shapedBy(op.Operand.Type(), op.OutputDimensions, op.Result)
	if err != nil {
		return nil, err
	}
	if !areAxes(append(slices.Clip(op.KnownExpanding), op.KnownNonexpanding...), len(op.Dimensions)) {
		return nil, fmt.Errorf("expanding dimensions %v and nonexpanding dimensions %v must be distinct dimensions of %v",
			op.KnownExpanding, op.KnownNonexpanding, op.Operand.Type())
	}
	return oneOrError(broadcastType(op.Operand.Type(), t, op.Dimensions))
}

func (op *DynamicBroadcastInDimOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	t, err := newShape(env, op.Result.Type(), in[1])
	if err == nil {
		_, err = broadcastType(ir.TypeOf(in[0]), t, op.Dimensions)
	}
	if err != nil {
		return nil, err
	}
	return one(kernel.Broadcast(in[0], t.Dims(), op.Dimensions))
}

// DynamicIotaOp is [IotaOp] with the shape in OutputShape.
type DynamicIotaOp struct {
	ir.Operation
	OutputShape *ir.Value
	Dimension   int       `ir:"iota_dimension"`
	Result      *ir.Value `ir:"result"`
}

var _ = ir.Define[DynamicIotaOp]("mhlo.dynamic_iota", ir.Pure|ir.ExplicitTypes).
	SyntaxIn(StableHLO, "$operands, dim = $iota_dimension #attrs : #signature")

// DynamicIota returns a tensor with the dimensions in the vector shape that
// counts from 0 along one of them.
func DynamicIota(b *builder.Builder, dtype tensor.DType, shape *ir.Value, dimension int) *ir.Value {
	t, err := shapedBy(ir.Unranked(dtype), shape, nil)
	if err != nil {
		t = ir.Unranked(dtype) // Create reports the fault
	}
	return builder.Create(b, &DynamicIotaOp{OutputShape: shape, Dimension: dimension}, t).Result
}

func (op *DynamicIotaOp) Infer() ([]*ir.Type, error) {
	t, err := shapedBy(op.Result.Type(), op.OutputShape, op.Result)
	if err != nil {
		return nil, err
	}
	return []*ir.Type{t}, checkIota(t, op.Dimension)
}

func (op *DynamicIotaOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	t, err := newShape(env, op.Result.Type(), in[0])
	if err != nil {
		return nil, err
	}
	return evalIota(t, op.Dimension)
}

// RealDynamicSliceOp is [SliceOp] with its ranges in vectors.
type RealDynamicSliceOp struct {
	ir.Operation
	Operand, Starts, Limits, Strides *ir.Value
	Result                           *ir.Value `ir:"result"`
}

var _ = ir.Define[RealDynamicSliceOp]("mhlo.real_dynamic_slice", ir.Pure).Syntax(signatureSyntax)

// RealDynamicSlice returns x[starts:limits:strides], for three integer vectors.
func RealDynamicSlice(b *builder.Builder, x, starts, limits, strides *ir.Value) *ir.Value {
	return builder.Create(b, &RealDynamicSliceOp{Operand: x, Starts: starts, Limits: limits, Strides: strides}).Result
}

func (op *RealDynamicSliceOp) Infer() ([]*ir.Type, error) {
	return inferFromVectors(sliceType, op.Operand.Type(), op.Starts, op.Limits, op.Strides)
}

// inferFromVectors is for an op that keeps its operand's rank, and whose static
// counterpart has three lists.
func inferFromVectors(static func(t *ir.Type, a, b, c []int) (*ir.Type, error), t *ir.Type, vectors ...*ir.Value) ([]*ir.Type, error) {
	if err := checkMovable(t); err != nil {
		return nil, err
	}
	rank, err := vectorLength(t.Rank(), vectors...)
	if err != nil {
		return nil, err
	}
	if lists, ok := constantInts(vectors...); ok {
		return oneOrError(static(t, lists[0], lists[1], lists[2]))
	}
	return one(withRank(t, rank))
}

func (op *RealDynamicSliceOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return evalSlice(in[0], in[1].Ints(), in[2].Ints(), in[3].Ints())
}

// DynamicPadOp is [PadOp] with its amounts in vectors.
type DynamicPadOp struct {
	ir.Operation
	Operand, PaddingValue, Low, High, Interior *ir.Value
	Result                                     *ir.Value `ir:"result"`
}

var _ = ir.Define[DynamicPadOp]("mhlo.dynamic_pad", ir.Pure).Syntax(signatureSyntax)

// DynamicPad returns x padded with the scalar value, by three integer vectors.
func DynamicPad(b *builder.Builder, x, value, low, high, interior *ir.Value) *ir.Value {
	return builder.Create(b, &DynamicPadOp{Operand: x, PaddingValue: value, Low: low, High: high, Interior: interior}).Result
}

func (op *DynamicPadOp) Infer() ([]*ir.Type, error) {
	if err := checkPaddingValue(op.Operand.Type(), op.PaddingValue.Type()); err != nil {
		return nil, err
	}
	types, err := inferFromVectors(padType, op.Operand.Type(), op.Low, op.High, op.Interior)
	if err != nil {
		return nil, err
	}
	if interior, ok := ir.ConstantOf(op.Interior); ok {
		err = checkInterior(interior.Ints())
	}
	return types, err
}

func (op *DynamicPadOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return evalPad(env, in[0], in[1], in[2].Ints(), in[3].Ints(), in[4].Ints())
}

// DynamicGatherOp is [GatherOp] with its slice sizes in a vector.
type DynamicGatherOp struct {
	ir.Operation
	Operand, StartIndices, SliceSizes *ir.Value
	Dimensions                        GatherDimensionNumbers `ir:"dimension_numbers"`
	IndicesAreSorted                  bool                   `ir:"indices_are_sorted,optional"`
	Result                            *ir.Value              `ir:"result"`
}

var _ = ir.Define[DynamicGatherOp]("mhlo.dynamic_gather", ir.Pure)

// DynamicGather returns the slices of x at the given indices, of the sizes in a vector.
func DynamicGather(b *builder.Builder, x, indices *ir.Value, dimensions GatherDimensionNumbers, sliceSizes *ir.Value) *ir.Value {
	return builder.Create(b, &DynamicGatherOp{Operand: x, StartIndices: indices, SliceSizes: sliceSizes, Dimensions: dimensions}).Result
}

func (op *DynamicGatherOp) Infer() ([]*ir.Type, error) {
	rank, err := vectorLength(op.Dimensions.indexing().operandRank(), op.SliceSizes)
	if err != nil {
		return nil, err
	}
	operand, indices := op.Operand.Type(), op.StartIndices.Type()
	if sizes, ok := ir.ConstantOf(op.SliceSizes); ok {
		return oneOrError(op.Dimensions.sizedType(operand, indices, sizes.Ints()))
	}
	return oneOrError(op.Dimensions.resultType(operand, indices, unknownDims(rank)))
}

func (op *DynamicGatherOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.Dimensions.eval(env, in[0], in[1], in[2].Ints())
}
