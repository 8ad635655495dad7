package kernel

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/tensor"
)

// Cumulation is a window that holds, along one axis, all the elements up to each or,
// with Reverse, from each on. That is how a cumulative sum is written.
type Cumulation struct {
	Axis    int
	Reverse bool
}

// CumulationOf recognizes one that is long enough for a scan to beat folding each window
// anew. A shorter one then also rounds as the specification's left-to-right order does.
func CumulationOf(window []WindowDim, shape tensor.Shape) (Cumulation, bool) {
	const shortest = 32
	slides := func(w WindowDim) bool { return !w.IsStill() }
	axis := slices.IndexFunc(window, slides)
	if axis < 0 || shape[axis] < shortest || slices.ContainsFunc(window[axis+1:], slides) {
		return Cumulation{}, false
	}
	n := shape[axis]
	forward := WindowDim{Size: n, Stride: 1, PadLow: n - 1, BaseDilation: 1, WindowDilation: 1}
	backward := forward
	backward.PadLow, backward.PadHigh = 0, n-1
	return Cumulation{axis, window[axis] == backward}, window[axis] == forward || window[axis] == backward
}

// Plan is [Scan] for a monoid. It takes the elements and then the initial value, and keeps
// running totals of floats in double precision.
func (c Cumulation) Plan(m Monoid, shape tensor.Shape, dtype tensor.DType) Plan {
	plan := Plan{DType: accumulator(dtype), Orders: make([][]int, 2), Dims: shape}
	if shape.Len() > 0 {
		plan.Routine = map[tensor.DType]func(Cumulation, Monoid, tensor.Shape) Routine{
			tensor.I32: running[int32, int32], tensor.I64: running[int64, int64], tensor.U64: running[uint64, uint64],
			tensor.F32: running[float32, float64], tensor.F64: running[float64, float64],
		}[plan.DType](c, m, shape)
	}
	return plan
}

// running returns the routine whose points are lines, or strips of those that lie side by side.
func running[T, Total realSum](c Cumulation, m Monoid, shape tensor.Shape) Routine {
	size, n, inner := shape.Len(), shape[c.Axis], shape[c.Axis+1:].Len()
	width, offset, step := evenly(inner, 256, 16), 0, inner
	if c.Reverse {
		offset, step = (n-1)*inner, -inner
	}
	across := ceilDiv(inner, width)
	run := func(buffers []address, scratch []byte, first, count int) {
		out, x, init := sliceAt[T](buffers[0], size), sliceAt[T](buffers[1], size), Total(*(*T)(buffers[2]))
		room := carve[Total](&scratch, width)
		for point := first; point < first+count; point++ {
			left := point % across * width
			at, totals := point/across*n*inner+offset+left, room[:min(width, inner-left)]
			if inner == 1 {
				runAlong(m, out, x, init, at, step, n)
				continue
			}
			fill(totals, init)
			for range n {
				runAcross(m, out[at:], x[at:], totals)
				at += step
			}
		}
	}
	return Routine{size / n / inner * across, 2 * float64(size), roomFor[Total](width), run}
}

func runAlong[T, Total realSum](m Monoid, out, x []T, total Total, at, step, n int) {
	for range n {
		total = combined(m, total, Total(x[at]))
		out[at], at = T(total), at+step
	}
}

func runAcross[T, Total realSum](m Monoid, out, x []T, totals []Total) {
	out, x = out[:len(totals)], x[:len(totals)]
	for i, total := range totals {
		total = combined(m, total, Total(x[i]))
		out[i], totals[i] = T(total), total
	}
}

// Absorbs reports whether combining a scalar with itself leaves it, so that padding with it counts only once.
func (m Monoid) Absorbs(x *tensor.Tensor) bool {
	return Reduce(m, nil, x.DType(), nil).Apply(x.DType(), x, x).Identical(x)
}
