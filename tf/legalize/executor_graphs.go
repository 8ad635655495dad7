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
	var replicas []string
	for node := range graph.Body.Entry().Ops() {
		if island, ok := node.(*tfexecutor.IslandOp); !ok && node != graph.Fetch() {
			return graph.Schedule()
		} else if ok && exchanges(island, isHostHalf) != nil {
			replicas = append(replicas, replicaOf(island))
		}
	}
	slices.Sort(replicas)
	for _, replica := range slices.Backward(slices.Compact(replicas)) { // the outer ones last
		if err := overlap(graph, replica); err != nil {
			return err
		}
	}
	return graph.Dissolve()
}
