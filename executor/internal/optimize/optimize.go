// Package optimize rewrites a function with static shapes so that it does less work:
// fewer multiplications, fewer passes over memory, and less of both inside loops.
//
// [Patterns] keep every result, up to rounding. [Speculate] goes further, on
// assumptions that the run checks.
package optimize

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// Patterns returns the rewrites that need no assumption. They expect the forms that
// [fuse.Preparations] leave.
func Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.For("hoist-invariants", hoistInvariants),
		rewrite.For("project-before-loop", projectBeforeLoop),
		rewrite.For("multiply-parts", multiplyParts),
		rewrite.For("transpose-long-columns", transposeLongColumns),
		rewrite.For("gate-weights", gateWeights),
		rewrite.For("moments-in-one-pass", momentsInOnePass),
		rewrite.For("reduce-groups-last", reduceGroupsLast),
		rewrite.For("spread-groups-first", spreadGroupsFirst),
		rewrite.For("tanh-plus-one", tanhPlusOne),
		rewrite.For("top-k-by-blocks", topKByBlocks),
		rewrite.For("fourier-by-products", fourierByProducts),
		rewrite.For("product-of-parts", productOfParts),
	}
}

func dimsOf(v *ir.Value) []int { return v.Type().Dims() }

// isSingles reports whether op has native code, and a result of f32.
func isSingles(op ir.Op) bool {
	return fuse.IsNative(op) && op.ResultAt(0).Type().DType() == tensor.F32
}

// sliceAlong returns size elements of one dimension of x, from start.
func sliceAlong(b *builder.Builder, x *ir.Value, dimension, start, size int) *ir.Value {
	starts, limits := make([]int, x.Type().Rank()), slices.Clone(dimsOf(x))
	starts[dimension], limits[dimension] = start, start+size
	return mhlo.Slice(b, x, starts, limits, intlist.Repeat(1, len(starts)))
}
