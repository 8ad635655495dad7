package graph_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/passes/graph"
	"github.com/tfir/tfir/tf/tfexecutor"
)

const aliases = "!f = tensor<f32>\n!r = tensor<!tf_type.resource<tensor<f32>>>\n"

// randomProgram reads, writes and records, through handles of which some alias.
func randomProgram(random *rand.Rand) string {
	var text strings.Builder
	text.WriteString(aliases + `func.func @main(%h0: !r, %h1: !r, %x0: !f, %p: tensor<i1>) -> !f {
		%h2 = "tf.Identity"(%h0) : (!r) -> !r
		%h3 = "tf.VarHandleOp"() {container = "", shared_name = "w"} : () -> !r
		%h4 = "tf.VarHandleOp"() {container = "", shared_name = "w"} : () -> !r
	`)
	forms := []string{
		`$Y = "tf.ReadVariableOp"($H) : (!r) -> !f`,
		`$Y = "tf.ReadVariableOp"($H) : (!r) -> !f`,
		`$Y = "tf.Sub"($X, %x0) : (!f, !f) -> !f`,
		`"tf.AssignVariableOp"($H, $X) : (!r, !f) -> ()`,
		`"tf.AssignAddVariableOp"($H, $X) : (!r, !f) -> ()`,
		`"tf.Record"($X) : (!f) -> ()`,
		`"tf.IfRegion"(%p) ({ "tf.AssignVariableOp"($H, $X) : (!r, !f) -> () "tf.Yield"() : () -> () },
			{ "tf.Yield"() : () -> () }) {is_stateless = false} : (tensor<i1>) -> ()`,
	}
	values := 1
	for range 14 {
		form := forms[random.IntN(len(forms))]
		text.WriteString(strings.NewReplacer("$H", fmt.Sprintf("%%h%d", random.IntN(5)), "$X", fmt.Sprintf("%%x%d", random.IntN(values)),
			"$Y", fmt.Sprintf("%%x%d", values)).Replace(form) + "\n")
		values += strings.Count(form, "$Y")
	}
	fmt.Fprintf(&text, "return %%x%d : !f }", values-1)
	return text.String()
}

// latestFirst puts each graph's nodes in the order that its edges allow and that is
// furthest from the one it has, so that a missing edge shows.
var latestFirst = rewrite.NewPass("latest-first", func(_ context.Context, g *tfexecutor.GraphOp) error {
	block, fetch := g.Body.Entry(), g.Fetch()
	left := slices.Collect(block.Ops())
	for left = left[:len(left)-1]; len(left) > 0; {
		i := len(left) - 1
		for slices.ContainsFunc(ir.Inputs(left[i]), func(v *ir.Value) bool { return slices.Contains(left, v.Def()) }) {
			i--
		}
		block.Insert(left[i], fetch)
		left = slices.Delete(left, i, i+1)
	}
	return nil
})

func TestControlEdgesKeepEffectsInAnySchedule(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 15 {
		before := rewritetest.Parse(t, randomProgram(random))
		for _, passes := range []rewrite.Pipeline{
			{graph.BreakUpIslands(), latestFirst},
			{graph.SplitIntoIslandPerOp(), graph.UpdateControlDependencies(), latestFirst},
			{graph.BreakUpIslands(), latestFirst, graph.IslandCoarsening(), graph.ExecutorToFunctional()},
		} {
			passtest.Runner{}.SameBehaviour(t, before, rewritetest.Run(t, before, rewrite.Pipeline{graph.FunctionalToExecutor(), passes}))
		}
	}
}

