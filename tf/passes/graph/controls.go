package graph

import (
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf/analysis"
	"github.com/tfir/tfir/tf/tfexecutor"
)

var _ = rewrite.Register(UpdateControlDependencies(), "replace control edges by those that effects need")

// UpdateControlDependencies returns the pass "tf-executor-update-control-dependencies".
// Each function must be one graph whose islands wrap one op. The controls of its islands
// and its fetch become those that [analysis.Analysis.Order] finds, taking the islands to
// be in program order.
func UpdateControlDependencies() rewrite.Pass {
	return onFunctionGraphs("tf-executor-update-control-dependencies", func(graphs []*tfexecutor.GraphOp) error {
		if err := checkExportable(graphs); err != nil {
			return err
		}
		a := analysis.New()
		for _, graph := range graphs {
			order := a.Order(graph.Body.Entry())
			for island := range islands(graph) {
				if err := follow(island, order); err != nil {
					return err
				}
			}
			if err := follow(graph.Fetch(), order); err != nil {
				return err
			}
		}
		return nil
	})
}

func follow(node tfexecutor.Node, order *analysis.Order) error {
	var controls []*ir.Value
	for _, before := range order.Predecessors(node) {
		if island, ok := before.(*tfexecutor.IslandOp); ok {
			controls = append(controls, island.Done)
		}
	}
	return tfexecutor.SetControls(node, controls...)
}
