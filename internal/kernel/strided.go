package kernel

import (
	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/tensor"
)

// Transpose returns x with dimension permutation[i] in place i.
func Transpose(x *tensor.Tensor, permutation []int) *tensor.Tensor {
	dims, strides, from := make([]int, x.Rank()), make([]int, x.Rank()), x.Shape().Strides()
	for i, p := range permutation {
		dims[i], strides[i] = x.Shape()[p], from[p]
	}
	return read(x, window{0, strides}, dims)
}

// Broadcast returns x repeated to the given dimensions, with its dimension i in
// place placement[i].
func Broadcast(x *tensor.Tensor, dims, placement []int) *tensor.Tensor {
	if x.Len() == 1 {
		return filled(x, dims...)
	}
	strides := make([]int, len(dims))
	for i, stride := range x.Shape().Strides() {
		if x.Shape()[i] != 1 {
			strides[placement[i]] = stride
		}
	}
	return read(x, window{0, strides}, dims)
}

// window addresses part of a tensor: index i is at offset + Σ i[d]·strides[d].
type window struct {
	offset  int
	strides []int
}

// read returns the part of x that w addresses, as a new tensor.
func read(x *tensor.Tensor, w window, dims []int) *tensor.Tensor {
	out := tensor.Zeros(x.DType(), dims...)
	move(out, window{0, out.Shape().Strides()}, x, w, dims)
	return out
}

// move copies between windows of the given dimensions.
func move(dst *tensor.Tensor, to window, src *tensor.Tensor, from window, dims []int) {
	if tensor.Shape(dims).Len() > 0 {
		moveEach(spanOf(dst), []int{to.offset}, spanOf(src), []int{from.offset}, coalesceIn(make([]loop, 4), dims, to.strides, from.strides))
	}
}

// moveEach runs the loops of a copy from each pair of offsets in turn. Only the
// size of an element matters, so a few loops serve every dtype.
func moveEach(dst span, to []int, src span, from []int, loops []loop) {
	switch dtype := dst.dtype; {
	case dtype == tensor.String:
		moveWindows(words[string](dst), to, words[string](src), from, loops)
	case dtype == tensor.Tuple:
		moveWindows(words[*tensor.Tensor](dst), to, words[*tensor.Tensor](src), from, loops)
	case dtype.Size() == 1:
		moveWindows(words[uint8](dst), to, words[uint8](src), from, loops)
	case dtype.Size() == 2:
		moveWindows(words[uint16](dst), to, words[uint16](src), from, loops)
	case dtype.Size() == 4:
		moveWindows(words[uint32](dst), to, words[uint32](src), from, loops)
	case dtype.Size() == 8:
		moveWindows(words[[2]uint32](dst), to, words[[2]uint32](src), from, loops)
	default:
		moveWindows(words[[2]uint64](dst), to, words[[2]uint64](src), from, loops)
	}
}

func moveWindows[T any](dst []T, to []int, src []T, from []int, loops []loop) {
	if len(loops) == 1 && loops[0].n == 1 {
		for i, offset := range to {
			dst[offset] = src[from[i]]
		}
		return
	}
	for i, offset := range to {
		moveLoops(dst, offset, src, from[i], loops)
	}
}

// loop is one level of a copy: n steps, with the stride on each side.
type loop struct{ n, to, from int }

// coalesce returns at least one loop, merging dimensions that run on without a
// gap on both sides so that the innermost loop is as long as can be.
func coalesce(dims, to, from []int) []loop {
	return coalesceIn(nil, dims, to, from)
}

// coalesceIn is [coalesce] that reuses the memory of loops.
func coalesceIn(loops []loop, dims, to, from []int) []loop {
	loops = append(loops[:0], loop{1, 1, 1})
	for i, n := range dims {
		switch last := &loops[len(loops)-1]; {
		case n == 1:
		case last.n == 1 || last.to == n*to[i] && last.from == n*from[i]:
			*last = loop{last.n * n, to[i], from[i]}
		default:
			loops = append(loops, loop{n, to[i], from[i]})
		}
	}
	return loops
}

// offsetAt returns where the loops read in their ith step.
func offsetAt(loops []loop, i int) int {
	offset := 0
	for d := len(loops) - 1; d > 0; d-- {
		offset, i = offset+i%loops[d].n*loops[d].from, i/loops[d].n
	}
	return offset + i*loops[0].from
}

func moveLoops[T any](dst []T, to int, src []T, from int, loops []loop) {
	switch l := loops[0]; {
	case len(loops) == 2 && l.from == 1 && loops[1].to == 1 && loops[1].from > stripWidth && loops[1].n > stripWidth:
		transposeStrips(dst[to:], src[from:], l, loops[1])
	case len(loops) > 1:
		for i := range l.n {
			moveLoops(dst, to+i*l.to, src, from+i*l.from, loops[1:])
		}
	case l.to < 0 || l.from < 0:
		for i := range l.n {
			dst[to+i*l.to] = src[from+i*l.from]
		}
	default:
		moveRow(dst[to:], l.to, src[from:], l.from, l.n)
	}
}

// moveRow copies n elements with a stride on each side.
func moveRow[T any](dst []T, to int, src []T, from, n int) {
	switch {
	case to == 1 && from == 1:
		piecewise.Copy(dst[:n], src)
	case to == 1 && from == 0:
		fill(dst[:n], src[0])
	case from == 1:
		at := 0
		for _, v := range src[:n] {
			dst[at] = v
			at += to
		}
	default:
		for i := range n {
			dst[i*to] = src[i*from]
		}
	}
}

// fill sets a few elements and then doubles them, as copying is vectorized, up to what stays in the cache.
func fill[T any](dst []T, value T) {
	done := min(len(dst), 16)
	for i := range dst[:done] {
		dst[i] = value
	}
	for done < len(dst) {
		done += piecewise.Copy(dst[done:], dst[:min(done, blockLen)])
	}
}

// stripWidth is how many rows a transpose reads side by side. A cache keeps only a
// few lines whose addresses lie a power of two apart.
const stripWidth = 8

// transposeStrips is moveLoops where rows is contiguous in src, and columns in dst.
func transposeStrips[T any](dst, src []T, rows, columns loop) {
	const stripLength = 64
	for top := 0; top < rows.n; top += stripLength {
		for left := 0; left < columns.n; left += stripWidth {
			for i := top; i < min(top+stripLength, rows.n); i++ {
				row, from := dst[i*rows.to+left:][:min(stripWidth, columns.n-left)], i+left*columns.from
				for j := range row {
					row[j] = src[from+j*columns.from]
				}
			}
		}
	}
}
