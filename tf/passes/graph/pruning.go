package graph

import (
	"flag"
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf/analysis"
	"github.com/tfir/tfir/tf/tfexecutor"
)

var _ = rewrite.RegisterWithOptions("remove the nodes that a graph's fetch does not reach", func(options *flag.FlagSet) rewrite.Pass {
	names := options.String("ops-to-preserve", "", "the names of ops to keep, separated by commas")
	return pruning(func() []string { return strings.Split(*names, ",") })
})

// Pruning returns the pass "tf-executor-graph-pruning". It removes the nodes from which no
// edge leads to the fetch, whatever their effects. Islands stay that hold an op with one of
// the given names, or one that [analysis.MustRun]. It skips a function @main without the
// attribute tf.entry_function, whose fetches have not been chosen.
func Pruning(preserve ...string) rewrite.Pass { return pruning(func() []string { return preserve }) }

func pruning(preserve func() []string) rewrite.Pass {
	hasFetches := func(fn *ir.FuncOp) bool { return fn.Name != "main" || fn.Attr("tf.entry_function") != nil }
	return onOuterGraphs("tf-executor-graph-pruning", hasFetches, func(graph *tfexecutor.GraphOp) error {
		prune(graph, preserve())
		return nil
	})
}

func prune(graph *tfexecutor.GraphOp, preserve []string) {
	var roots []int32
	e := edgesOf(graph, func(node int32, op ir.Op) {
		if isGraphIn(op, graph) {
			prune(op.(*tfexecutor.GraphOp), preserve)
		}
		if analysis.MustRun(op) || slices.Contains(preserve, op.OpName()) && op.Block() != graph.Body.Entry() {
			roots = append(roots, node)
		}
	})
	needed := make([]bool, len(e.nodes))
	var pending []int32
	need := func(nodes ...int32) {
		for _, i := range nodes {
			if !needed[i] {
				needed[i], pending = true, append(pending, i)
			}
		}
	}
	need(append(roots, numberOf(graph.Fetch()))...)
	for next := 0; next < len(pending); next++ { //nolint:intrange // the list grows meanwhile
		need(e.inputs[pending[next]]...)
		if source, ok := e.nodes[pending[next]].(*tfexecutor.NextIterationSourceOp); ok {
			need(numberOf(source.Sink()))
		}
	}
	for i, node := range e.nodes {
		if *node.Mark() = 0; !needed[i] {
			ir.Erase(node)
		}
	}
}
