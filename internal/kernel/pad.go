package kernel

import "github.com/tfir/tfir/tensor"

// Pad returns a tensor of the given dimensions that holds x's element i at
// low + i·(interior+1), where that is in range, and the scalar value elsewhere.
func Pad(x, value *tensor.Tensor, low, interior, dims []int) *tensor.Tensor {
	return Padding(x.DType(), x.Shape(), low, interior, dims).Fill(tensor.Zeros(x.DType(), dims...), x, value)
}

// Padding returns the routine of [Pad]. Its points are bands of the outermost loop.
func Padding(dtype tensor.DType, shape tensor.Shape, low, interior []int, dims tensor.Shape) Routine {
	const bandLen, maxLoops = 4 << 10, 8
	if dims.Len() == 0 {
		return Routine{}
	}
	var to, from int
	kept, toStrides, fromStrides := make(tensor.Shape, len(dims)), dims.Strides(), shape.Strides()
	for d, n := range shape {
		step := interior[d] + 1
		first := max(-low[d]+interior[d], 0) / step
		place := low[d] + first*step
		kept[d] = max(min(n-first, (dims[d]-place+interior[d])/step), 0)
		to, from, toStrides[d] = to+place*toStrides[d], from+first*fromStrides[d], step*toStrides[d]
	}
	loops, outLen, inLen := coalesce(kept, toStrides, fromStrides), dims.Len(), shape.Len()
	outer, band := loops[0], ceilDiv(bandLen, loops[0].to)
	if kept.Len() == 0 {
		outer.n, band = 0, 1
	}
	points := max(ceilDiv(outer.n, band), 1)
	run := func(buffers []address, _ []byte, first, count int) {
		out, x, value := span{buffers[0], outLen, dtype}, span{buffers[1], inLen, dtype}, span{buffers[2], 1, dtype}
		part := append(make([]loop, 0, maxLoops), loops...)
		for point := first; point < first+count; point++ {
			// A band reaches to the next one's first element, and the outer ones to the ends.
			top := point * band
			start, end := (to+top*outer.to)*min(point, 1), outLen
			if point+1 < points {
				end = to + (top+band)*outer.to
			}
			moveEach(out, []int{start}, value, []int{0}, []loop{{end - start, 1, 0}})
			if part[0].n = min(band, outer.n-top); part[0].n > 0 {
				moveEach(out, []int{to + top*outer.to}, x, []int{from + top*outer.from}, part)
			}
		}
	}
	return Routine{points, float64(outLen) / 2, 0, run}
}
