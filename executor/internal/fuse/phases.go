package fuse

import (
	"math"

	"golang.org/x/exp/slices"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// A transposed convolution spreads its image out by s, so most of its taps meet holes. The results
// whose places are alike modulo s, a phase, meet the image with the same taps. They are an ordinary
// convolution by every s-th tap.

// phase is that along one dimension.
type phase struct {
	tap, taps int // the first, and how many
	start     int // in the image, which may be before its first element
}

func phaseOf(w mhlo.WindowDim, place int) phase {
	s := w.BaseDilation
	tap := ((w.PadLow-place)%s + s) % s
	return phase{tap, (w.Size - tap + s - 1) / s, (place + tap - w.PadLow) / s}
}

// ConvolveByPhases returns op's result, or nil if it is no such convolution. It assumes that the
// weights are finite, as others would make a NaN of each hole.
func ConvolveByPhases(b *builder.Builder, op *mhlo.ConvolutionOp) *ir.Value {
	const mostPhases = 16
	numbers, window := op.Dimensions, op.Window()
	var steps tensor.Shape
	for _, w := range window {
		if steps = append(steps, w.BaseDilation); w.Stride != 1 || w.WindowDilation != 1 || w.BaseDilation > mostPhases {
			return nil
		}
	}
	if !hasNativeTypes(op) || !isNativeProduct(op) || steps.Len() == 1 || steps.Len() > mostPhases {
		return nil
	}
	if !isSurelyFinite(op.RHS) {
		Assume(b, mhlo.IsFinite(b, op.RHS))
	}
	rank, dims := op.LHS.Type().Rank(), slices.Clone(dimsOf(op.Result)) // of one phase
	low, high := make([]int, rank), make([]int, rank)
	for i, w := range window {
		in, out := numbers.InputSpatial[i], numbers.OutputSpatial[i]
		dims[out] = (dims[out] + steps[i] - 1) / steps[i]
		for place := range steps[i] {
			p := phaseOf(w, place)
			low[in], high[in] = max(low[in], -p.start), max(high[in], p.start+dims[out]+p.taps-1-dimsOf(op.LHS)[in])
		}
	}
	image := mhlo.Pad(b, op.LHS, mhlo.Full(b, op.LHS.Type().WithDims(), 0), low, high, nil)
	var phases []*ir.Value
	for _, places := range combin.Cartesian(steps) {
		phases = append(phases, mhlo.Reshape(b, convolvePhase(b, op, image, low, places, dims), append([]int{1}, dims...)...))
	}

	// Each dimension of the phases goes inside the dimension that it divides.
	var order []int
	for d := range dims {
		order = append(order, len(steps)+d)
		if i := slices.Index(numbers.OutputSpatial, d); i >= 0 {
			order = append(order, i)
		}
	}
	all := mhlo.Transpose(b, mhlo.Reshape(b, mhlo.Concatenate(b, 0, phases...), append(slices.Clone(steps), dims...)...), order...)
	for i, d := range numbers.OutputSpatial {
		dims[d] *= steps[i]
	}
	return mhlo.Slice(b, mhlo.Reshape(b, all, dims...), make([]int, rank), dimsOf(op.Result), intlist.Repeat(1, rank))
}

func isSurelyFinite(v *ir.Value) bool {
	dense, ok := ir.DenseValue(v)
	if floats := v.Type().DType().IsFloat(); !ok || !floats {
		return !floats
	}
	constant := dense.Stored()
	for i := range constant.Len() {
		if !(math.Abs(constant.FloatAt(i)) <= math.MaxFloat64) {
			return false
		}
	}
	return true
}

// convolvePhase returns the results of op at the given places. Its image is padded by low at the start.
func convolvePhase(b *builder.Builder, op *mhlo.ConvolutionOp, image *ir.Value, low, places, dims []int) *ir.Value {
	numbers, rank := op.Dimensions, len(dims)
	starts, limits := make([]int, rank), slices.Clone(dimsOf(image))
	weights, taps, apart := op.RHS, make([]int, rank), intlist.Repeat(1, rank)
	for i, w := range op.Window() {
		p, in, kernel := phaseOf(w, places[i]), numbers.InputSpatial[i], numbers.KernelSpatial[i]
		if p.taps == 0 {
			return mhlo.Full(b, op.Result.Type().WithDims(dims...), 0)
		}
		if w.Reversed {
			weights = mhlo.Reverse(b, weights, kernel)
		}
		starts[in], taps[kernel], apart[kernel] = low[in]+p.start, p.tap, w.BaseDilation
		limits[in] = starts[in] + dims[numbers.OutputSpatial[i]] + p.taps - 1
	}
	return builder.Create(b, &mhlo.ConvolutionOp{
		LHS: mhlo.Slice(b, image, starts, limits, intlist.Repeat(1, rank)), RHS: mhlo.Slice(b, weights, taps, dimsOf(op.RHS), apart),
		Dimensions: numbers, FeatureGroupCount: op.FeatureGroupCount, BatchGroupCount: op.BatchGroupCount,
	}).Result
}
