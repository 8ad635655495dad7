package fuse

import (
	"math"

	"golang.org/x/exp/slices"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// expandSelectAndScatter writes the gradient of a pooling with elementwise ops: one pass
// finds the tap that each window picks, and another puts each element of the source at
// that tap. Ties and NaNs go as they do in Eval.
func expandSelectAndScatter(op *mhlo.SelectAndScatterOp, rw *rewrite.Rewriter) error {
	combine, _ := mhlo.Combiner(op.Scatter)
	if _, adds := combine.(*mhlo.AddOp); !adds || !isFormula(op.Select) {
		return rw.Skip("it does more than add, or selects by ops that have no native code")
	}
	if !hasNativeTypes(op) || !isOfOneNumberType(op) || op.Operand.Type().Rank() == 0 {
		return rw.Skip("it has no native code")
	}
	u := unpooling{rw, op, op.Window()}
	mayMiss := func(w mhlo.WindowDim) bool { return min(w.PadLow, w.PadHigh) < 0 || max(w.PadLow, w.PadHigh) >= w.Size }
	if tensor.Shape(op.WindowDimensions).Len() > maxTaps || slices.ContainsFunc(u.window, mayMiss) {
		return rw.Skip("its window is large, or its padding negative or as long")
	}
	for d, positions := range dimsOf(op.Source) {
		if positions == 1 { // any stride would do, and this one wastes nothing
			u.window[d].Stride = u.window[d].Size
		}
	}
	return rw.Replace(op, u.scatter(u.pick()))
}

type unpooling struct {
	rw     *rewrite.Rewriter
	op     *mhlo.SelectAndScatterOp
	window []mhlo.WindowDim
}

// pick returns the row-major number of the tap that each window picks.
func (u unpooling) pick() *ir.Value {
	b, x, all := u.rw.Builder, u.op.Operand, intlist.Span(0, len(u.window))
	numbers := u.op.Source.Type().WithDType(tensor.I32)
	var inside *ir.Value // of the operand, and not on its padding
	if slices.ContainsFunc(u.window, isPadded) {
		bools := x.Type().WithDType(tensor.Bool)
		inside = padWindow(u.rw, mhlo.Full(b, bools, 1), mhlo.Full(b, bools.WithDims(), 0), u.window, all)
		x = padWindow(u.rw, x, u.op.Init, u.window, all)
	}
	var best *ir.Value
	picked := mhlo.Full(b, numbers, -1)
	for n, tap := range combin.Cartesian(u.op.WindowDimensions) {
		next := under(b, x, u.window, numbers.Dims(), tap)
		stays := mhlo.Full(b, numbers.WithDType(tensor.Bool), 0)
		if n == 0 {
			best = next
		} else {
			stays = applyFormula(b, u.op.Select, best, next)[0]
		}
		if inside != nil {
			begun := mhlo.Compare(b, picked, mhlo.Full(b, numbers, 0), mhlo.GE)
			stays = mhlo.Or(b, mhlo.And(b, begun, stays), mhlo.Not(b, under(b, inside, u.window, numbers.Dims(), tap)))
		}
		best, picked = mhlo.Select(b, stays, best, next), mhlo.Select(b, stays, picked, mhlo.Full(b, numbers, float64(n)))
	}
	return picked
}

// scatter returns the result. The window is cut into cells as large as its stride. One
// cell, at all positions of the window, covers a plane without gaps or overlap, so the
// result is a sum of a plane for each cell. Windows that do not overlap have one.
func (u unpooling) scatter(picked *ir.Value) *ir.Value {
	b, rank, source := u.rw.Builder, len(u.window), u.op.Source
	var cells, cellSize, plane, split, positionAxes, tapAxes []int
	for d, w := range u.window {
		positions := dimsOf(source)[d]
		cells, cellSize = append(cells, (w.Size+w.Stride-1)/w.Stride), append(cellSize, w.Stride)
		plane, split = append(plane, positions*w.Stride), append(split, positions, w.Stride)
		positionAxes, tapAxes = append(positionAxes, 2*d), append(tapAxes, 2*d+1)
	}
	spread := func(x *ir.Value, axes []int) *ir.Value {
		return mhlo.Reshape(b, mhlo.BroadcastInDim(b, x, split, axes...), plane...)
	}
	nothing := mhlo.Full(b, u.op.Init.Type(), math.Copysign(0, -1))
	result := mhlo.BroadcastLike(b, u.op.Init, u.op.Result)
	for _, cell := range combin.Cartesian(cells) {
		hit := mhlo.Compare(b, spread(picked, positionAxes), spread(u.tapNumbers(cell, cellSize), tapAxes), mhlo.EQ)
		sent := mhlo.Select(b, hit, spread(source, positionAxes), mhlo.BroadcastLike(b, nothing, hit))
		low, high := make([]int, rank), make([]int, rank)
		for d, w := range u.window {
			low[d] = cell[d]*w.Stride - w.PadLow
			high[d] = dimsOf(result)[d] - plane[d] - low[d]
		}
		result = mhlo.Add(b, result, mhlo.Pad(b, sent, nothing, low, high, make([]int, rank)))
	}
	return result
}

// tapNumbers returns the number of the tap at each place of a cell, or -1 past the
// window's end.
func (u unpooling) tapNumbers(cell, cellSize []int) *ir.Value {
	var numbers []int
	for _, place := range combin.Cartesian(cellSize) {
		n := 0
		for d, w := range u.window {
			tap := cell[d]*w.Stride + place[d]
			if n = n*w.Size + tap; tap >= w.Size {
				n = -1
				break
			}
		}
		numbers = append(numbers, n)
	}
	return mhlo.Constant(u.rw.Builder, tensor.FromInts(tensor.I32, numbers, cellSize...))
}
