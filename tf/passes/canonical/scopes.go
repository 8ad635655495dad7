package canonical

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/tfdevice"
	"github.com/tfir/tfir/tf/tfexecutor"
)

// scopePatterns returns the patterns that dissolve graphs, islands and launches which order or place nothing.
func scopePatterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.For("tf-executor-dissolve-graph", dissolveGraph),
		rewrite.For("tf-executor-empty-island", emptyIsland),
		rewrite.For("tf-executor-idle-nodes", idleNodes).Only(func(info *ir.OpInfo) bool { return info.Dialect() == "tf_executor" }),
		// XLA cannot hand strings through a cluster.
		rewrite.For("tf-device-outer-strings", outerResults[*tfdevice.ClusterOp](func(v *ir.Value) bool { return v.Type().DType() == tensor.String })),
		rewrite.For("tf-device-empty-launch", func(op *tfdevice.LaunchOp, rw *rewrite.Rewriter) error {
			body := op.Body.Entry()
			if body.First() != body.Last() {
				return rw.Skip("it holds ops")
			}
			return rw.Replace(op, body.Last().AllOperands()...)
		}),
	}
}

// dissolveGraph inlines a graph of no node, or of one island.
func dissolveGraph(op *tfexecutor.GraphOp, rw *rewrite.Rewriter) error {
	body := op.Body.Entry()
	if fetch := body.Last(); body.First() != fetch {
		island, ok := body.First().(*tfexecutor.IslandOp)
		if !ok || island.NextOp() != fetch {
			return rw.Skip("the graph is not one island")
		}
		for i, v := range rw.InlineBlock(island.Body.Entry()) {
			rw.ReplaceUses(island.Outputs[i], v)
		}
	}
	return rw.Replace(op, body.Last().AllOperands()[:op.NumResults()]...)
}

// emptyIsland removes an island without ops that hands on one edge.
func emptyIsland(op *tfexecutor.IslandOp, rw *rewrite.Rewriter) error {
	yield := op.Body.Entry().Last()
	switch {
	case yield.PrevOp() != nil || len(op.Controls)+len(op.Outputs) != 1:
		return rw.Skip("the island does more than hand on an edge")
	case len(op.Controls) == 1:
		return rw.Replace(op, op.Controls[0])
	case !op.Done.Unused():
		return rw.Skip("the island turns data into a control edge")
	}
	return rw.Replace(op, yield.OperandAt(0), nil)
}

// idleNodes removes the nodes that wait for nothing and do nothing, with the edges from them.
func idleNodes(op ir.Op, rw *rewrite.Rewriter) error {
	if isIdle(op) && ir.Unused(op) {
		return rw.Erase(op)
	}
	operands := slices.DeleteFunc(op.AllOperands(), func(v *ir.Value) bool { return isIdle(v.Def()) })
	if len(operands) == op.NumOperands() {
		return rw.Skip("it waits for no idle node")
	}
	freed, err := rw.Rebuild(op, operands, ir.TypesOf(op.AllResults()))
	if err != nil {
		return err
	}
	return rw.Replace(op, freed.AllResults()...)
}

func isIdle(node ir.Op) bool {
	switch node := node.(type) {
	case *tfexecutor.ControlTriggerOp:
		return node.NumOperands() == 0
	case *tfexecutor.IslandOp:
		return len(node.Controls)+len(node.Outputs) == 0 && node.Body.Entry().Last().PrevOp() == nil
	}
	return false
}
