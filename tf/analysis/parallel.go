package analysis

import (
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/tfexecutor"
)

// ParallelAttr is the attribute that places an op in a branch of each group of parallel
// regions that it came from, as in "r0:1,p0:0".
const ParallelAttr = "_parallel_execution_ids"

// Branch is one of the regions of a group, which all run at once.
type Branch struct{ Group, ID string }

// Branches returns what op's [ParallelAttr] says, which may be nothing.
func Branches(op ir.Op) ([]Branch, error) {
	text := stringAttr(op, ParallelAttr)
	if text == "" {
		return nil, nil
	}
	var branches []Branch
	for pair := range strings.SplitSeq(text, ",") {
		group, id, ok := strings.Cut(pair, ":")
		if !ok || group == "" || id == "" || strings.Contains(id, ":") {
			return nil, ir.Errorf(op, "%s is %q, want pairs of a group and a branch, such as \"r0:1,p0:0\"", ParallelAttr, text)
		}
		branches = append(branches, Branch{group, id})
	}
	return branches, nil
}

func branchesOfIsland(op ir.Op) []Branch {
	island, ok := op.(*tfexecutor.IslandOp)
	if !ok {
		return nil
	}
	branches, _ := Branches(island.Body.Entry().First()) // in no branch, it keeps its place
	return branches
}

// group is a group of parallel branches, of which a history has seen some. Each starts
// from the accesses before the group, and the cost of one goes by what it touches.
type group struct {
	Branch                       // the current one
	before   map[Resource]latest // what that has replaced
	finished int
	ends     map[Resource]branchEnds
}

// branchEnds is the last accesses to a resource in the finished branches that touched it.
type branchEnds struct {
	ops      []int
	branches int
}

func (g *group) remember(r Resource, l latest) {
	if _, saved := g.before[r]; !saved {
		g.before[r] = l
	}
}

// moveTo ends the branches that the next op is not in, and begins those that it is in.
func (h *history) moveTo(branches []Branch) {
	kept := 0
	for kept < len(h.groups) && slices.Contains(branches, h.groups[kept].Branch) {
		kept++
	}
	for len(h.groups) > kept {
		g := h.groups[len(h.groups)-1]
		h.endBranch(g)
		if i := slices.IndexFunc(branches, g.holds); i >= 0 && len(h.groups) == kept+1 {
			g.Branch = branches[i]
			break
		}
		h.endGroup(g)
	}
	for _, branch := range branches {
		if !slices.ContainsFunc(h.groups, func(g *group) bool { return g.holds(branch) }) {
			h.groups = append(h.groups, &group{Branch: branch, before: map[Resource]latest{}, ends: map[Resource]branchEnds{}})
			h.epoch++
		}
	}
}

func (g *group) holds(branch Branch) bool { return branch.Group == g.Group }

func (h *history) endBranch(g *group) {
	for r, old := range g.before {
		ends := g.ends[r]
		g.ends[r] = branchEnds{append(ends.ops, h.get(r).all()...), ends.branches + 1}
		h.put(r, old)
	}
	g.before = map[Resource]latest{}
	g.finished++
	h.epoch++
}

func (h *history) endGroup(g *group) {
	h.groups = h.groups[:len(h.groups)-1]
	for r, ends := range g.ends {
		if ends.branches < g.finished {
			ends.ops = append(ends.ops, h.get(r).all()...)
		}
		h.set(r, latest{writes: ends.ops, epoch: h.epoch})
	}
}
