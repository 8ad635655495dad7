package kernel

import (
	"context"
	"math"

	"github.com/tfir/tfir/tensor"
)

// backward is the [Threads] that run one point at a time, from the last, in dirty scratch memory.
var backward = Threads{Run: func(_ context.Context, r Routine, buffers []address) {
	scratch := make([]byte, r.Scratch)
	for point := r.Points - 1; point >= 0; point-- {
		if len(scratch) > 0 {
			fill(scratch, 0xFF)
		}
		r.Run(buffers, scratch, point, 1)
	}
}}

// fillBackward runs r so into i64 elements that it must all set.
func fillBackward(r Routine, dims []int, operands ...*tensor.Tensor) *tensor.Tensor {
	r.Cycles = math.Inf(1)
	return backward.Share(r).Fill(filled(tensor.Scalar(int64(math.MinInt64)), dims...), operands...)
}
