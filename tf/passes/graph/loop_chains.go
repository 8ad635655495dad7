package graph

import (
	"maps"
	"math"
	"slices"

	"github.com/tfir/tfir/tf/analysis"
	"github.com/tfir/tfir/tf/tfexecutor"
)

// chainsOf returns, for each group of resources that ops use together, the islands that
// use it. It reports false if an op's resources are unknown.
func chainsOf(a *analysis.Analysis, graph *tfexecutor.GraphOp) (chains [][]*tfexecutor.IslandOp, known bool) {
	parent := map[analysis.Resource]analysis.Resource{}
	leader := func(r analysis.Resource) analysis.Resource {
		for up, ok := parent[r]; ok; up, ok = parent[r] {
			if higher, ok := parent[up]; ok {
				parent[r] = higher
			}
			r = up
		}
		return r
	}
	var users []*tfexecutor.IslandOp
	var used []analysis.Resource // one by each of the users
	for island := range islands(graph) {
		for _, access := range a.Accesses(island) {
			switch r := access.Resource; {
			case r == analysis.Unknown:
				return nil, false
			case a.IsFresh(r):
			case len(users) == 0 || users[len(users)-1] != island:
				users, used = append(users, island), append(used, r)
			case leader(r) != leader(used[len(used)-1]):
				parent[leader(r)] = leader(used[len(used)-1])
			}
		}
	}
	byLeader := map[analysis.Resource][]*tfexecutor.IslandOp{}
	for i, island := range users {
		byLeader[leader(used[i])] = append(byLeader[leader(used[i])], island)
	}
	// TensorFlow numbers the resources that have no handle downwards from a large number.
	rank := func(r analysis.Resource) int {
		if a.HasHandle(r) {
			return int(r)
		}
		return math.MaxInt - int(r)
	}
	for _, r := range slices.SortedFunc(maps.Keys(byLeader), func(r, s analysis.Resource) int { return rank(r) - rank(s) }) {
		chains = append(chains, byLeader[r])
	}
	return chains, true
}
