package schedule

import (
	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/nest"
)

// The turns that a recurrence's kernel takes at most: enough that loading and storing
// the state costs little. Each point of a grid is charged for all of them, so where
// there are many points, fewer keep the shares of a short loop from being too small.
const turnsAlone, turnsInGrid = 1024, 64

// recurrence is the schedule of a loop's turns. A point of its grid is a few vectors
// along the innermost axis, whose state stays in registers from turn to turn.
type recurrence struct {
	writer
	*nest.Recurrence
	nest  *nest.Nest
	along int // the axis of the lanes, or none
	turns int
}

func lowerRecurrence(n *nest.Nest, target loop.Target) (*Kernel, error) {
	r := &recurrence{writer: newWriter(n, target), Recurrence: n.Recurrence, nest: n, along: none, turns: turnsInGrid}
	outer, size, width := n.Space.List(), 1, chains(target)*target.Lanes
	if last := len(outer) - 1; last >= 0 {
		outer, r.along, size = outer[:last], outer[last], n.Sizes[outer[last]]
	}
	if n.Count(n.Space) <= width {
		r.turns = turnsAlone
	}
	r.loops(r.Parallel, outer, func() {
		r.ParallelBlocks(size, width, func(block loop.Affine, length int) {
			if r.along != none {
				r.at[r.along] = block.Times(width)
			}
			r.point(length)
		})
	})
	fn, err := r.Finish()
	vectors := n.Count(without(n.Space, r.along)) * ceilDiv(size, target.Lanes)
	return &Kernel{Func: fn, Cycles: float64(vectors*r.turns) * (vectorCycles(n.Exprs, r.along, target) + 1)}, err
}

// point runs the turns for length elements. All its vectors share a scalar's accumulator.
func (r *recurrence) point(length int) {
	count := ceilDiv(length, r.Target.Lanes)
	owners := func(part nest.Part) int {
		if part.Current.Axes == 0 {
			return 1
		}
		return count
	}
	accs := make([][]loop.Accumulator, len(r.State))
	// vectors returns an evaluation for each vector, in the state that read gives.
	vectors := func(read func(loop.Accumulator) loop.Value) []*vector {
		all := make([]*vector, count)
		for chain := range all {
			all[chain] = r.vector(chain*r.Target.Lanes, length)
		}
		for i, part := range r.State {
			var value loop.Value
			for chain := 0; read != nil && chain < count; chain++ {
				if chain < owners(part) {
					value = read(accs[i][chain])
				}
				all[chain].assume(part.Current, value)
			}
		}
		return all
	}

	initial := vectors(nil)
	for i, part := range r.State {
		for _, v := range initial[:owners(part)] {
			accs[i] = append(accs[i], r.NewAccumulator(v.value(part.Initial)))
		}
	}
	r.Repeat(r.turns, func(while func(loop.Value)) {
		current := vectors(r.Current)
		while(current[0].value(r.Holds))
		r.Interleave(count, func(chain int) {
			for i, part := range r.State {
				if chain < owners(part) {
					r.Accumulate(accs[i][chain], loop.Assign, current[chain].value(part.Next))
				}
			}
		})
	})
	final := vectors(loop.Accumulator.Final)
	for i, part := range r.State {
		for _, v := range final[:owners(part)] {
			place := v.access(i, part.Current.Index)
			if part.Current.Axes == 0 { // every point stores the same
				place.Lanes = 1
			}
			r.Store(place, v.value(part.Final))
		}
	}
}

// vector returns an evaluation for the lanes that start offset into a point's length.
func (r *recurrence) vector(offset, length int) *vector {
	return &vector{
		Builder: r.Builder,
		along:   r.along,
		access:  r.lanesAt(r.along, offset, min(r.Target.Lanes, length-offset)),
		given:   func(*nest.Expr) loop.Value { return 0 },
	}
}
