package fuse

import (
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
)

// What the portable path has in common with this one.

// Strides says where an op that only moves data finds its result in its operand:
// element i is at offset + Σ i[d]·strides[d].
func Strides(op ir.Op) (offset int, strides []int, ok bool) {
	v, ok := viewOf(op)
	return v.offset, v.strides, ok
}

// SplitLongReduction does a long reduction in blocks, which cores can share.
func SplitLongReduction() rewrite.Pattern {
	return rewrite.For("split-long-reduction", splitLongReduction)
}

// Window returns a window as routines take it.
func Window(window []mhlo.WindowDim) []kernel.WindowDim {
	dims := make([]kernel.WindowDim, len(window))
	for i, w := range window {
		dims[i] = kernel.WindowDim(w)
	}
	return dims
}

// isScan reports whether op is cumulative, which a routine does in linear time.
func isScan(op *mhlo.ReduceWindowOp) bool {
	_, ok := kernel.CumulationOf(Window(op.Window()), dimsOf(op.Inputs[0]))
	return ok
}
