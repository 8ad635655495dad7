package fuse

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
)

// Preparations returns the patterns that bring ops into the forms that have
// native code.
func Preparations() []rewrite.Pattern {
	return []rewrite.Pattern{
		mhlo.UnfuseBatchNormTraining(),
		mhlo.UnfuseBatchNormInference(),
		mhlo.UnfuseBatchNormGrad(),
		mhlo.ExpandEinsum(),
		rewrite.For("promote-dot", promoteProduct[*mhlo.DotOp]),
		rewrite.For("promote-dot-general", promoteProduct[*mhlo.DotGeneralOp]),
		rewrite.For("promote-convolution", promoteProduct[*mhlo.ConvolutionOp]),
		rewrite.For("promote-reduce", promoteReduction[*mhlo.ReduceOp]),
		rewrite.For("promote-reduce-window", promoteReduction[*mhlo.ReduceWindowOp]),
		rewrite.For("convolve-channels-last", convolveChannelsLast),
		rewrite.For("keep-channels-last", keepChannelsLast),
		rewrite.For("pad-before-convolution", padBeforeConvolution),
		rewrite.For("pad-before-pooling", padBeforePooling),
		rewrite.For("expand-select-and-scatter", expandSelectAndScatter),
		rewrite.For("expand-pooling", expandPooling),
		rewrite.For("expand-argmax", expandArgMax),
		rewrite.For("slice-before-padding", sliceBeforePadding),
		rewrite.For("generalize-dot", generalizeDot),
		rewrite.For("narrow-indices", narrowIndices),
	}
}

func generalizeDot(op *mhlo.DotOp, rw *rewrite.Rewriter) error {
	if !hasNativeTypes(op) || !isNativeProduct(op) {
		return rw.Skip("it has no native code")
	}
	return rw.Replace(op, mhlo.DotGeneral(rw.Builder, op.LHS, op.RHS, mhlo.DotDimensions(op.LHS.Type().Rank())))
}

// padBeforeConvolution makes padding an op of its own. The producer of the image
// then stores into a padded buffer, and the convolution has no edges.
func padBeforeConvolution(op *mhlo.ConvolutionOp, rw *rewrite.Rewriter) error {
	if !hasNativeTypes(op) || !isNativeProduct(op) || !slices.ContainsFunc(op.Window(), isPadded) {
		return rw.Skip("it has no padding, or no native code")
	}
	zero := mhlo.Full(rw.Builder, op.LHS.Type().WithDims(), 0)
	padded := padWindow(rw, op.LHS, zero, op.Window(), op.Dimensions.InputSpatial)
	return rw.Modify(op, func() {
		op.LHS, op.Padding, op.LHSDilation = padded, make([][2]int, len(op.Window())), intlist.Repeat(1, len(op.Window()))
	})
}

func padBeforePooling(op *mhlo.ReduceWindowOp, rw *rewrite.Rewriter) error {
	if _, ok := combinerOf(op.Body, op.Inputs[0]); !ok || !hasNativeTypes(op) || !slices.ContainsFunc(op.Window(), isPadded) {
		return rw.Skip("it has no padding, or no native code")
	}
	if isScan(op) {
		return rw.Skip("a scan does less work")
	}
	rank := len(op.Window())
	padded := padWindow(rw, op.Inputs[0], op.Inits[0], op.Window(), intlist.Span(0, rank))
	return rw.Modify(op, func() {
		op.Inputs, op.Padding, op.BaseDilations = []*ir.Value{padded}, make([][2]int, rank), intlist.Repeat(1, rank)
	})
}

// padWindow returns x with the padding that a window over the given dimensions sees.
func padWindow(rw *rewrite.Rewriter, x, value *ir.Value, window []mhlo.WindowDim, dims []int) *ir.Value {
	rank := x.Type().Rank()
	low, high, interior := make([]int, rank), make([]int, rank), make([]int, rank)
	for i, w := range window {
		low[dims[i]], high[dims[i]], interior[dims[i]] = w.PadLow, w.PadHigh, w.BaseDilation-1
	}
	return mhlo.Pad(rw.Builder, x, value, low, high, interior)
}

// sliceBeforePadding turns negative padding into a slice of the positive one.
func sliceBeforePadding(op *mhlo.PadOp, rw *rewrite.Rewriter) error {
	if !hasNativeTypes(op) || IsNative(op) {
		return rw.Skip("it has no negative padding, or no native code")
	}
	rank := len(op.Low)
	low, high, starts, limits := make([]int, rank), make([]int, rank), make([]int, rank), make([]int, rank)
	for d, size := range dimsOf(op.Result) {
		low[d], high[d], starts[d] = max(op.Low[d], 0), max(op.High[d], 0), max(-op.Low[d], 0)
		limits[d] = starts[d] + size
	}
	padded := mhlo.Pad(rw.Builder, op.Operand, op.PaddingValue, low, high, op.Interior)
	return rw.Replace(op, mhlo.Slice(rw.Builder, padded, starts, limits, intlist.Repeat(1, rank)))
}
