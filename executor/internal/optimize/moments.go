package optimize

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// momentsInOnePass reads a large x once for both Σx and Σ(x - m)² over its leading
// dimensions, although m is usually the mean and so not known until the end.
//
// Each block of n rows sums d and d², with d = x - k and k the mean of its first s rows. Then
// Σ(x - m)² = Σd² - (Σd)²/n + n·(k + Σd/n - m)². As k comes from the block's own values,
// the difference loses no more than log₂(n/s) bits, whatever the mean.
func momentsInOnePass(op *mhlo.ReduceOp, rw *rewrite.Rewriter) error {
	const fewestElements, fewestColumns, longestBlock, shortestBlock, sample = 1 << 18, 8, 256, 32, 8
	x, m, ok := deviationsOf(op)
	if !ok || x.Type().Len() < fewestElements || m.Type().Len() < fewestColumns {
		return rw.Skip("it is not a large sum of squared deviations")
	}
	var sum *mhlo.ReduceOp
	for use := range x.Uses() {
		if other, ok := use.User().(*mhlo.ReduceOp); ok && isSumOfRows(other) && other.Block() == op.Block() &&
			len(other.Dimensions) == len(op.Dimensions) && ir.IsBefore(other, op) {
			sum = other
		}
	}
	columns := m.Type().Len()
	rows, n := x.Type().Len()/columns, longestBlock
	for rows%n != 0 {
		n--
	}
	if sum == nil || n < shortestBlock {
		return rw.Skip("the values themselves are not summed, or their rows make no blocks")
	}

	b, blocks := rw.Builder, rows/n
	b.SetBefore(sum)
	x = mhlo.Reshape(b, x, blocks, n, columns)
	k := mhlo.ReduceSum(b, sliceAlong(b, x, 1, 0, sample), 1)
	k = mhlo.Multiply(b, k, mhlo.FullLike(b, k, 1./sample))
	k = mhlo.Select(b, mhlo.IsFinite(b, k), k, mhlo.FullLike(b, k, 0))
	both := []int{blocks, 2, n, columns} // one reduction makes both sums, from the same loads
	d := mhlo.Subtract(b, mhlo.BroadcastInDim(b, x, both, 0, 2, 3), mhlo.BroadcastInDim(b, k, both, 0, 3))
	power := mhlo.Iota(b, ir.Tensor(tensor.I32, both...), 1)
	factor := mhlo.Select(b, mhlo.Compare(b, power, mhlo.FullLike(b, power, 0), mhlo.EQ), mhlo.FullLike(b, d, 1), d)
	sums := mhlo.ReduceSum(b, mhlo.Multiply(b, factor, d), 2)
	first, second := mhlo.Reshape(b, sliceAlong(b, sums, 1, 0, 1), blocks, columns), mhlo.Reshape(b, sliceAlong(b, sums, 1, 1, 1), blocks, columns)
	count := mhlo.FullLike(b, k, float64(n))
	total := func(v *ir.Value) *ir.Value { return mhlo.Reshape(b, mhlo.ReduceSum(b, v, 0), dimsOf(op.Results[0])...) }
	plain := total(mhlo.Add(b, mhlo.Multiply(b, k, count), first))

	b.SetBefore(op)
	shift := mhlo.Divide(b, first, count)
	within := mhlo.Maximum(b, mhlo.Subtract(b, second, mhlo.Multiply(b, first, shift)), mhlo.FullLike(b, k, 0))
	overflows := mhlo.Not(b, mhlo.IsFinite(b, second))
	between := mhlo.Add(b, mhlo.Subtract(b, k, mhlo.BroadcastLike(b, mhlo.Reshape(b, m, columns), k, 1)), shift)
	squares := total(mhlo.Add(b, mhlo.Select(b, overflows, second, within), mhlo.Multiply(b, count, mhlo.Multiply(b, between, between))))
	if err := rw.Replace(sum, plain); err != nil {
		return err
	}
	return rw.Replace(op, squares)
}

// isSumOfRows reports whether op sums f32 over its leading dimensions, from zero.
func isSumOfRows(op *mhlo.ReduceOp) bool {
	combiner, ok := mhlo.Combiner(op.Body)
	if _, adds := combiner.(*mhlo.AddOp); !ok || !adds || !isSingles(op) {
		return false
	}
	init, ok := ir.ConstantOf(op.Inits[0])
	return ok && init.FloatAt(0) == 0 && len(op.Dimensions) > 0 && slices.Max(op.Dimensions) == len(op.Dimensions)-1
}

// deviationsOf returns x and m if op sums the rows of (x - m)², and m is one such row.
func deviationsOf(op *mhlo.ReduceOp) (x, m *ir.Value, ok bool) {
	square, ok := op.Inputs[0].Def().(*mhlo.MultiplyOp)
	if !ok || square.LHS != square.RHS || !isSumOfRows(op) {
		return nil, nil, false
	}
	deviation, ok := square.LHS.Def().(*mhlo.SubtractOp)
	if !ok {
		return nil, nil, false
	}
	spread, ok := deviation.RHS.Def().(*mhlo.BroadcastInDimOp)
	if !ok || !slices.IsSorted(spread.Dimensions) || spread.Operand.Type().Len() != op.Results[0].Type().Len() {
		return nil, nil, false
	}
	reduced := intlist.Span(0, len(op.Dimensions))
	for i, d := range spread.Dimensions {
		if slices.Contains(reduced, d) && dimsOf(spread.Operand)[i] != 1 {
			return nil, nil, false
		}
	}
	return deviation.LHS, spread.Operand, true
}
