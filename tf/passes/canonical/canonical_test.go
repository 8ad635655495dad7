package canonical_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tfir/tfir/ir"
	_ "github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/passes/canonical"
)

func TestCorpus(t *testing.T) {
	const foldsMore = "we fold it all, and TensorFlow only some"
	passtest.Suite{MinRun: 21, Differs: map[string]string{"mhlo_constants": foldsMore, "mhlo_index_arithmetic": foldsMore}}.Corpus(t, "canonicalize")
	passtest.Suite{MinRun: 7}.Corpus(t, "inline")
	passtest.Suite{MinRun: 7}.Corpus(t, "cse")
	passtest.Suite{MinRun: 6}.Corpus(t, "symbol-dce")
}

// The expected files are TensorFlow 2.19's.
func TestRemovesWhatTensorFlowRemoves(t *testing.T) {
	passtest.Suite{MinRun: 9, Check: func(t *testing.T, want, got *ir.ModuleOp) {
		t.Helper()
		theirs := rewritetest.OpCounts(want)
		for name, n := range rewritetest.OpCounts(got) {
			assert.LessOrEqual(t, n, theirs[name], "%s in\n%s", name, ir.Text(got))
		}
	}}.Dir(t, "testdata")
}

func TestKeepsWhatWouldChangeAResultOrHideAnError(t *testing.T) {
	module := rewritetest.ParseFile(t, "testdata/kept/kept.mlir")
	after := rewritetest.Run(t, module, rewrite.Greedy{Patterns: canonical.Patterns()}.Pass("canonical"))
	rewritetest.SameIR(t, module, after)
}

func TestExecutorsDoNotApplyThem(t *testing.T) {
	module := rewritetest.ParseFile(t, "testdata/algebra.mlir")
	rewritetest.SameIR(t, module, rewritetest.Run(t, module, rewrite.Greedy{Patterns: rewrite.Canonicalizations()}.Pass("unasked")))
}

func BenchmarkScaling(b *testing.B) {
	// Each group of five ops becomes two. It takes its operand from the group that from names.
	program := func(from func(i int) int) func(int) string {
		return func(ops int) string {
			var text strings.Builder
			text.WriteString("!t = tensor<4xf32>\nfunc.func @main(%v0: !t) {\n")
			for i := 1; i <= ops/5; i++ {
				fmt.Fprintf(&text, `%%n%[1]d = "tf.Neg"(%%v%[2]d) : (!t) -> !t
					%%z%[1]d = "tf.Const"() {value = dense<1.0> : !t} : () -> !t
					%%m%[1]d = "tf.Mul"(%%n%[1]d, %%z%[1]d) : (!t, !t) -> !t
					%%v%[1]d = "tf.Add"(%%v0, %%m%[1]d) : (!t, !t) -> !t
					"tf.Record"(%%v%[1]d) : (!t) -> ()
				`, i, from(i))
			}
			return text.String() + "return\n}"
		}
	}
	b.Run("deep", func(b *testing.B) {
		passtest.Scaling(b, rewrite.Canonicalize(), program(func(i int) int { return i - 1 }))
	})
	b.Run("wide", func(b *testing.B) { passtest.Scaling(b, rewrite.Canonicalize(), program(func(int) int { return 0 })) })
}
