package optimize

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// Group normalization sums over an image and over a few neighbouring features, and spreads the
// results back. A kernel would fill a vector with only those few. These patterns leave the
// features whole in the passes over the image, and deal with the groups in a small array.

// shortGroup returns where the last of the given dimensions start that lie together at the end
// of dims, if they hold less than a vector, and others of them outside hold much.
func shortGroup(dims, given []int) (start int, ok bool) {
	const shortest, fewestOutside = 16, 16
	for start = len(dims); start > 0 && (slices.Contains(given, start-1) || dims[start-1] == 1); {
		start--
	}
	group, outside := tensor.Shape(dims[start:]).Len(), 1
	for _, d := range given {
		if d < start {
			outside *= dims[d]
		}
	}
	return start, 1 < group && group < shortest && outside >= fewestOutside
}

func reduceGroupsLast(op *mhlo.ReduceOp, rw *rewrite.Rewriter) error {
	start, ok := shortGroup(dimsOf(op.Inputs[0]), op.Dimensions)
	if !ok || !fuse.IsNative(op) {
		return rw.Skip("it does not reduce short groups and much else")
	}
	outer := slices.DeleteFunc(slices.Clone(op.Dimensions), func(d int) bool { return d >= start })
	var inner []int
	for _, d := range op.Dimensions {
		if d >= start {
			inner = append(inner, d-len(outer))
		}
	}
	return rw.Replace(op, fuse.ReduceInTurn(rw.Builder, op, op.Inputs[0], outer, inner))
}

func spreadGroupsFirst(op *mhlo.BroadcastInDimOp, rw *rewrite.Rewriter) error {
	b, dims := rw.Builder, dimsOf(op.Result)
	var varying []int
	for i, d := range op.Dimensions {
		if dimsOf(op.Operand)[i] > 1 {
			varying = append(varying, d)
		}
	}
	start, ok := shortGroup(dims, intlist.Others(len(dims), varying))
	if !ok || !fuse.IsNative(op) {
		return rw.Skip("it does not spread over short groups and much else")
	}
	small := slices.Clone(dims)
	for _, d := range intlist.Others(start, varying) {
		small[d] = 1
	}
	groups := fuse.InMemory(b, mhlo.BroadcastInDim(b, op.Operand, small, op.Dimensions...))
	return rw.Replace(op, mhlo.BroadcastInDim(b, groups, dims, intlist.Span(0, len(dims))...))
}
