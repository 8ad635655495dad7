package optimize

import (
	"math"
	"unsafe"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// topKByBlocks has kernels turn the elements into integer keys, as the epilogue of whatever
// makes them, and find the largest key of each block. Only the best blocks are then searched.
func topKByBlocks(op *mhlo.TopKOp, rw *rewrite.Rewriter) error {
	b, t := rw.Builder, op.Operand.Type()
	if !fuse.HasNativeOperands(op) || t.DType() != tensor.F32 && t.DType() != tensor.I32 || op.K == 0 {
		return rw.Skip("it has no native code")
	}
	if isBatchOfSorts(op) {
		return rw.Skip("Eval sorts by radix, and shares the rows among threads")
	}
	// These turn the bits of elements into keys, and each is its own inverse.
	signed := func(x *ir.Value) *ir.Value {
		if t.DType() == tensor.I32 {
			return x
		}
		return ordered(b, x)
	}
	directed := func(x *ir.Value) *ir.Value {
		if op.Largest {
			return x
		}
		return mhlo.Not(b, x)
	}
	keys, maxima, span := withBlockMaxima(b, directed(signed(mhlo.BitcastConvert(b, op.Operand, tensor.I32))), op.K)
	best := builder.Create(b, &bestOp{Keys: keys, Maxima: maxima, Span: span}, op.Indices.Type(), op.Indices.Type())
	return rw.Replace(op, mhlo.BitcastConvert(b, signed(directed(best.Best)), t.DType()), best.Places)
}

// ordered turns the bits of floats into integers in the same order, and back.
func ordered(b *builder.Builder, x *ir.Value) *ir.Value {
	negative := mhlo.Compare(b, x, mhlo.FullLike(b, x, 0), mhlo.LT)
	return mhlo.Select(b, negative, mhlo.Xor(b, x, mhlo.FullLike(b, x, math.MaxInt32)), x)
}

// withBlockMaxima returns keys as rows, and the largest of each whole block of a span that suits a search for k.
func withBlockMaxima(b *builder.Builder, keys *ir.Value, k int) (lines, maxima *ir.Value, span int) {
	const longestBlock, shortestBlock, blocksForEach = 256, 16, 4
	n := dimsOf(keys)[keys.Type().Rank()-1]
	rows, span := keys.Type().Len()/n, longestBlock
	for span > shortestBlock && span*span*blocksForEach*k > longestBlock*n {
		span /= 2
	}
	span, lines = min(span, n), mhlo.Reshape(b, keys, rows, n)
	return lines, mhlo.ReduceMax(b, mhlo.Reshape(b, sliceAlong(b, lines, 1, 0, n/span*span), rows, n/span, span), 2), span
}

// isBatchOfSorts reports whether op keeps most of each of many rows, so that no block can be left out.
func isBatchOfSorts(op *mhlo.TopKOp) bool {
	const leastKept, leastRows = 32, 8
	t := op.Operand.Type()
	n := t.Dim(t.Rank() - 1)
	return op.K >= leastKept && 2*op.K > n && t.Len()/n >= leastRows
}

// bestOp finds the largest i32 keys in each row, best first, and their places. Ties keep
// their order. Maxima has the largest of each whole block of a row.
type bestOp struct {
	ir.Operation
	Keys, Maxima *ir.Value
	Span         int       `ir:"span"` // of a block
	Best, Places *ir.Value `ir:"result"`
}

var _ = ir.Define[bestOp]("executor.topk", ir.Pure|ir.ExplicitTypes)

func words[T int32 | float32](elements []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(elements))), len(elements)/4)
}

func (op *bestOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	best, places := tensor.Zeros(tensor.I32, dimsOf(op.Best)...), tensor.Zeros(tensor.I32, dimsOf(op.Best)...)
	return []*tensor.Tensor{best, places}, op.Run([][]byte{best.Bytes(), places.Bytes(), in[0].Bytes(), in[1].Bytes()})
}

// MostCycles implements [fuse.Serial].
func (op *bestOp) MostCycles() float64 { return rankingCycles(op.Keys.Type(), op.Best.Type(), op.Span) }

// Run implements [fuse.Serial].
func (op *bestOp) Run(buffers [][]byte) error {
	best, places, keys, maxima := words[int32](buffers[0]), words[int32](buffers[1]), words[int32](buffers[2]), words[int32](buffers[3])
	rows, n := op.Keys.Type().Dim(0), op.Keys.Type().Dim(1)
	k, blocks := len(best)/rows, n/op.Span
	for row := range rows {
		r := ranking{keys: best[row*k:][:k], places: places[row*k:][:k]}
		r.fill(blocked{keys[row*n:][:n], maxima[row*blocks:][:blocks], op.Span})
		r.sort()
	}
	return nil
}
