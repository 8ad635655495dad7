package kernel

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/tensor"
)

// SliceOrShare is [Slice], but shares a stretch of a vector of strings, whose copies
// are work for the collector.
func SliceOrShare(x *tensor.Tensor, starts, steps, dims []int) *tensor.Tensor {
	if x.DType() == tensor.String && x.Rank() == 1 && steps[0] == 1 {
		return x.Part(starts[0], dims...)
	}
	return Slice(x, starts, steps, dims)
}

// Slice returns the dims elements of x that begin at starts and lie steps apart.
// Without steps they are adjacent.
func Slice(x *tensor.Tensor, starts, steps, dims []int) *tensor.Tensor {
	return read(x, windowOf(x, starts, steps), dims)
}

// UpdateSlice returns a copy of x with update written at starts.
func UpdateSlice(x, update *tensor.Tensor, starts []int) *tensor.Tensor {
	out := x.Clone()
	move(out, windowOf(out, starts, nil), update, windowOf(update, nil, nil), update.Shape())
	return out
}

// windowOf addresses the elements of x from starts on, steps apart. Either may be nil.
func windowOf(x *tensor.Tensor, starts, steps []int) window {
	w := window{0, x.Shape().Strides()}
	for d, start := range starts {
		w.offset += start * w.strides[d]
	}
	for d, step := range steps {
		w.strides[d] *= step
	}
	return w
}

// Reverse returns x with the order along each of the axes turned around.
func Reverse(x *tensor.Tensor, axes []int) *tensor.Tensor {
	starts, steps := make([]int, x.Rank()), make([]int, x.Rank())
	for d, n := range x.Shape() {
		if steps[d] = 1; slices.Contains(axes, d) {
			starts[d], steps[d] = n-1, -1
		}
	}
	return Slice(x, starts, steps, x.Shape())
}

// Concatenate returns the parts, of which there is at least one, joined along an axis.
func Concatenate(parts []*tensor.Tensor, axis int) *tensor.Tensor {
	dims := JoinedDims(nil, parts, axis)
	return Interleave(tensor.Zeros(parts[0].DType(), dims...), parts, dims[:axis].Len())
}

// JoinedDims returns the dimensions of [Concatenate]'s result, in room if they fit.
func JoinedDims(room []int, parts []*tensor.Tensor, axis int) tensor.Shape {
	dims := tensor.Shape(append(room[:0], parts[0].Shape()...))
	for _, x := range parts[1:] {
		dims[axis] += x.Shape()[axis]
	}
	return dims
}

// Interleave sees out and the parts as matrices of so many rows, and sets out to the parts side by side.
func Interleave(out *tensor.Tensor, parts []*tensor.Tensor, rows int) *tensor.Tensor {
	to := 0
	for _, x := range parts {
		if x.Len() > 0 {
			placeRows(spanOf(out), to, spanOf(x), rows, 0, rows)
			to += x.Len() / rows
		}
	}
	return out
}

// placeRows copies count of the rows of part, from the first, into those of out from a column on.
func placeRows(out span, column int, part span, rows, first, count int) {
	width, n := out.len/rows, part.len/rows
	moveEach(out, []int{first*width + column}, part, []int{first * n}, []loop{{count, width, n}, {n, 1, 1}})
}

// Concatenation returns the plan of [Concatenate]. Its points are the indices before the axis.
func Concatenation(parts []tensor.Shape, dtype tensor.DType, axis int) Plan {
	dims, widths := slices.Clone(parts[0]), make([]int, len(parts))
	dims[axis] = 0
	for i, part := range parts {
		dims[axis], widths[i] = dims[axis]+part[axis], part[axis:].Len()
	}
	plan := Plan{DType: dtype, Orders: make([][]int, len(parts)), Dims: dims}
	rows, width := dims[:axis].Len(), dims[axis:].Len()
	run := func(buffers []address, _ []byte, first, count int) {
		out, to := span{buffers[0], rows * width, dtype}, 0
		for i, n := range widths {
			if n > 0 {
				placeRows(out, to, span{buffers[1+i], rows * n, dtype}, rows, first, count)
			}
			to += n
		}
	}
	if dims.Len() > 0 {
		plan.Routine = Routine{rows, float64(dims.Len())/4 + 10*float64(rows*len(parts)), 0, run}
	}
	return plan
}

// Iota returns a tensor whose elements are their own index along an axis.
func Iota(dtype tensor.DType, dims []int, axis int) *tensor.Tensor {
	if tensor.Shape(dims).Len() == 0 {
		return tensor.Zeros(dtype, dims...)
	}
	const block = 4096 // counted in 64 bits at a time
	line, counts := tensor.Zeros(dtype, dims[axis]), make([]int64, min(dims[axis], block))
	for first := 0; first < line.Len(); first += block {
		for i := range counts {
			counts[i] = int64(first + i)
		}
		copy(line.Bytes()[first*dtype.Size():], Convert(tensor.Of(counts, len(counts)), dtype).Bytes())
	}
	if len(dims) == 1 {
		return line
	}
	return Broadcast(line, dims, []int{axis})
}
