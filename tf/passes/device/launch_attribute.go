package device

import (
	"cmp"
	"context"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf/analysis"
	"github.com/tfir/tfir/tf/passes/graph"
	"github.com/tfir/tfir/tf/passes/internal/outline"
	"github.com/tfir/tfir/tf/tfdevice"
)

var _ = rewrite.RegisterWithOptions("replace each launch by its ops, with its device as their attribute", withIslands(LaunchToDeviceAttribute))

// LaunchToDeviceAttribute returns the pass "tf-launch-to-device-attribute", which undoes
// [ClusterFormation]. Every tf op inside a launch gets its device, and it is an error if one has
// another. [IslandPerOp] then applies to all the function's islands.
func LaunchToDeviceAttribute(form Islands) rewrite.Pass {
	return rewrite.NewPass("tf-launch-to-device-attribute", func(ctx context.Context, fn *ir.FuncOp) error {
		for op := range outline.InnermostFirst(fn.Body) {
			if launch, ok := op.(*tfdevice.LaunchOp); ok {
				if err := cmp.Or(ctx.Err(), placeContents(launch)); err != nil {
					return err
				}
				launch.Dissolve()
			}
		}
		if form == IslandPerOp {
			for _, island := range islandsIn(fn) {
				if err := graph.SplitIsland(island); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func placeContents(launch *tfdevice.LaunchOp) error {
	device, branch := ir.Attribute(ir.StringAttr(launch.Device)), launch.Attr(analysis.ParallelAttr)
	for op := range ir.Walk(launch) {
		if op.Info().Dialect() != "tf" {
			continue
		}
		if own := op.Attr(deviceAttr); own != nil && !ir.AttrEqual(own, ir.StringAttr("")) && !ir.AttrEqual(own, device) {
			return ir.Errorf(op, "the op's device is %s, but that of its launch is %q", ir.AttrString(own), launch.Device)
		}
		if annotate(op, deviceAttr, device); branch != nil {
			annotate(op, analysis.ParallelAttr, branch)
		}
	}
	return nil
}
