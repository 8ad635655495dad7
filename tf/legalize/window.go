package legalize

import (
	"fmt"
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// window is how a filter or a pool moves. Each list has an entry for every
// dimension of the input, the batch and the channels included.
type window struct {
	sizes, strides, dilations []int
	padding                   [][2]int
	input, positions          []int // the dimensions of the input and of the output
}

// maxWindow bounds each number of a window, so that their products cannot overflow.
const maxWindow = math.MaxInt32

// slide lays a window over an input of the dimensions dims. A nil dilations is all 1.
func slide(dims, sizes, strides, dilations []int, padding string, explicit []int) (*window, error) {
	rank := len(dims)
	if dilations == nil {
		dilations = intlist.Repeat(1, rank)
	}
	for i, list := range [][]int{sizes, strides, dilations} {
		if len(list) != rank || slices.Min(list) < 1 || slices.Max(list) > maxWindow {
			return nil, fmt.Errorf("the window's %s %v must be %d positive numbers", []string{"sizes", "strides", "dilations"}[i], list, rank)
		}
	}
	switch {
	case padding != "SAME" && padding != "VALID" && padding != "EXPLICIT":
		return nil, fmt.Errorf("padding %q must be SAME, VALID or EXPLICIT", padding)
	case padding == "EXPLICIT" && (len(explicit) != 2*rank || slices.Min(explicit) < 0 || slices.Max(explicit) > maxWindow):
		return nil, fmt.Errorf("explicit paddings %v must be %d numbers, none negative", explicit, 2*rank)
	}
	w := &window{sizes, strides, dilations, make([][2]int, rank), dims, make([]int, rank)}
	for i, n := range dims {
		switch padding {
		case "SAME":
			// As many positions as strides fit; an odd amount leaves more at the end.
			total := max((ceilDiv(n, strides[i])-1)*strides[i]+w.reach(i)-n, 0)
			w.padding[i] = [2]int{total / 2, total - total/2}
		case "EXPLICIT":
			w.padding[i] = [2]int{explicit[2*i], explicit[2*i+1]}
		}
		if w.positions[i] = (n + w.padding[i][0] + w.padding[i][1] - w.reach(i) + strides[i]) / strides[i]; w.positions[i] < 0 {
			return nil, fmt.Errorf("a window %d wide does not fit dimension %d of the input's shape %v", w.reach(i), i, dims)
		}
	}
	return w, nil
}

// reach returns how many elements the window spans along an axis.
func (w *window) reach(axis int) int { return (w.sizes[axis]-1)*w.dilations[axis] + 1 }

// moves reports whether the window does anything along an axis.
func (w *window) moves(axis int) bool {
	return w.sizes[axis] != 1 || w.strides[axis] != 1 || w.dilations[axis] != 1 || w.padding[axis] != [2]int{}
}

// along returns the window that moves as w does on one axis, and on no other, over
// an input of the dimensions dims.
func (w *window) along(axis int, dims []int) *window {
	only := func(list []int) []int { return splice(intlist.Repeat(1, len(dims)), axis, axis+1, list[axis]) }
	padding := make([][2]int, len(dims))
	padding[axis] = w.padding[axis]
	return &window{only(w.sizes), only(w.strides), only(w.dilations), padding, dims, splice(dims, axis, axis+1, w.positions[axis])}
}

// transposedPadding returns the padding with which the window, moving in steps of 1
// over the output dilated by the strides, has a position for each element of the input.
func (w *window) transposedPadding() [][2]int {
	padding := make([][2]int, len(w.input))
	for axis, n := range w.input {
		before := w.padding[axis][0]
		padding[axis] = [2]int{w.reach(axis) - 1 - before, n + before - w.travel(axis)}
	}
	return padding
}

// travel returns how many elements one tap spans along an axis, over all positions.
func (w *window) travel(axis int) int { return max((w.positions[axis]-1)*w.strides[axis]+1, 0) }

// maxTaps bounds the windows that are lowered to ops for each of their elements.
const maxTaps = 1 << 14

// taps returns the coordinates of the window's elements, in row-major order.
func (w *window) taps() ([][]int, error) {
	if tensor.Shape(w.sizes).Check() != nil || product(w.sizes) > maxTaps {
		return nil, fault.Errorf(fault.ErrLimit, "the window %v must have at most %d elements", w.sizes, maxTaps)
	}
	return coordinates(w.sizes), nil
}

// pad returns the input with its padding, which is zero if value is nil.
func (w *window) pad(b *builder.Builder, x, value *ir.Value) *ir.Value {
	var before, after []int
	for _, amounts := range w.padding {
		before, after = append(before, amounts[0]), append(after, amounts[1])
	}
	return pad(b, x, value, before, after)
}

// under returns the element of the padded input under a tap, at each position.
func (w *window) under(b *builder.Builder, padded *ir.Value, tap []int) *ir.Value {
	starts, limits := make([]int, len(tap)), make([]int, len(tap))
	for axis := range tap {
		if w.positions[axis] > 0 {
			starts[axis] = tap[axis] * w.dilations[axis]
			limits[axis] = starts[axis] + w.travel(axis)
		}
	}
	return slice(b, padded, starts, limits, w.strides)
}

// putBack is the transpose of padding the input and taking what is under a tap.
func (w *window) putBack(b *builder.Builder, x *ir.Value, tap []int) *ir.Value {
	starts := make([]int, len(tap))
	for axis := range tap {
		starts[axis] = tap[axis]*w.dilations[axis] - w.padding[axis][0]
	}
	return unslice(b, x, w.input, starts, w.strides)
}
