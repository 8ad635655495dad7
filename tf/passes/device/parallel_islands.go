package device

import (
	"cmp"
	"context"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf/tfdevice"
	"github.com/tfir/tfir/tf/tfexecutor"
)

var _ = registerWithIslands("give each region of a parallel_execute an island", ParallelExecuteToIslands)

// ParallelExecuteToIslands returns the pass "tf-parallel-execute-to-islands". It replaces each
// island that wraps a [tfdevice.ParallelExecuteOp] by one for each region. Every island of the
// function must wrap one op.
func ParallelExecuteToIslands(form Islands) rewrite.Pass {
	return rewrite.NewPass("tf-parallel-execute-to-islands", func(ctx context.Context, fn *ir.FuncOp) error {
		f := newFork(form, "p")
		for _, island := range islandsIn(fn) {
			switch op := island.Wrapped().(type) {
			case nil:
				return ir.Errorf(island, "the island must wrap one op, and yield just its results")
			case *tfdevice.ParallelExecuteOp:
				bodies := make([]*ir.Region, len(op.Regions))
				for i, region := range op.Regions {
					bodies[i] = region.Take()
				}
				if err := cmp.Or(ctx.Err(), f.replace(island, bodies, allOutputs)); err != nil {
					return err
				}
			}
		}
		return f.finish()
	})
}

func allOutputs(islands []*tfexecutor.IslandOp) (outputs []*ir.Value) {
	for _, island := range islands {
		outputs = append(outputs, island.Outputs...)
	}
	return outputs
}
