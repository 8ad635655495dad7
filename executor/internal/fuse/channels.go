package fuse

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
)

// Convolutions are fastest with their features innermost. One on images in the layout NCHW is
// put between transpositions, and those move down through the ops that follow until they
// cancel with the next convolution's.

var toChannelsLast, toChannelsFirst = []int{0, 2, 3, 1}, []int{0, 3, 1, 2}

func convolveChannelsLast(op *mhlo.ConvolutionOp, rw *rewrite.Rewriter) error {
	const fewestFeatures = 16 // with fewer, vectors are fuller along the image's rows
	n, usual := op.Dimensions, intlist.Span(0, 4)
	if !slices.Equal(append([]int{n.InputBatch, n.InputFeature}, n.InputSpatial...), usual) ||
		!slices.Equal(append([]int{n.OutputBatch, n.OutputFeature}, n.OutputSpatial...), usual) ||
		!hasNativeTypes(op) || !isNativeProduct(op) || op.Result.Type().Dim(1) < fewestFeatures {
		return rw.Skip("it does not have many features outside its rows")
	}
	last := relaid(rw, op, func(i int) bool { return i == 0 })
	last.Dimensions.InputFeature, last.Dimensions.InputSpatial = 3, []int{1, 2}
	last.Dimensions.OutputFeature, last.Dimensions.OutputSpatial = 3, []int{1, 2}
	return replaceByRelaid(rw, op, last)
}

// keepChannelsLast moves a transposition to the layout NCHW from an op's operands to its result.
func keepChannelsLast(back *mhlo.TransposeOp, rw *rewrite.Rewriter) error {
	if !slices.Equal(back.Permutation, toChannelsFirst) || !hasNativeTypes(back) {
		return rw.Skip("it does not put features first")
	}
	for use := range back.Result.Uses() {
		op := use.User()
		if !hasNativeTypes(op) || op.Block() != back.Block() {
			continue
		}
		images := func(i int) bool { return op.OperandAt(i).Type().Rank() > 0 }
		switch op := op.(type) {
		case *mhlo.ConcatenateOp:
			last := relaid(rw, op, images)
			last.Dimension = toChannelsFirst[op.Dimension]
			return replaceByRelaid(rw, op, last)
		case *mhlo.PadOp:
			last := relaid(rw, op, images)
			last.Low, last.High, last.Interior = channelsLast(op.Low), channelsLast(op.High), channelsLast(op.Interior)
			return replaceByRelaid(rw, op, last)
		case *mhlo.ReduceWindowOp:
			last := relaid(rw, op, images)
			last.WindowDimensions, last.WindowStrides, last.Padding = channelsLast(op.WindowDimensions), channelsLast(op.WindowStrides), channelsLast(op.Padding)
			last.BaseDilations, last.WindowDilations = channelsLast(op.BaseDilations), channelsLast(op.WindowDilations)
			return replaceByRelaid(rw, op, last)
		}
		if IsElementwise(op) {
			return replaceByRelaid(rw, op, relaid(rw, op, images))
		}
	}
	return rw.Skip("no op that uses it can do without")
}

// channelsLast reorders an attribute, which may be absent.
func channelsLast[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return []T{list[0], list[2], list[3], list[1]}
}

// relaid returns a copy of op, not yet in a block, with some operands and its result in the layout NHWC.
func relaid[T ir.Op](rw *rewrite.Rewriter, op T, isImage func(operand int) bool) T {
	rw.Builder.SetBefore(op)
	last, result := ir.Clone(op, nil), op.ResultAt(0).Type()
	for i, v := range op.AllOperands() {
		if isImage(i) {
			last.UseAt(i).Set(mhlo.Transpose(rw.Builder, v, toChannelsLast...))
		}
	}
	last.ResultAt(0).SetType(result.WithDims(channelsLast(result.Dims())...))
	return last
}

func replaceByRelaid(rw *rewrite.Rewriter, op, last ir.Op) error {
	rw.Builder.Insert(last)
	return rw.Replace(op, mhlo.Transpose(rw.Builder, last.ResultAt(0), toChannelsFirst...))
}
