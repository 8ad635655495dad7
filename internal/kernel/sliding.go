package kernel

import (
	"sync"

	"github.com/tfir/tfir/tensor"
)

// WindowDim is how a window slides along one dimension. See mhlo.WindowDim.
type WindowDim struct {
	Size, Stride                 int
	PadLow, PadHigh              int
	BaseDilation, WindowDilation int
	Reversed                     bool
}

// Positions returns in how many places the window fits along n elements.
func (w WindowDim) Positions(n int) int {
	extent := func(n, dilation int) int { return max((n-1)*dilation+1, 0) }
	room := w.PadLow + extent(n, w.BaseDilation) + w.PadHigh
	if slack := room - extent(w.Size, w.WindowDilation); room > 0 && slack >= 0 {
		return slack/w.Stride + 1
	}
	return 0
}

// IsStill reports whether the window just meets each element once.
func (w WindowDim) IsStill() bool {
	return w.Size == 1 && w.Stride == 1 && w.PadLow == 0 && w.PadHigh == 0 && w.BaseDilation == 1
}

// source returns which of n elements lies under a tap of the window at a
// position, or padding.
func (w *WindowDim) source(n, position, tap int) int {
	if w.Reversed {
		tap = w.Size - 1 - tap
	}
	i := position*w.Stride + tap*w.WindowDilation - w.PadLow
	if w.BaseDilation > 1 {
		if i%w.BaseDilation != 0 {
			return padding
		}
		i /= w.BaseDilation
	}
	if i < 0 || i >= n {
		return padding
	}
	return i
}

// padding is the index of what lies outside an input or between its dilated elements.
const padding = -1

// sliding is a window over an input. Inputs, positions and taps are each counted
// in row-major order.
type sliding struct {
	window                 []WindowDim
	input, positions, taps tensor.Shape
	offsets                func() []int // of each tap from the first, away from padding
}

func slide(window []WindowDim, input tensor.Shape) *sliding {
	s := &sliding{window: window, input: input}
	for d, w := range window {
		s.positions, s.taps = append(s.positions, w.Positions(input[d])), append(s.taps, w.Size)
	}
	s.offsets = sync.OnceValue(func() []int {
		steps := input.Strides()
		for d, w := range window {
			if steps[d] *= w.WindowDilation; w.Reversed {
				steps[d] = -steps[d]
			}
		}
		return offsetsOf(s.taps, steps)
	})
	return s
}

// under sets dst to the input index under each tap of the window at one position.
func (s *sliding) under(dst []int, position int) {
	corner, inside := s.corner(position)
	if !inside {
		s.sources(dst, position, s.positions, s.taps, false)
		return
	}
	for tap, offset := range s.offsets() {
		dst[tap] = corner + offset
	}
}

// corner returns the input index under the first tap at a position, if no tap is on padding.
func (s *sliding) corner(position int) (index int, inside bool) {
	for d, stride := len(s.window)-1, 1; d >= 0; d-- {
		w, here := &s.window[d], position%s.positions[d]
		first := w.source(s.input[d], here, 0)
		if w.BaseDilation > 1 || first == padding || w.source(s.input[d], here, w.Size-1) == padding {
			return 0, false
		}
		index, position, stride = index+first*stride, position/s.positions[d], stride*s.input[d]
	}
	return index, true
}

// along sets dst to the input index under one tap of the window at each position.
func (s *sliding) along(dst []int, tap int) { s.sources(dst, tap, s.taps, s.positions, true) }

// sources builds dst from the innermost dimension outwards. Each dimension repeats
// what is there so far, last copy first so that the original is read to the end.
func (s *sliding) sources(dst []int, index int, fixed, free tensor.Shape, fixedTap bool) {
	if len(dst) == 0 {
		return
	}
	dst[0] = 0
	for d, filled, stride := len(free)-1, 1, 1; d >= 0; d-- {
		here := index % fixed[d]
		for i := free[d] - 1; i >= 0; i-- {
			position, tap := here, i
			if fixedTap {
				position, tap = i, here
			}
			source := s.window[d].source(s.input[d], position, tap)
			for j, inner := range dst[:filled] {
				if source == padding || inner == padding {
					dst[i*filled+j] = padding
				} else {
					dst[i*filled+j] = source*stride + inner
				}
			}
		}
		index, filled, stride = index/fixed[d], filled*free[d], stride*s.input[d]
	}
}
