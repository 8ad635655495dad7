package fuse

import (
	"github.com/tfir/tfir/ir"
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
