package canonical_test

import (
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
	passtest.Suite{MinRun: 22, Differs: map[string]string{"mhlo_constants": foldsMore, "mhlo_index_arithmetic": foldsMore}}.Corpus(t, "canonicalize")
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
