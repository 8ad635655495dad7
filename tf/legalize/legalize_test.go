package legalize_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/legalize"
)

func TestForms(t *testing.T) {
	pass := rewrite.Greedy{Patterns: legalize.Patterns()}.Pass("lower")
	rewritetest.Options{TextOnly: true}.Golden(t, "testdata/forms.mlir", pass)
}

func TestPassLeavesNoChecks(t *testing.T) {
	counts := rewritetest.OpCounts(rewritetest.Run(t, rewritetest.ParseFile(t, "testdata/forms.mlir"), legalize.Pass()))
	assert.Equal(t, 2, counts["mhlo.gather"])
	assert.Zero(t, counts["tfir.check_range"])
	assert.Equal(t, 1, counts["tf.Mystery"])
}

func TestForExecutionListsWhatIsLeft(t *testing.T) {
	err := legalize.ForExecution().Run(t.Context(), rewritetest.ParseFile(t, "testdata/forms.mlir"))
	require.ErrorContains(t, err, "operand perm is not a constant")
	require.ErrorContains(t, err, "tf.Mystery (1)")
}

func TestForExecutionSeesThroughCalls(t *testing.T) {
	module := rewritetest.Parse(t, `
		func.func @main(%x: tensor<2x3xf32>) -> tensor<*xi32> {
		  %n = "tf.PartitionedCall"(%x) {f = @size} : (tensor<2x3xf32>) -> tensor<*xi32>
		  return %n : tensor<*xi32>
		}
		func.func private @size(%x: tensor<*xf32>) -> tensor<*xi32> attributes {tf._noinline = true} {
		  %n = "tf.Size"(%x) : (tensor<*xf32>) -> tensor<*xi32>
		  return %n : tensor<*xi32>
		}`)
	rewritetest.SameIR(t, rewritetest.Parse(t, `
		func.func @main(%x: tensor<2x3xf32>) -> tensor<*xi32> {
		  %n = mhlo.constant dense<6> : tensor<i32>
		  return %n : tensor<i32>
		}`), rewritetest.Run(t, module, legalize.ForExecution()))
}

func TestUnsupported(t *testing.T) {
	module := rewritetest.Parse(t, `
		func.func @main(%x: tensor<*xf32>, %ok: tensor<i1>) {
		  %a = "tf.Zap"(%x) : (tensor<*xf32>) -> tensor<*xf32> loc("first")
		  %b = "tf.Zap"(%a) : (tensor<*xf32>) -> tensor<*xf32> loc("second")
		  %c = "tf.Relu"(%b) : (tensor<*xf32>) -> tensor<*xf32>
		  %d = "tf.Placeholder"() : () -> tensor<*xf32> loc("unfed")
		  "tf.Assert"(%ok, %c) : (tensor<i1>, tensor<*xf32>) -> ()
		  return
		}`)
	assert.Equal(t, "[tf.Placeholder (1, first at unfed) tf.Zap (2, first at first)]", fmt.Sprint(legalize.Unsupported(module)))
}

// TestPassCorpus requires the dialects that TensorFlow leaves, and its results.
func TestPassCorpus(t *testing.T) {
	passtest.Suite{MinRun: 10, Check: func(t *testing.T, want, got *ir.ModuleOp) {
		t.Helper()
		assert.NotContains(t, ir.Text(got), `"tf.`)
		assert.Equal(t, strings.Contains(ir.Text(want), "chlo."), strings.Contains(ir.Text(got), "chlo."))
		if targets := regexp.MustCompile(`@\w+\(%[^:]*\)|-> tensor<.*>`); strings.Contains(ir.Text(want), "@SPMD") { // a lone border has no one result
			assert.Equal(t, targets.FindAllString(ir.Text(want), -1), targets.FindAllString(ir.Text(got), -1))
		} else {
			passtest.Runner{}.SameBehaviour(t, want, got)
		}
	}}.Corpus(t, "xla-legalize-tf")
}

func BenchmarkPass(b *testing.B) {
	const layers, x, w, bias = 10_000, "tensor<8x16xf32>", "tensor<16x16xf32>", "tensor<16xf32>"
	var text strings.Builder
	fmt.Fprintf(&text, "func.func @main(%%x0: %s, %%w: %s, %%bias: %s) -> %[1]s {\n", x, w, bias)
	for i := range layers {
		fmt.Fprintf(&text, "%%m%d = \"tf.MatMul\"(%%x%[1]d, %%w) : (%s, %s) -> %[2]s\n", i, x, w)
		fmt.Fprintf(&text, "%%b%d = \"tf.BiasAdd\"(%%m%[1]d, %%bias) : (%s, %s) -> %[2]s\n", i, x, bias)
		fmt.Fprintf(&text, "%%x%d = \"tf.Relu\"(%%b%d) : (%s) -> %[3]s\n", i+1, i, x)
	}
	fmt.Fprintf(&text, "return %%x%d : %s\n}", layers, x)
	module := rewritetest.Parse(b, text.String())
	b.ReportAllocs()
	for b.Loop() {
		b.StopTimer()
		twin := ir.Clone(module, nil)
		b.StartTimer()
		require.NoError(b, legalize.Pass().Run(b.Context(), twin))
	}
}
