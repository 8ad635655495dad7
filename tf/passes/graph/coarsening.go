package graph

import (
	"slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf/tfexecutor"
)

var _ = rewrite.Register(IslandCoarsening(), "merge islands along their edges")

// IslandCoarsening returns the pass "tf-executor-island-coarsening". It merges an island
// into its first user or its last input, for as long as one of those is an island, which
// can make no cycle. The islands that feed the fetch are merged too.
func IslandCoarsening() rewrite.Pass {
	return onOuterGraphs("tf-executor-island-coarsening", always, coarsen)
}

func coarsen(graph *tfexecutor.GraphOp) error {
	b := builder.New(nil)
	fetchThroughIsland(b, graph.Fetch())
	g := newGrouping(edgesOf(graph, func(_ int32, op ir.Op) {
		if isGraphIn(op, graph) {
			b.Fail(coarsen(op.(*tfexecutor.GraphOp)))
		}
	}))
	defer g.release()
	for g.sweep() {
	}
	for i := range g.nodes {
		if g.first[i] != g.last[i] && g.leader(int32(i)) == int32(i) {
			g.merge(b, int32(i))
		}
	}
	return b.Err()
}

// fetchThroughIsland puts an empty island between the fetch and its inputs, as a user
// that they have in common.
func fetchThroughIsland(b *builder.Builder, fetch *tfexecutor.FetchOp) {
	b.SetBefore(fetch)
	b.SetLoc(fetch.Loc())
	controls := tfexecutor.Controls(fetch)
	data := fetch.Operands[:len(fetch.Operands)-len(controls)]
	island := tfexecutor.NewIsland(b, controls, func() []*ir.Value { return data })
	fetch.Operands = island.AllResults()[:len(data)+min(len(controls), 1)]
	b.Fail(ir.Sync(fetch))
}

const none = -1

// grouping divides the nodes into groups that are to become one island each. A group is
// known by its leader, the member whose place in the graph that island takes.
type grouping struct {
	*edges
	users  [][]int32
	parent []int32 // towards the leader
	// The members in the order of their ops: a list from first to last, which only a
	// leader has, linked by next.
	first, last, next []int32
}

func newGrouping(e *edges) *grouping {
	n := len(e.nodes)
	g := &grouping{edges: e, users: make([][]int32, n), parent: make([]int32, n), next: slices.Repeat([]int32{none}, n)}
	for i := range int32(n) {
		g.parent[i] = i
		for _, input := range e.inputs[i] {
			g.users[input] = append(g.users[input], i)
		}
	}
	g.first, g.last = slices.Clone(g.parent), slices.Clone(g.parent)
	return g
}

func (g *grouping) leader(i int32) int32 {
	for g.parent[i] != i {
		g.parent[i] = g.parent[g.parent[i]]
		i = g.parent[i]
	}
	return i
}

func (g *grouping) isIsland(i int32) bool {
	_, ok := g.nodes[i].(*tfexecutor.IslandOp)
	return ok
}

// sweep moves each group down into its first user and then up into its last input, and
// reports whether any moved. A group only joins one that has had its turn, so each half
// looks at an edge once.
func (g *grouping) sweep() (moved bool) {
	n := int32(len(g.nodes))
	for i := n - 1; i >= 0; i-- {
		if user := g.nearest(i, g.users); user != none {
			g.next[g.last[i]], g.first[user], g.parent[i], moved = g.first[user], g.first[i], user, true
		}
	}
	for i := range n {
		if input := g.nearest(i, g.inputs); input != none {
			g.next[g.last[input]], g.last[input], g.parent[i], moved = g.first[i], g.last[i], input, true
		}
	}
	return moved
}

// nearest returns the closest of the neighbours of the group that i leads, if both are
// groups of islands. The neighbours all lie on one side of it.
func (g *grouping) nearest(i int32, neighbours [][]int32) int32 {
	if g.parent[i] != i || !g.isIsland(i) {
		return none
	}
	distance := func(j int32) int32 { return max(i-j, j-i) }
	nearest := int32(none)
	for member := g.first[i]; member != none; member = g.next[member] {
		for _, neighbour := range neighbours[member] {
			if j := g.leader(neighbour); j != i && (nearest == none || distance(j) < distance(nearest)) {
				nearest = j
			}
		}
	}
	if nearest == none || !g.isIsland(nearest) {
		return none
	}
	return nearest
}

// merge replaces the islands of a group by one, which yields what is used outside them.
func (g *grouping) merge(b *builder.Builder, leader int32) {
	place, body, done := g.nodes[leader], ir.NewBlock(), ir.Placeholder(tfexecutor.Control)
	var controls, outputs, yielded []*ir.Value
	var awaited ordered.Set[*ir.Value]
	for member := g.first[leader]; member != none; member = g.next[member] {
		island := g.nodes[member].(*tfexecutor.IslandOp)
		for _, control := range island.Controls {
			if control != done && awaited.Add(control) {
				controls = append(controls, control)
			}
		}
		for i, output := range island.Outputs {
			inner := island.Yield().Operands[i]
			for use := range output.Uses() {
				if g.leader(numberOf(nodeAround(use.User(), place.Block()))) == leader {
					use.Set(inner)
				}
			}
			if !output.Unused() {
				outputs, yielded = append(outputs, output), append(yielded, inner)
			}
		}
		for op := range contents(island) {
			body.Append(op)
		}
		if island.Done.ReplaceAllUsesWith(done); member != leader {
			ir.Erase(island)
			g.nodes[member] = nil
		}
	}
	b.SetLoc(place.Loc())
	b.SetEnd(body)
	builder.Create(b, &tfexecutor.YieldOp{Operands: yielded})
	b.SetBefore(place)
	merged := builder.Create(b, &tfexecutor.IslandOp{Controls: controls, Body: ir.NewRegion(body)})
	for i, output := range merged.Outputs {
		outputs[i].ReplaceAllUsesWith(output)
	}
	done.ReplaceAllUsesWith(merged.Done)
	ir.Erase(place)
	g.nodes[leader], *merged.Mark() = merged, uint32(leader)
}
