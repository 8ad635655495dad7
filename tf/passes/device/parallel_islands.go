package device

import (
	"cmp"
	"context"
	"strconv"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf/analysis"
	"github.com/tfir/tfir/tf/passes/internal/outline"
	"github.com/tfir/tfir/tf/tfdevice"
	"github.com/tfir/tfir/tf/tfexecutor"
)

var _ = rewrite.RegisterWithOptions("give each region of a parallel_execute an island", withIslands(ParallelExecuteToIslands))

// ParallelExecuteToIslands returns the pass "tf-parallel-execute-to-islands". It replaces each
// island that wraps a [tfdevice.ParallelExecuteOp] by one for each region. Every island of the
// function must wrap one op.
func ParallelExecuteToIslands(form Islands) rewrite.Pass {
	return rewrite.NewPass("tf-parallel-execute-to-islands", func(ctx context.Context, fn *ir.FuncOp) error {
		f, islands := newFork(form), islandsIn(fn)
		var groups map[ir.Op]int
		if form == IslandPerOp {
			groups = numberGroups(islands)
		}
		for _, island := range islands {
			ir.LookAhead(island)
			switch op := island.Wrapped().(type) {
			case nil:
				return ir.Errorf(island, "the island must wrap one op, and yield just its results")
			case *tfdevice.ParallelExecuteOp:
				bodies := make([]*ir.Region, len(op.Regions))
				for i, region := range op.Regions {
					bodies[i] = region.Take()
				}
				if err := cmp.Or(ctx.Err(), f.replace(island, "p"+strconv.Itoa(groups[island]), bodies, allOutputs)); err != nil {
					return err
				}
			}
		}
		return f.finish()
	})
}

// numberGroups returns the number of the group of each island that wraps a parallel_execute.
// TensorFlow calls them all 0, so that neighbours are taken for one group, whose branches are
// unordered. Here the number goes up where that would lose an order of effects.
func numberGroups(islands []*tfexecutor.IslandOp) map[ir.Op]int {
	a, groups := analysis.New(), map[ir.Op]int{}
	hasEffects := map[ir.Op]bool{} // for an island, whether its group has any so far
	for _, island := range islands {
		parallel, ok := island.Wrapped().(*tfdevice.ParallelExecuteOp)
		if !ok {
			continue
		}
		for inner := range outline.InnermostFirst(parallel.Regions...) {
			hasEffects[island] = hasEffects[island] || len(a.Accesses(inner)) > 0
		}
		previous, ok := island.PrevOp().(*tfexecutor.IslandOp)
		if !ok {
			continue
		}
		if outer := text(previous.Body.Entry().First(), analysis.ParallelAttr); outer != "" && outer != text(parallel, analysis.ParallelAttr) {
			continue // the group ends with the branch around it
		}
		if groups[island] = groups[previous]; hasEffects[island] && hasEffects[previous] {
			groups[island]++
		}
		hasEffects[island] = hasEffects[island] || hasEffects[previous]
	}
	return groups
}

func allOutputs(islands []*tfexecutor.IslandOp) (outputs []*ir.Value) {
	for _, island := range islands {
		outputs = append(outputs, island.Outputs...)
	}
	return outputs
}
