package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/passes/graph"
)

// updates returns a loop whose body has about n ops: one chain of updates to a variable if
// it is deep, and else an update to each of many.
func updates(n int, deep bool) string {
	var text strings.Builder
	text.WriteString(aliases + `
		func.func @step(%x: !f) -> !f {
		  %y = "tf.While"(%x) {cond = @cond, body = @body, is_stateless = false} : (!f) -> !f
		  return %y : !f
		}
		func.func private @cond(%x: !f) -> !f { return %x : !f }
		func.func private @body(%x0: !f) -> !f {
	`)
	for i := range n / 4 {
		name, input := i, 0
		if deep {
			name, input = 0, i
		}
		fmt.Fprintf(&text, `%%h%[1]d = "tf.VarHandleOp"() {shared_name = "v%[2]d"} : () -> !r
			%%r%[1]d = "tf.ReadVariableOp"(%%h%[1]d) : (!r) -> !f
			%%x%[4]d = "tf.AddV2"(%%r%[1]d, %%x%[3]d) : (!f, !f) -> !f
			"tf.AssignVariableOp"(%%h%[1]d, %%x%[4]d) : (!r, !f) -> ()
		`, i, name, input, i+1)
	}
	fmt.Fprintf(&text, "return %%x%d : !f }", n/4)
	return text.String()
}

func BenchmarkScaling(b *testing.B) {
	wrapped := rewrite.Pipeline{graph.FunctionalToExecutor()}
	ordered := rewrite.Pipeline{wrapped, graph.SplitIntoIslandPerOp(), graph.UpdateControlDependencies()}
	for _, c := range []struct{ prepare, pass rewrite.Pass }{
		{rewrite.Pipeline{}, graph.FunctionalToExecutor()},
		{wrapped, graph.BreakUpIslands()},
		{wrapped, graph.SplitIntoIslandPerOp()},
		{ordered, graph.UpdateControlDependencies()},
		{ordered, graph.ConvertControlToDataOutputs()},
		{ordered, graph.IslandCoarsening()},
		{ordered, graph.Pruning()},
		{ordered, graph.ExecutorToFunctional()},
	} {
		for _, shape := range []string{"deep", "wide"} {
			b.Run(c.pass.Name()+"/"+shape, func(b *testing.B) {
				passtest.Scaling(b, c.pass, func(ops int) string {
					module := rewritetest.Parse(b, updates(ops, shape == "deep"))
					require.NoError(b, c.prepare.Run(b.Context(), module))
					return ir.Text(module)
				})
			})
		}
	}
}