func TestASharedConditionIsCopiedForTheLoopThatGainsAChain(t *testing.T) {
	before := rewritetest.Run(t, rewritetest.Parse(t, aliases+`
		func.func @main(%v: !r, %x: !f) -> !f {
		  %a:2 = "tf.While"(%v, %x) {cond = @small, body = @store, is_stateless = false} : (!r, !f) -> (!r, !f)
		  %b:2 = "tf.While"(%v, %x) {cond = @small, body = @grow, is_stateless = true} : (!r, !f) -> (!r, !f)
		  return %b#1 : !f
		}
		func.func private @small(%v: !r, %x: !f) -> tensor<i1> {
		  %limit = "tf.Const"() {value = dense<9.0> : !f} : () -> !f
		  %p = "tf.Less"(%x, %limit) : (!f, !f) -> tensor<i1>
		  return %p : tensor<i1>
		}
		func.func private @grow(%v: !r, %x: !f) -> (!r, !f) {
		  %y = "tf.Exp"(%x) : (!f) -> !f
		  return %v, %y : !r, !f
		}
		func.func private @store(%v: !r, %x: !f) -> (!r, !f) {
		  "tf.AssignAddVariableOp"(%v, %x) : (!r, !f) -> ()
		  %y = "tf.Exp"(%x) : (!f) -> !f
		  return %v, %y : !r, !f
		}`), rewrite.Pipeline{graph.FunctionalToExecutor(), graph.SplitIntoIslandPerOp(), graph.UpdateControlDependencies()})
	after := rewritetest.Run(t, before, graph.ConvertControlToDataOutputs())
	for name, args := range map[string]int{"small": 2, "grow": 2, "small_0": 3, "store": 3} {
		fn, ok := after.Func(name)
		require.True(t, ok, name)
		require.Len(t, fn.Args(), args, name)
	}
	passtest.Runner{}.SameBehaviour(t, before, after)
}

func TestGraphsInsideIslandsGoFirst(t *testing.T) {
	before := rewritetest.Parse(t, aliases+`
		func.func @step(%x: !f) -> !f {
		  %r = tf_executor.graph {
		    %a, %c0 = tf_executor.island wraps "tf.Sin"(%x) : (!f) -> !f
		    %b, %c1 = tf_executor.island {
		      %inner = tf_executor.graph {
		        %dead, %c2 = tf_executor.island wraps "tf.Cos"(%a) : (!f) -> !f
		        %d, %c3 = tf_executor.island wraps "tf.Neg"(%x) : (!f) -> !f
		        %e, %c4 = tf_executor.island wraps "tf.Exp"(%d) : (!f) -> !f
		        tf_executor.fetch %e : !f
		      }
		      tf_executor.yield %inner : !f
		    }
		    tf_executor.fetch %b : !f
		  }
		  return %r : !f
		}`)
	for islands, pass := range map[int]rewrite.Pass{3: graph.Pruning(), 0: graph.ExecutorToFunctional()} {
		after := rewritetest.Run(t, before, pass)
		require.Equal(t, islands, rewritetest.OpCounts(after)["tf_executor.island"], pass.Name())
		passtest.Runner{}.SameBehaviour(t, before, after)
	}
	// The dead island is merged with no other, and the rest of each graph into one.
	require.Equal(t, 3, rewritetest.OpCounts(rewritetest.Run(t, before, graph.IslandCoarsening()))["tf_executor.island"])
}

func TestRefusals(t *testing.T) {
	module := rewritetest.Parse(t, `
		func.func @main(%x: tensor<f32>, %p: tensor<i1>) {
		  tf_executor.graph {
		    %f, %t, %c0 = tf_executor.Switch %x, %p : tensor<f32>
		    %y, %c1 = tf_executor.island {
		      "tf.Record"(%x) : (tensor<f32>) -> ()
		      tf_executor.yield %t : tensor<f32>
		    }
		  }
		  return
		}`)
	passtest.Refuses(t, module, graph.ExecutorToFunctional(), "only islands")
	passtest.Refuses(t, module, graph.BreakUpIslands(), "although that is dead")
	passtest.Refuses(t, module, graph.SplitIntoIslandPerOp(), "one island")
	passtest.Refuses(t, module, graph.UpdateControlDependencies(), "wrap one op")
}
