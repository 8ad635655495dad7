package rewrite

import (
	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/ir"
)

// worklist holds distinct ops: a queue of those that a sweep has yet to reach, and
// after it a stack of those to look at first. An op's mark is its place, counted
// from 1, so that membership and removal need no map. A mark is believed only if the
// list agrees, since a pattern may run a driver of its own. A nil list takes no ops.
type worklist struct {
	ops        []ir.Op // nil where one was removed
	head, tail int     // of the queue

	// Ops that are put off come when the stack is empty, unless they are in the list anyway.
	later  []ir.Op
	isOwed map[ir.Op]bool
}

// fill makes the queue of the empty list all that is inside root, and returns the
// constants among it.
func (w *worklist) fill(root ir.Op) (constants []ir.Op) {
	w.ops = w.ops[:0]
	for op := range ir.Walk(root) {
		w.push(op)
		if op != root && isConstantOp(op) {
			constants = piecewise.Append(constants, op)
		}
	}
	w.head, w.tail = 0, len(w.ops)
	return constants
}

func (w *worklist) holds(op ir.Op, mark uint32) bool {
	return mark != 0 && int(mark) <= len(w.ops) && w.ops[mark-1] == op
}

func (w *worklist) push(op ir.Op) {
	if mark := op.Mark(); w != nil && !w.holds(op, *mark) {
		w.ops = piecewise.Append(w.ops, op)
		*mark = uint32(len(w.ops))
	}
}

// pushParentOf pushes the op around a terminator, which is concerned with what that yields.
func (w *worklist) pushParentOf(op ir.Op) {
	if op.Info().Has(ir.Terminator) {
		if parent := op.ParentOp(); parent != nil {
			w.push(parent)
		}
	}
}

// putOff is push and then pushParentOf, once for many calls.
func (w *worklist) putOff(op ir.Op) {
	if w.isOwed[op] {
		return
	}
	if w.isOwed == nil {
		w.isOwed = map[ir.Op]bool{}
	}
	if w.isOwed[op] = true; !w.holds(op, *op.Mark()) {
		w.later = piecewise.Append(w.later, op)
	}
}

func (w *worklist) remove(op ir.Op) {
	if w != nil && len(w.isOwed) > 0 {
		delete(w.isOwed, op)
	}
	if mark := op.Mark(); w != nil && w.holds(op, *mark) {
		w.ops[*mark-1], *mark = nil, 0
	}
}

// pop returns nil when the list is empty.
func (w *worklist) pop() ir.Op {
	for len(w.ops) > w.tail || w.head < w.tail || len(w.later) > 0 {
		var op ir.Op
		switch top := len(w.ops) - 1; {
		case top >= w.tail:
			op, w.ops = w.ops[top], w.ops[:top]
		case len(w.later) > 0:
			if w.isOwed[w.later[0]] {
				w.push(w.later[0])
			}
			w.later = w.later[1:]
		default:
			op, w.ops[w.head] = w.ops[w.head], nil
			w.head++
		}
		if op == nil {
			continue
		}
		if *op.Mark() = 0; len(w.isOwed) > 0 && w.isOwed[op] {
			delete(w.isOwed, op)
			w.pushParentOf(op)
		}
		ir.LookAhead(op)
		return op
	}
	return nil
}

// reverseFrom turns round the ops pushed since the list had n entries, so that
// they come out in the order in which they were pushed.
func (w *worklist) reverseFrom(n int) {
	for i, j := n, len(w.ops)-1; i < j; i, j = i+1, j-1 {
		w.ops[i], w.ops[j] = w.ops[j], w.ops[i]
	}
	for i := n; i < len(w.ops); i++ {
		if w.ops[i] != nil {
			*w.ops[i].Mark() = uint32(i + 1)
		}
	}
}

func (w *worklist) clear() {
	for w.pop() != nil {
		continue
	}
}
