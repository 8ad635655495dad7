package graph

import (
	"context"
	"iter"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf/analysis"
	"github.com/tfir/tfir/tf/tfexecutor"
)

// soleGraph returns the graph that is all of fn's body, or nil.
func soleGraph(fn *ir.FuncOp) *tfexecutor.GraphOp {
	if len(fn.Body.Blocks()) != 1 {
		return nil
	}
	graph, _ := fn.Body.Entry().First().(*tfexecutor.GraphOp)
	if graph == nil || graph.NextOp() != fn.Body.Entry().Last() {
		return nil
	}
	return graph
}

// onFunctionGraphs returns a pass that hands run the graphs of all functions with a
// body, together, or refuses if one of those is more than a graph.
func onFunctionGraphs(name string, run func([]*tfexecutor.GraphOp) error) rewrite.Pass {
	return rewrite.NewPass(name, func(ctx context.Context, root ir.Op) error {
		var graphs []*tfexecutor.GraphOp
		err := rewrite.NewPass(name, func(_ context.Context, fn *ir.FuncOp) error {
			if graph := soleGraph(fn); graph != nil {
				graphs = append(graphs, graph)
			} else if fn.Body.Entry() != nil {
				return ir.Errorf(fn, "the body of @%s must be one tf_executor.graph and a return", fn.Name)
			}
			return nil
		}).Run(ctx, root)
		if err != nil {
			return err
		}
		return run(graphs)
	})
}

// onOuterGraphs returns a pass that runs on the graphs in the functions that are wanted, but
// not on those inside other graphs.
func onOuterGraphs(name string, wanted func(*ir.FuncOp) bool, run func(*tfexecutor.GraphOp) error) rewrite.Pass {
	onGraphs := rewrite.NewPass(name, func(_ context.Context, graph *tfexecutor.GraphOp) error { return run(graph) })
	return rewrite.NewPass(name, func(ctx context.Context, fn *ir.FuncOp) error {
		if !wanted(fn) {
			return nil
		}
		return onGraphs.Run(ctx, fn)
	})
}

func always(*ir.FuncOp) bool { return true }

// checkExportable reports what keeps the graphs of functions from having one node for
// each op, as a GraphDef has.
func checkExportable(graphs []*tfexecutor.GraphOp) error {
	for _, graph := range graphs {
		if end := graph.NextOp(); !slices.Equal(end.AllOperands(), graph.Results) {
			return ir.Errorf(end, "the function must return the results of its graph, in order")
		}
		for island := range islands(graph) {
			if island.Wrapped() == nil {
				return ir.Errorf(island, "each island must wrap one op and yield its results")
			}
			if _, err := analysis.Branches(island.Wrapped()); err != nil {
				return err
			}
		}
	}
	return nil
}

func islands(graph *tfexecutor.GraphOp) iter.Seq[*tfexecutor.IslandOp] {
	return func(yield func(*tfexecutor.IslandOp) bool) {
		for node := range graph.Body.Entry().Ops() {
			if island, ok := node.(*tfexecutor.IslandOp); ok && !yield(island) {
				return
			}
		}
	}
}

// contents yields the ops of an island without its yield. The loop may move them out.
func contents(island *tfexecutor.IslandOp) iter.Seq[ir.Op] {
	return func(yield func(ir.Op) bool) {
		for op := range island.Body.Entry().Ops() {
			if op.Info().Has(ir.Terminator) || !yield(op) {
				return
			}
		}
	}
}

// nodeAround returns the node of the graph's block that is or holds op.
func nodeAround(op ir.Op, block *ir.Block) ir.Op {
	for op.Block() != block {
		op = op.ParentOp()
	}
	return op
}

// addControls makes node wait for more controls.
func addControls(node tfexecutor.Node, controls ...*ir.Value) error {
	return tfexecutor.SetControls(node, append(tfexecutor.Controls(node), controls...)...)
}
