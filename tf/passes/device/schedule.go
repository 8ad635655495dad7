package device

import (
	"container/heap"
	"slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/analysis"
)

// schedule says what the ops of a block wait for, and which are to become one op. It
// names ops by their positions.
type schedule struct {
	block *ir.Block
	ops   []ir.Op
	// needs has the ops whose values an op uses, and follows those whose effects come before its own.
	needs, follows [][]int
	// groups are in the order of their first ops, and their ops in that of the block.
	groups [][]int
}

func newSchedule(a *analysis.Analysis, block *ir.Block) *schedule {
	n := block.NumOps()
	s := &schedule{block: block, ops: make([]ir.Op, 0, n), needs: make([][]int, n), follows: make([][]int, n)}
	order := a.Order(block)
	var position ordered.Map[ir.Op, int]
	for op := range block.Ops() {
		i := len(s.ops)
		for _, v := range ir.Inputs(op) {
			if def := position.Find(v.Def()); def != nil {
				s.needs[i] = append(s.needs[i], *def)
			}
		}
		for _, earlier := range order.Predecessors(op) {
			s.follows[i] = append(s.follows[i], position.Get(earlier))
		}
		position.Set(op, i)
		s.ops = append(s.ops, op)
	}
	return s
}

func (s *schedule) predecessors(i int) []int { return append(slices.Clip(s.needs[i]), s.follows[i]...) }

// gather returns the ops of each group, and makes room for them where its last one is: of the
// ops in between, those that depend on the group move below that. The caller moves the group there.
// It fails, and changes nothing, if the group depends on one of those in turn.
func (s *schedule) gather() ([][]ir.Op, error) {
	// A group is one node, which has the position of its last op.
	node, sizes := intlist.Span(0, len(s.ops)), slices.Repeat([]int{1}, len(s.ops))
	gathered := make([][]ir.Op, len(s.groups))
	for g, group := range s.groups {
		last := group[len(group)-1]
		for _, i := range group {
			node[i], sizes[i] = last, 0
		}
		gathered[g], sizes[last] = intlist.Pick(s.ops, group), len(group)
	}
	sorted, waits := s.sort(node)
	for i := range s.ops {
		for _, p := range s.predecessors(i) {
			if waits[node[p]] > 0 && node[p] != node[i] && sizes[node[i]] > 1 {
				return nil, ir.Errorf(s.ops[p], "the op must run after one op of a cluster and before another, %s, so the cluster cannot be one op", s.ops[i].OpName())
			}
		}
	}
	for _, n := range sorted {
		if sizes[n] > 0 {
			s.block.Append(s.ops[n])
		}
	}
	return gathered, nil
}

// sort returns the nodes in the order that keeps to their positions as far as their edges
// allow. Those on or behind a cycle are left out, and have edges left that they wait for.
func (s *schedule) sort(node []int) (sorted, waits []int) {
	waits = make([]int, len(node))
	successors := make([][]int, len(node))
	for i, to := range node {
		for _, p := range s.predecessors(i) {
			if from := node[p]; from != to {
				successors[from] = append(successors[from], to)
				waits[to]++
			}
		}
	}
	for turn := range node {
		if waits[turn] > 0 {
			continue
		}
		for ready := (&positions{turn}); ready.Len() > 0; {
			n := heap.Pop(ready).(int)
			sorted = append(sorted, n)
			for _, next := range successors[n] {
				if waits[next]--; waits[next] == 0 && next < turn {
					heap.Push(ready, next)
				}
			}
		}
	}
	return sorted, waits
}

// positions is a heap with the earliest on top.
type positions []int

func (h positions) Len() int           { return len(h) }
func (h positions) Less(i, j int) bool { return h[i] < h[j] }
func (h positions) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *positions) Push(x any)        { *h = append(*h, x.(int)) }

func (h *positions) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
