package fuse

import (
	"golang.org/x/exp/slices"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// maxTaps bounds a window whose taps each become several ops.
const maxTaps = 64

// expandPooling writes a pooling that is no plain reduction, such as one that also finds
// where each maximum is, with elementwise ops for each tap.
func expandPooling(op *mhlo.ReduceWindowOp, rw *rewrite.Rewriter) error {
	b, window, args := rw.Builder, op.Window(), op.Body.Entry().Args()
	if _, plain := mhlo.Combiner(op.Body); plain || !isFormula(op.Body) || !HasNativeOperands(op) || !hasNativeType(op.Results[0]) {
		return rw.Skip("it is a plain reduction, or has no native code")
	}
	if len(window) == 0 || tensor.Shape(op.WindowDimensions).Len() > maxTaps {
		return rw.Skip("its window is large")
	}
	for i, x := range op.Inputs {
		if scalar := x.Type().WithDims(); args[i].Type() != scalar || args[len(op.Inputs)+i].Type() != scalar || op.Inits[i].Type() != scalar {
			return rw.Skip("its body takes other types than the inputs have")
		}
	}
	var inputs, results []*ir.Value
	for i, x := range op.Inputs {
		inputs = append(inputs, padWindow(rw, x, op.Inits[i], window, intlist.Span(0, len(window))))
		results = append(results, mhlo.BroadcastInDim(b, op.Inits[i], dimsOf(op.Results[0])))
	}
	for _, tap := range combin.Cartesian(op.WindowDimensions) {
		operands := slices.Clone(results)
		for _, x := range inputs {
			operands = append(operands, under(b, x, window, dimsOf(op.Results[0]), tap))
		}
		results = applyFormula(b, op.Body, operands...)
	}
	return rw.Replace(op, results...)
}

// under returns the elements of x under one tap of a window, at each of its positions.
func under(b *builder.Builder, x *ir.Value, window []mhlo.WindowDim, positions, tap []int) *ir.Value {
	starts, limits, strides := make([]int, len(tap)), make([]int, len(tap)), make([]int, len(tap))
	for d, w := range window {
		starts[d], strides[d] = tap[d]*w.WindowDilation, w.Stride
		limits[d] = starts[d] + (positions[d]-1)*w.Stride + 1
	}
	return mhlo.Slice(b, x, starts, limits, strides)
}
