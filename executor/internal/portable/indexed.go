package portable

import (
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// windowsOf completes g, and reports whether routines take the indices.
func windowsOf(g kernel.Indexing, collapsed []int, operand, indices, stack *ir.Value) (kernel.Windows, bool) {
	g.SpannedDims = intlist.Others(operand.Type().Rank(), collapsed, g.OperandBatching)
	w := kernel.Windows{
		Indexing: g, Operand: dimsOf(operand), Indices: dimsOf(indices), Stack: dimsOf(stack),
		DType: operand.Type().DType(), IndexType: indices.Type().DType(),
	}
	return w, w.IndexType == tensor.I32 || w.IndexType == tensor.I64
}

func (l lowering) lowerGather(op *mhlo.GatherOp) {
	d := op.Dimensions
	w, ok := windowsOf(kernel.Indexing{
		VectorDim: d.IndexVectorDim, IndexedDims: d.StartIndexMap, WindowDims: d.OffsetDims,
		OperandBatching: d.OperandBatchingDims, IndicesBatching: d.StartIndicesBatchingDims,
	}, d.CollapsedSliceDims, op.Operand, op.StartIndices, op.Result)
	if ok {
		l.substitute(op, w.Gather(), op.Operand, op.StartIndices)
	}
}

func (l lowering) lowerScatter(op *mhlo.ScatterOp) {
	x, updates, d := op.Inputs[0], op.Updates[0], op.Dimensions
	w, ok := windowsOf(kernel.Indexing{
		VectorDim: d.IndexVectorDim, IndexedDims: d.ScatterDimsToOperandDims, WindowDims: d.UpdateWindowDims,
		OperandBatching: d.InputBatchingDims, IndicesBatching: d.ScatterIndicesBatchingDims,
	}, d.InsertedWindowDims, x, op.ScatterIndices, updates)
	var s kernel.Scatter
	if m, combines := monoidOf(op.Body, x); combines {
		s.Monoid = &m
	} else if !op.Overwrites() {
		return
	}
	if !ok || !s.Takes(w.DType) || x.Type() != op.Results[0].Type() || updates.Type().DType() != w.DType {
		return
	}
	x, s.SplatOperand = l.unsplat(x)
	updates, s.SplatUpdates = l.unsplat(updates)
	l.substitute(op, s.Routine(w), x, op.ScatterIndices, updates)
}

// unsplat returns the one element of v, if it is a constant that has no others, and else v.
func (l lowering) unsplat(v *ir.Value) (*ir.Value, bool) {
	if dense, ok := ir.DenseValue(v); ok {
		if value, splat := dense.Splat(); splat {
			return mhlo.Constant(l.b, value), true
		}
	}
	return v, false
}
