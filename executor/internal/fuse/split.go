package fuse

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// A long reduction is done in blocks, and then over the blocks' results. That gives
// the cores something to share, bounds the time of a call of native code, and keeps
// the rounding error of a sum near that of a pairwise one.

// How many elements one accumulation may take in. A row is spread over the lanes of
// several vectors, while a column has one lane to itself. A product's blocks are
// long too, as each costs a whole result in memory.
const maxRowRun, maxColumnRun, maxProductRun = maxRow, 1 << 10, 1 << 15

// cachedRun is a product's block if its operands are read again from the cache.
const cachedRun = 4096

// Splits returns the patterns that divide long reductions and products into blocks.
func Splits() []rewrite.Pattern {
	return []rewrite.Pattern{
		SplitLongReduction(), rewrite.For("split-long-product", splitLongProduct), rewrite.For("product-of-patches", productOfPatches),
	}
}

// blocking divides some dimensions into blocks. A block has those after the cut one
// whole, and size elements of that.
type blocking struct {
	cut, size int // cut counts among the dimensions that are divided
	rest      int // what is left of the cut dimension, which has no good divisor unless this is 0
}

// blockingOf returns blocks of about half the limit, or false if x is within it.
func blockingOf(x *ir.Value, divided []int, limit int) (blocking, bool) {
	sizes := make(tensor.Shape, len(divided))
	for i, d := range divided {
		sizes[i] = dimsOf(x)[d]
	}
	if sizes.Len() <= limit {
		return blocking{}, false
	}
	room, cut := limit/2, len(sizes)-1
	for ; sizes[cut] <= room; cut-- {
		room /= sizes[cut]
	}
	for size := room; size >= max(room/8, 1); size-- {
		if sizes[cut]%size == 0 {
			return blocking{cut, size, 0}, true
		}
	}
	return blocking{cut, room, sizes[cut] % room}, true
}

// apart returns the part of x that divides evenly, and the rest.
func (k blocking) apart(b *builder.Builder, x *ir.Value, divided []int) (even, rest *ir.Value) {
	rank, d := x.Type().Rank(), divided[k.cut]
	starts, limits := make([]int, rank), slices.Clone(dimsOf(x))
	limits[d] -= k.rest
	starts[d] = limits[d]
	return mhlo.Slice(b, x, make([]int, rank), limits, intlist.Repeat(1, rank)), mhlo.Slice(b, x, starts, dimsOf(x), intlist.Repeat(1, rank))
}

// blocks returns x with the cut dimension in two, and which of its dimensions then
// count the blocks and which lie within one. renumber maps any other dimensions.
func (k blocking) blocks(b *builder.Builder, x *ir.Value, divided []int) (y *ir.Value, across, within []int, renumber func([]int) []int) {
	d, dims := divided[k.cut], dimsOf(x)
	renumber = func(list []int) []int {
		list = slices.Clone(list)
		for i := range list {
			if list[i] > d {
				list[i]++
			}
		}
		return list
	}
	y = mhlo.Reshape(b, x, slices.Replace(slices.Clone(dims), d, d+1, dims[d]/k.size, k.size)...)
	return y, renumber(divided[:k.cut+1]), append([]int{d + 1}, renumber(divided[k.cut+1:])...), renumber
}

func splitLongReduction(op *mhlo.ReduceOp, rw *rewrite.Rewriter) error {
	if !IsNative(op) || len(op.Dimensions) == 0 {
		return rw.Skip("it has no native code")
	}
	b, x, reduced := rw.Builder, op.Inputs[0], slices.Clone(op.Dimensions)
	slices.Sort(reduced)
	limit := maxColumnRun
	if tensor.Shape(dimsOf(x)[reduced[len(reduced)-1]+1:]).Len() == 1 {
		limit = maxRowRun
	}
	k, long := blockingOf(x, reduced, limit)
	if !long {
		return rw.Skip("it is short")
	}
	if k.rest == 0 {
		blocks, across, within, _ := k.blocks(b, x, reduced)
		return rw.Replace(op, ReduceInTurn(b, op, blocks, within, across))
	}
	even, rest := k.apart(b, x, reduced)
	combine, _ := mhlo.Combiner(op.Body)
	return rw.Replace(op, combining(combine)(b, reduceLike(b, op, even, op.Inits[0], reduced), reduceLike(b, op, rest, identityOf(b, op), reduced)))
}

// ReduceInTurn reduces x as a native op would, first over some dimensions and then over some of those that are left.
func ReduceInTurn(b *builder.Builder, op *mhlo.ReduceOp, x *ir.Value, first, then []int) *ir.Value {
	return reduceLike(b, op, reduceLike(b, op, x, identityOf(b, op), first), op.Inits[0], then)
}

