package kernel

import "github.com/tfir/tfir/tensor"

// copying returns the routine that stores a view. Its points are bands of the outermost loop.
func copying(dtype tensor.DType, dims []int, view View) Routine {
	const bandLen, maxLoops = 16 << 10, 8
	n := tensor.Shape(dims).Len()
	loops := coalesce(dims, tensor.Shape(dims).Strides(), view.Strides)
	outer := loops[0]
	band := roundUp(ceilDiv(bandLen, outer.to), 16/min(max(outer.from, 1), 16)) // whole cache lines of the operand
	run := func(buffers []address, _ []byte, first, count int) {
		start, part := first*band, append(make([]loop, 0, maxLoops), loops...)
		part[0].n = min(count*band, outer.n-start)
		from := span{buffers[1+view.Operand], view.Len, dtype}
		moveEach(span{buffers[0], n, dtype}, []int{start * outer.to}, from, []int{view.Offset + start*outer.from}, part)
	}
	return Routine{ceilDiv(outer.n, band), float64(n) / 2, 0, run}
}
