// Package schedule decides how a nest runs, and writes it as loops.
//
// There are two schedules. Tiles put the vector lanes along an axis of the result
// and keep a block of it in registers; that is how elementwise chains, transposes,
// products, convolutions and poolings run. Rows put the lanes along the axis that
// is reduced; that is how sums of rows, softmax and layer normalization run. A
// model of their cost chooses the schedule, the axes and the size of a tile. A loop with
// elementwise state has a simple schedule of its own.
package schedule

import (
	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/nest"
)

// Kernel is a nest as loops.
type Kernel struct {
	// Func takes the nest's buffers and then, if there is a Pack, its output.
	Func *loop.Func
	// Cycles estimates the time that Func takes on one core.
	Cycles float64
	// Band, if not zero, says that the grid is rows of so many points, and is best
	// divided among threads by columns.
	Band int
	// Scattered says that a thread's share of the grid is some columns of every row of the result.
	Scattered bool
	Pack      *Pack
}

// Pack copies one of a nest's inputs into the order in which its kernel reads it.
// Its Func takes the copy, of Len elements, and then that input.
type Pack struct {
	Kernel
	Input int
	Len   int
	// Replaces says that the kernel reads nothing of the input but the copy.
	Replaces bool
	// Whole says that the copy has every element of the input. The rest of it is zeros.
	Whole bool
	// Layout is the same for packs that make the same copy of an input.
	Layout string
}

// A schedule is one way to run a nest.
type schedule interface {
	cycles() float64
	lower() (*Kernel, error)
}

// Lower returns the kernel of n that is expected to be fastest on the target.
func Lower(n *nest.Nest, target loop.Target) (*Kernel, error) {
	if n.Long {
		target = target.WithLongLanes()
	}
	if n.Recurrence != nil {
		return lowerRecurrence(n, target)
	}
	var best schedule
	consider := func(s schedule) {
		if best == nil || s.cycles() <= best.cycles() {
			best = s
		}
	}
	reductions := n.Reductions()
	tileable := len(reductions) == 0 || reductions[0].Over&n.Space == 0
	if len(reductions) > 0 {
		over := reductions[0].Over
		for axis := range over.All() {
			// Across a narrow window rows gain little, and tiles add in the order that Eval does.
			if narrow := n.Sizes[axis] < 4 && without(over, axis) != 0; !narrow || !tileable || n.Space == 0 {
				consider(planRows(n, target, axis))
			}
		}
	}
	if tileable {
		for axis := range (n.Space &^ n.Unrolled()).All() {
			consider(planTiles(n, target, axis))
		}
	}
	if best == nil {
		best = planRows(n, target, none)
	}
	return best.lower()
}

// none stands where an axis may be missing.
const none = -1

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// stride returns how far an index moves along an axis, which may be none.
func stride(index loop.Affine, axis int) int {
	if axis == none {
		return 0
	}
	return index.Coef[axis]
}

func without(axes nest.Axes, axis int) nest.Axes {
	if axis == none {
		return axes
	}
	return axes &^ (1 << axis)
}
