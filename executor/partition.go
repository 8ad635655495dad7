package executor

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
)

// partition returns the ops of a waiting run in parts, in an order in which they may run.
// Arithmetic, which is compiled for each size, gets parts that hold as little else as can
// be: other ops often bring sizes that vary more, and need no compiling.
func (r *waitingRun) partition(ops []ir.Op) (parts [][]ir.Op) {
	needs := dependencies(ops)
	follows := r.arithmetic(ops, needs)
	precedes := slices.Clone(follows)
	for i := range ops {
		follows[i] = follows[i] || slices.ContainsFunc(needs[i], func(j int) bool { return follows[j] })
	}
	for i := len(ops) - 1; i >= 0; i-- {
		for _, j := range needs[i] {
			precedes[j] = precedes[j] || precedes[i]
		}
	}
	addExact := func(wanted func(i int) bool) {
		parts = append(parts, nil)
		for i, op := range ops {
			if last := len(parts) - 1; wanted(i) && r.isRepeatable(op) {
				parts[last] = append(parts[last], op)
			} else if wanted(i) { // it waits for nothing, and so gets no segment
				parts = append(parts, []ir.Op{op}, nil)
			}
		}
	}
	addExact(func(i int) bool { return !follows[i] })
	for _, group := range connected(needs, func(i int) bool { return follows[i] && precedes[i] }) {
		parts = append(parts, intlist.Pick(ops, group))
	}
	addExact(func(i int) bool { return follows[i] && !precedes[i] })
	return parts
}

// arithmetic says which ops wait to be compiled, because they could not be interpreted or are
// next to such a one, whose kernel they may join.
func (r *waitingRun) arithmetic(ops []ir.Op, needs [][]int) []bool {
	is := make([]bool, len(ops))
	for _, group := range connected(needs, func(i int) bool { return r.waits[ops[i]] && !r.isExact(ops[i]) }) {
		compiled := slices.ContainsFunc(group, func(i int) bool { return !r.roundsOnce(ops[i]) })
		for _, i := range group {
			is[i] = compiled
		}
	}
	return is
}

// dependencies returns, for each op, the numbers of those that must run before it: the makers
// of its inputs, the last op that writes and, if it writes, the ops with effects since.
func dependencies(ops []ir.Op) [][]int {
	numbers, needs := map[*ir.Value]int{}, make([][]int, len(ops))
	var writer, readers []int
	for i, op := range ops {
		needs[i] = slices.Clone(writer)
		for _, v := range ir.Inputs(op) {
			if maker, ok := numbers[v]; ok {
				needs[i] = append(needs[i], maker)
			}
		}
		if effects := ir.EffectsOf(op); effects&ir.Writes != 0 {
			needs[i], writer, readers = append(needs[i], readers...), []int{i}, nil
		} else if effects != 0 {
			readers = append(readers, i)
		}
		for _, v := range op.AllResults() {
			numbers[v] = i
		}
	}
	return needs
}

// connected returns the wanted ops in groups that no dependency links, each in order.
func connected(needs [][]int, wanted func(i int) bool) (groups [][]int) {
	leaders := intlist.Repeat(-1, len(needs)) // each leads to the first op of its group
	first := func(i int) int {
		for leaders[i] != i {
			i, leaders[i] = leaders[i], leaders[leaders[i]]
		}
		return i
	}
	for i := range needs {
		if !wanted(i) {
			continue
		}
		leaders[i] = i
		for _, j := range needs[i] {
			if leaders[j] >= 0 {
				a, b := first(i), first(j)
				leaders[max(a, b)] = min(a, b)
			}
		}
	}
	places := map[int]int{}
	for i, leader := range leaders {
		if leader == i {
			places[i], groups = len(groups), append(groups, nil)
		}
		if leader >= 0 {
			groups[places[first(i)]] = append(groups[places[first(i)]], i)
		}
	}
	return groups
}
