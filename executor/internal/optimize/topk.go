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
	const longestBlock, shortestBlock, blocksForEach = 256, 16, 4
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
		negative := mhlo.Compare(b, x, mhlo.FullLike(b, x, 0), mhlo.LT)
		return mhlo.Select(b, negative, mhlo.Xor(b, x, mhlo.FullLike(b, x, math.MaxInt32)), x)
	}
	directed := func(x *ir.Value) *ir.Value {
		if op.Largest {
			return x
		}
		return mhlo.Not(b, x)
	}
	n := t.Dim(t.Rank() - 1)
	rows, block := t.Len()/n, longestBlock
	for block > shortestBlock && block*block*blocksForEach*op.K > longestBlock*n {
		block /= 2
	}
	block = min(block, n)
	keys := mhlo.Reshape(b, directed(signed(mhlo.BitcastConvert(b, op.Operand, tensor.I32))), rows, n)
	maxima := mhlo.ReduceMax(b, mhlo.Reshape(b, sliceAlong(b, keys, 1, 0, n/block*block), rows, n/block, block), 2)
	best := builder.Create(b, &bestOp{Keys: keys, Maxima: maxima, Span: block}, op.Indices.Type(), op.Indices.Type())
	return rw.Replace(op, mhlo.BitcastConvert(b, signed(directed(best.Best)), t.DType()), best.Places)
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

func words(elements []byte) []int32 {
	return unsafe.Slice((*int32)(unsafe.Pointer(unsafe.SliceData(elements))), len(elements)/4)
}

func (op *bestOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	best, places := tensor.Zeros(tensor.I32, dimsOf(op.Best)...), tensor.Zeros(tensor.I32, dimsOf(op.Best)...)
	return []*tensor.Tensor{best, places}, op.Run([][]byte{best.Bytes(), places.Bytes(), in[0].Bytes(), in[1].Bytes()})
}

// Run implements [fuse.Serial].
func (op *bestOp) Run(buffers [][]byte) error {
	best, places, keys, maxima := words(buffers[0]), words(buffers[1]), words(buffers[2]), words(buffers[3])
	rows, n := op.Keys.Type().Dim(0), op.Keys.Type().Dim(1)
	k, blocks := len(best)/rows, n/op.Span
	for row := range rows {
		r := ranking{keys: best[row*k:][:k], places: places[row*k:][:k]}
		line, tops, bar := keys[row*n:][:n], maxima[row*blocks:][:blocks], int32(math.MinInt32)
		if blocks >= k { // there are k keys that reach the k-th largest maximum
			r.offer(tops, 0, bar)
			bar, r.size = r.keys[0], 0
		}
		for i, top := range tops {
			if top >= bar {
				r.offer(line[i*op.Span:][:op.Span], i*op.Span, bar)
			}
		}
		r.offer(line[blocks*op.Span:], blocks*op.Span, bar)
		r.sort()
	}
	return nil
}

// ranking is the best keys so far. Once it is full it is a heap, with the worst first.
type ranking struct {
	keys, places []int32
	size         int
}

// offer considers those of keys that reach bar. They lie at first and after, which is
// beyond all that were offered before.
func (r *ranking) offer(keys []int32, first int, bar int32) {
	i := 0
	for ; r.size < len(r.keys) && i < len(keys); i++ {
		if keys[i] < bar {
			continue
		}
		r.keys[r.size], r.places[r.size] = keys[i], int32(first+i)
		if r.size++; r.size == len(r.keys) {
			for parent := r.size/2 - 1; parent >= 0; parent-- {
				r.sink(parent, r.keys[parent], r.places[parent])
			}
		}
	}
	for worst := r.keys[0]; i < len(keys); i++ {
		if keys[i] > worst {
			r.sink(0, keys[i], int32(first+i))
			worst = r.keys[0]
		}
	}
}

// rank orders entries, and is lower for a later one with the same key.
func rank(key, place int32) int64 { return int64(key)<<32 | int64(math.MaxInt32-place) }

// sink puts an entry in place of entry i, or as far below as keeps the heap.
func (r *ranking) sink(i int, key, place int32) {
	keys, places, own := r.keys[:r.size], r.places[:r.size], rank(key, place)
	for child := 2*i + 1; child < len(keys); i, child = child, 2*child+1 {
		if other := child + 1; other < len(keys) && rank(keys[other], places[other]) < rank(keys[child], places[child]) {
			child = other
		}
		if rank(keys[child], places[child]) > own {
			break
		}
		keys[i], places[i] = keys[child], places[child]
	}
	keys[i], places[i] = key, place
}

// sort turns the full heap into a list, best first.
func (r *ranking) sort() {
	for r.size--; r.size > 0; r.size-- {
		key, place := r.keys[r.size], r.places[r.size]
		r.keys[r.size], r.places[r.size] = r.keys[0], r.places[0]
		r.sink(0, key, place)
	}
}
