package rewrite

import "github.com/tfir/tfir/ir"

// worklist holds distinct ops: a queue of those that a sweep has yet to reach, and
// after it a stack of those to look at first. An op's mark is its place, counted
// from 1, so that membership and removal need no map. A mark is believed only if the
// list agrees, since a pattern may run a driver of its own. A nil list takes no ops.
type worklist struct {
	ops        []ir.Op // nil where one was removed
	head, tail int     // of the queue
}

// fill makes the queue of the empty list all that is inside root, and returns the
// constants among it.
func (w *worklist) fill(root ir.Op) (constants []ir.Op) {
	w.ops = w.ops[:0]
	for op := range ir.Walk(root) {
		w.push(op)
		if op != root && isConstantOp(op) {
			constants = append(constants, op)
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
		w.ops = append(w.ops, op)
		*mark = uint32(len(w.ops))
	}
}

func (w *worklist) remove(op ir.Op) {
	if mark := op.Mark(); w != nil && w.holds(op, *mark) {
		w.ops[*mark-1], *mark = nil, 0
	}
}

// pop returns nil when the list is empty.
func (w *worklist) pop() ir.Op {
	for len(w.ops) > w.tail || w.head < w.tail {
		var op ir.Op
		if top := len(w.ops) - 1; top >= w.tail {
			op, w.ops = w.ops[top], w.ops[:top]
		} else {
			op, w.ops[w.head] = w.ops[w.head], nil
			w.head++
		}
		if op != nil {
			*op.Mark() = 0
			ir.LookAhead(op)
			return op
		}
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
