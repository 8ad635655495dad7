package fuse

import (
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/nest"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// canLookUp reports whether op has native code, given indices of i32.
func canLookUp(op *mhlo.GatherOp) bool {
	t := op.Operand.Type()
	return hasNativeType(op.Operand) && hasNativeType(op.Result) && t.Len() <= loop.MaxIndexed &&
		op.StartIndices.Type().Len() > 0 && len(op.Dimensions.StartIndexMap) > 0 && !slices.Contains(op.SliceSizes, 0)
}

// narrowIndices gives a gather indices of i32. They are clamped first, as the gather would.
func narrowIndices(op *mhlo.GatherOp, rw *rewrite.Rewriter) error {
	b, indices := rw.Builder, op.StartIndices
	dtype := indices.Type().DType()
	if dtype == tensor.I32 || !canLookUp(op) {
		return rw.Skip("the indices are of i32, or it has no native code")
	}
	if dtype.Bits() >= 32 {
		indices = mhlo.Clamp(b, mhlo.FullLike(b, indices, 0), indices, mhlo.FullLike(b, indices, math.MaxInt32))
	}
	indices = mhlo.Convert(b, indices, tensor.I32)
	return rw.Modify(op, func() { op.StartIndices = indices })
}

// SpannedDims returns the dimensions of a gather's operand that its offset dimensions run along.
func SpannedDims(op *mhlo.GatherOp) []int {
	return intlist.Others(op.Operand.Type().Rank(), append(slices.Clip(op.Dimensions.CollapsedSliceDims), op.Dimensions.OperandBatchingDims...))
}

// gatherViews returns where an element of a gather's result is in the operand if all
// its indices are zero, and where the first of those is. The others follow step apart.
func gatherViews(op *mhlo.GatherOp) (operand, indices view, step int) {
	numbers, strides := op.Dimensions, stridesOf(op.Operand)
	spanned := SpannedDims(op)
	batch, indexStrides := intlist.Span(0, op.StartIndices.Type().Rank()), stridesOf(op.StartIndices)
	if d := numbers.IndexVectorDim; d < len(batch) {
		batch, step = slices.Delete(batch, d, d+1), indexStrides[d]
	}
	for d, size := range dimsOf(op.Result) {
		if i := slices.Index(numbers.OffsetDims, d); i >= 0 {
			operand, indices = operand.with(size, strides[spanned[i]]), indices.with(size, 0)
			continue
		}
		stride := 0
		if i := slices.Index(numbers.StartIndicesBatchingDims, batch[0]); i >= 0 {
			stride = strides[numbers.OperandBatchingDims[i]]
		}
		operand, indices, batch = operand.with(size, stride), indices.with(size, indexStrides[batch[0]]), batch[1:]
	}
	return operand, indices, step
}

func (w *walker) gather(op *mhlo.GatherOp, index loop.Affine) *nest.Expr {
	operand, indices, step := gatherViews(op)
	e := nest.Expr{Kind: nest.Gather, Buffer: w.input(op.Operand), Index: w.follow(operand, index, op.Result)}
	first := w.follow(indices, index, op.Result)
	for i, d := range op.Dimensions.StartIndexMap {
		start := w.at(op.StartIndices, first.Plus(i*step))
		if w.kernel.Long {
			start = w.apply(conversion(tensor.I32, tensor.I64), start)
		}
		e.Args = append(e.Args, start)
		e.Lookups = append(e.Lookups, loop.Lookup{Last: dimsOf(op.Operand)[d] - op.SliceSizes[d], Stride: stridesOf(op.Operand)[d]})
	}
	return w.loaded(op.Operand, w.kernel.Add(e))
}
