package analysis

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/tfexecutor"
)

// Order says which ops of a block must wait for which, beyond what their operands
// say. Any schedule that follows these edges and the data has the block's effects;
// an edge may be implied by others. An Order stays as it is when the block changes.
type Order struct {
	ops   []ir.Op // those that access something
	index ordered.Map[ir.Op, int]
	// By index. The lists are in the block's order.
	predecessors, successors [][]ir.Op
}

// Order returns the order of the ops directly in block. For each resource, a read
// follows the last write, and a write the reads since or else that write. The fetch of
// a graph follows the last access to everything. Islands in different branches of one
// group of [ParallelAttr] do not wait for each other.
func (a *Analysis) Order(block *ir.Block) *Order {
	o, h := &Order{}, newHistory(a)
	var waits []int
	for op := range block.Ops() {
		accesses := a.Accesses(op)
		_, isFetch := op.(*tfexecutor.FetchOp)
		h.moveTo(branchesOfIsland(op))
		if len(accesses) == 0 && !isFetch {
			continue
		}
		self := len(o.ops)
		if isFetch {
			waits = h.lastAccesses(waits[:0])
		} else {
			waits = h.record(waits[:0], self, accesses)
		}
		o.add(op, waits)
	}
	return o
}

func (o *Order) add(op ir.Op, waits []int) {
	slices.Sort(waits)
	waits = slices.Compact(waits)
	predecessors := make([]ir.Op, 0, len(waits))
	for _, i := range waits {
		if i < len(o.ops) { // one access of an op may follow another
			predecessors, o.successors[i] = append(predecessors, o.ops[i]), append(o.successors[i], op)
		}
	}
	o.index.Set(op, len(o.ops))
	o.ops, o.predecessors, o.successors = append(o.ops, op), append(o.predecessors, predecessors), append(o.successors, nil)
}

// Predecessors returns the ops that op directly follows, in the block's order. The
// caller must not change the slice.
func (o *Order) Predecessors(op ir.Op) []ir.Op { return o.edges(o.predecessors, op) }

// Successors returns the ops of which op is a predecessor, likewise.
func (o *Order) Successors(op ir.Op) []ir.Op { return o.edges(o.successors, op) }

func (o *Order) edges(lists [][]ir.Op, op ir.Op) []ir.Op {
	if i := o.index.Find(op); i != nil {
		return slices.Clip(lists[*i])
	}
	return nil
}

// Sinks returns the ops that access something and that no other such op follows, in
// the block's order. When they have run, all effects have happened.
func (o *Order) Sinks() (sinks []ir.Op) {
	ends := func(op ir.Op) bool { return op.Info().Has(ir.Terminator) }
	for i, op := range o.ops {
		if next := o.successors[i]; !ends(op) && (len(next) == 0 || ends(next[0])) {
			sinks = append(sinks, op)
		}
	}
	return sinks
}
