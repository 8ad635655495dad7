package mhlo

import (
	"cmp"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// GatherOp stacks the slices of the operand, of SliceSizes, that begin at each
// vector of StartIndices. A start is moved as little as brings its slice into range.
type GatherOp struct {
	ir.Operation
	Operand, StartIndices *ir.Value
	Dimensions            GatherDimensionNumbers `ir:"dimension_numbers"`
	SliceSizes            []int                  `ir:"slice_sizes"`
	IndicesAreSorted      bool                   `ir:"indices_are_sorted,optional"`
	Result                *ir.Value              `ir:"result"`
}

var _ = ir.Define[GatherOp]("mhlo.gather", ir.Pure)

// Gather returns the slices of x at the given indices.
func Gather(b *builder.Builder, x, indices *ir.Value, dimensions GatherDimensionNumbers, sliceSizes []int) *ir.Value {
	return builder.Create(b, &GatherOp{Operand: x, StartIndices: indices, Dimensions: dimensions, SliceSizes: sliceSizes}).Result
}

func (op *GatherOp) Infer() ([]*ir.Type, error) {
	return oneOrError(op.Dimensions.sizedType(op.Operand.Type(), op.StartIndices.Type(), op.SliceSizes))
}

func (op *GatherOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.Dimensions.eval(env, in[0], in[1], op.SliceSizes)
}

func (g GatherDimensionNumbers) indexing() indexing {
	return indexing{
		window: g.OffsetDims, collapsed: g.CollapsedSliceDims, indexed: g.StartIndexMap,
		operandBatching: g.OperandBatchingDims, indicesBatching: g.StartIndicesBatchingDims, vectorDim: g.IndexVectorDim,
	}
}

// sizedType checks a gather whose slice sizes are all given.
func (g GatherDimensionNumbers) sizedType(operand, indices *ir.Type, sizes []int) (*ir.Type, error) {
	if len(sizes) > 0 && slices.Min(sizes) < 0 {
		return nil, fmt.Errorf("slice sizes %v must not be negative", sizes)
	}
	return g.resultType(operand, indices, sizes)
}

// resultType checks a gather whose slice sizes may be unknown.
func (g GatherDimensionNumbers) resultType(operand, indices *ir.Type, sizes []int) (*ir.Type, error) {
	x := g.indexing()
	if err := x.check(operand, indices); err != nil {
		return nil, err
	}
	if len(sizes) != x.operandRank() {
		return nil, fmt.Errorf("slice sizes %v must have an entry for each of the operand's %d dimensions", sizes, x.operandRank())
	}
	var window []int
	spanned := x.spanned()
	for d, size := range sizes {
		switch {
		case exceeds(size, operand, d):
			return nil, fmt.Errorf("slice size %d does not fit dimension %d of %v", size, d, operand)
		case slices.Contains(spanned, d):
			window = append(window, size)
		case size > 1:
			return nil, fmt.Errorf("slice size %d must be at most 1, as dimension %d is collapsed or batching", size, d)
		}
	}
	return x.stackType(operand, indices, window), nil
}

func (g GatherDimensionNumbers) eval(env *ir.Env, x, indices *tensor.Tensor, sizes []int) ([]*tensor.Tensor, error) {
	t, err := g.sizedType(ir.TypeOf(x), ir.TypeOf(indices), sizes)
	if err == nil {
		err = cmp.Or(tensor.Shape(t.Dims()).Check(), env.ReserveFor(t))
	}
	if err != nil {
		return nil, err
	}
	return one(kernel.Gather(kernel.ThreadsOf(env), x, indices, g.indexing().kernel(), t.Dims()))
}

// TorchIndexSelectOp takes the entries at Index along dimension Dim of the
// operand, in whose place the result has Index's dimensions. The first BatchDims
// dimensions of both run in step. StableHLO deprecates it for [GatherOp].
type TorchIndexSelectOp struct {
	ir.Operation
	Operand, Index *ir.Value
	Dim            int       `ir:"dim"`
	BatchDims      int       `ir:"batch_dims"`
	Result         *ir.Value `ir:"result"`
}

var _ = ir.Define[TorchIndexSelectOp]("mhlo.torch_index_select", ir.Pure)

// TorchIndexSelect returns x's entries at index along a dimension.
func TorchIndexSelect(b *builder.Builder, x, index *ir.Value, dim, batchDims int) *ir.Value {
	return builder.Create(b, &TorchIndexSelectOp{Operand: x, Index: index, Dim: dim, BatchDims: batchDims}).Result
}

// asGather returns the parameters of the gather that does the same to operands
// of known rank. Negative dimensions count from the end.
func (op *TorchIndexSelectOp) asGather(operand []int, indexRank int) (GatherDimensionNumbers, []int, error) {
	dim, batch := op.Dim, op.BatchDims
	if dim < 0 {
		dim += len(operand)
	}
	if batch < 0 {
		batch += indexRank
	}
	if batch < 0 || batch > min(dim, indexRank) || dim >= len(operand) {
		return GatherDimensionNumbers{}, nil, fmt.Errorf("dimension %d after %d batch dimensions does not fit an operand of rank %d and an index of rank %d",
			op.Dim, op.BatchDims, len(operand), indexRank)
	}
	sizes, after := slices.Clone(operand), dim+indexRank-batch
	for _, d := range append(intlist.Span(0, batch), dim) {
		sizes[d] = min(sizes[d], 1)
	}
	return GatherDimensionNumbers{
		OffsetDims:         append(intlist.Span(batch, dim), intlist.Span(after, after+len(operand)-dim-1)...),
		CollapsedSliceDims: []int{dim}, StartIndexMap: []int{dim}, IndexVectorDim: indexRank,
		OperandBatchingDims: intlist.Span(0, batch), StartIndicesBatchingDims: intlist.Span(0, batch),
	}, sizes, nil
}

func (op *TorchIndexSelectOp) Infer() ([]*ir.Type, error) {
	t, index := op.Operand.Type(), op.Index.Type()
	if t.IsTensor() && (!t.Ranked() || !index.Ranked()) {
		return []*ir.Type{ir.UnrankedOf(t.Elem())}, integers.check("the index", index)
	}
	g, sizes, err := op.asGather(t.Dims(), index.Rank())
	if err != nil {
		return nil, err
	}
	return oneOrError(g.resultType(t, index, sizes))
}

func (op *TorchIndexSelectOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	g, sizes, err := op.asGather(in[0].Shape(), in[1].Rank())
	if err != nil {
		return nil, err
	}
	return g.eval(env, in[0], in[1], sizes)
}
