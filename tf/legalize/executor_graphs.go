package legalize

import (
	"context"
	"slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf/tfexecutor"
)

// lowerGraphs returns the pass that makes executor graphs ready to run. One of islands
// dissolves, so that its ops fuse. One with TensorFlow 1's control flow is scheduled.
func lowerGraphs() rewrite.Pass {
	return rewrite.NewPass("lower-executor-graphs", func(_ context.Context, root ir.Op) error {
		var graphs []*tfexecutor.GraphOp
		for op := range ir.Walk(root) {
			if graph, ok := op.(*tfexecutor.GraphOp); ok {
				graphs = append(graphs, graph)
			}
		}
		for _, graph := range slices.Backward(graphs) {
			if err := lowerGraph(graph); err != nil {
				return err
			}
		}
		return nil
	})
}

func lowerGraph(graph *tfexecutor.GraphOp) error {
	var islands []*tfexecutor.IslandOp
	for node := range graph.Body.Entry().Ops() {
		if island, ok := node.(*tfexecutor.IslandOp); ok {
			islands = append(islands, island)
		} else if node != graph.Fetch() {
			return graph.Schedule()
		}
	}
	if slices.ContainsFunc(islands, func(island *tfexecutor.IslandOp) bool { return exchanges(island, isHostHalf) != nil }) {
		return overlap(graph, islands)
	}
	return graph.Dissolve()
}