func reduceLike(b *builder.Builder, op *mhlo.ReduceOp, x, init *ir.Value, dims []int) *ir.Value {
	return builder.Create(b, &mhlo.ReduceOp{Inputs: []*ir.Value{x}, Inits: []*ir.Value{init}, Dimensions: dims, Body: op.Body.Clone(nil)}).ResultAt(0)
}

func identityOf(b *builder.Builder, op *mhlo.ReduceOp) *ir.Value {
	c, _ := combinerOf(op.Body, op.Inputs[0])
	bits := tensor.Zeros(op.Inputs[0].Type().DType())
	bits.SetBitsAt(0, c.identity)
	return mhlo.Constant(b, bits)
}

// productRun returns the most terms that op may sum at once. Where many rows meet the same
// columns, a few vectors of those should stay in a core's own cache.
func productRun(op *mhlo.DotGeneralOp) int {
	const fewestRows, mostPartialSums = 16, 1 << 24
	terms, batch := lenOf(op.LHS, op.Dimensions.LHSContracting), lenOf(op.LHS, op.Dimensions.LHSBatching)
	if min(op.LHS.Type().Len(), op.RHS.Type().Len())/terms/batch < fewestRows || op.Result.Type().Len()*(2*terms/cachedRun) > mostPartialSums {
		return maxProductRun
	}
	return cachedRun
}

func lenOf(x *ir.Value, dimensions []int) int {
	return tensor.Shape(intlist.Pick(dimsOf(x), dimensions)).Len()
}

func splitLongProduct(op *mhlo.DotGeneralOp, rw *rewrite.Rewriter) error {
	b, numbers := rw.Builder, op.Dimensions
	if !IsNative(op) {
		return rw.Skip("it has no native code")
	}
	k, long := blockingOf(op.LHS, numbers.LHSContracting, productRun(op))
	if !long {
		return rw.Skip("it is short")
	}
	if k.rest > 0 {
		lhs, lhsRest := k.apart(b, op.LHS, numbers.LHSContracting)
		rhs, rhsRest := k.apart(b, op.RHS, numbers.RHSContracting)
		return rw.Replace(op, mhlo.Add(b, mhlo.DotGeneral(b, lhs, rhs, numbers), mhlo.DotGeneral(b, lhsRest, rhsRest, numbers)))
	}
	lhs, lhsAcross, lhsWithin, lhsRenumber := k.blocks(b, op.LHS, numbers.LHSContracting)
	rhs, rhsAcross, rhsWithin, rhsRenumber := k.blocks(b, op.RHS, numbers.RHSContracting)
	products := mhlo.DotGeneral(b, lhs, rhs, mhlo.DotDimensionNumbers{
		LHSBatching: append(lhsAcross, lhsRenumber(numbers.LHSBatching)...), LHSContracting: lhsWithin,
		RHSBatching: append(rhsAcross, rhsRenumber(numbers.RHSBatching)...), RHSContracting: rhsWithin,
	})
	return rw.Replace(op, mhlo.ReduceSum(b, products, intlist.Span(0, len(lhsAcross))...))
}

// productOfPatches makes the gradient of a layer's filters a product, which can then be split.
func productOfPatches(op *mhlo.ConvolutionOp, rw *rewrite.Rewriter) error {
	b, numbers, window := rw.Builder, op.Dimensions, op.Window()
	summed := append([]int{numbers.KernelInputFeature}, numbers.KernelSpatial...)
	if !sumsOverBatch(op) || op.FeatureGroupCount*op.BatchGroupCount > 1 || !IsNative(op) || lenOf(op.RHS, summed) <= cachedRun ||
		slices.ContainsFunc(window, func(w mhlo.WindowDim) bool { return w.Reversed }) {
		return rw.Skip("it is not a long sum over a batch")
	}
	image := stridesOf(op.LHS)
	patches := view{}.with(dimsOf(op.LHS)[numbers.InputFeature], image[numbers.InputFeature])
	for i, w := range window {
		patches = patches.with(w.Size, w.WindowDilation*image[numbers.InputSpatial[i]])
	}
	for i, w := range window {
		patches = patches.with(dimsOf(op.Result)[numbers.OutputSpatial[i]], w.Stride*image[numbers.InputSpatial[i]])
	}
	patches = patches.with(dimsOf(op.LHS)[numbers.InputBatch], image[numbers.InputBatch])
	x := builder.Create(b, &ViewOp{Operand: op.LHS, Dims: patches.dims, Strides: patches.strides}).Result
	product := mhlo.DotGeneral(b, x, op.RHS, mhlo.DotDimensionNumbers{LHSContracting: intlist.Span(0, len(summed)), RHSContracting: summed})
	places := append(slices.Clone(numbers.OutputSpatial), numbers.OutputBatch, numbers.OutputFeature)
	return rw.Replace(op, mhlo.Transpose(b, product, intlist.Inverse(places)...))
}
