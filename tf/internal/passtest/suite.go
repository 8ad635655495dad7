// Package passtest tests TensorFlow's passes: against the IR that TensorFlow gives, and by
// running programs before and after. It imports the passes, so only external test
// packages can use it.
package passtest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/internal/corpus"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/rewrite/rewritetest"
)

// Suite tests the cases of one folder. A case is NAME.mlir, whose first line names the
// pipeline, with TensorFlow's output in NAME.out.mlir or its refusal in NAME.err.
//
// Each of the maps gives a reason by a case's NAME. An entry that is not needed fails.
type Suite struct {
	Runner
	// Differs lists the cases whose IR is not TensorFlow's.
	Differs map[string]string
	// Accepts lists the cases that only TensorFlow refuses.
	Accepts map[string]string
	// Changes lists the cases that run before the pipeline, and not alike after it.
	Changes map[string]string
	// Check, if not nil, replaces the comparison of IR, for a pass whose op sequence is
	// ours. For a case that TensorFlow refuses, want is nil.
	Check func(t *testing.T, want, got *ir.ModuleOp)
	// MinRun is how many cases must run.
	MinRun int
}

// Corpus runs the named folder of the pass corpus as a subtest, which is skipped if
// there is none.
func (s Suite) Corpus(t *testing.T, folder string) {
	t.Helper()
	t.Run(folder, func(t *testing.T) { s.Dir(t, corpus.Dir(t, "passes", folder)) })
}

// Dir runs each case in dir as a subtest, and logs how many matched and ran.
func (s Suite) Dir(t *testing.T, dir string) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "*.mlir"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	var count tally
	all := 0
	for _, file := range files {
		if stem := strings.TrimSuffix(file, ".mlir"); !strings.HasSuffix(stem, ".out") {
			all++
			t.Run(filepath.Base(stem), func(t *testing.T) { s.check(t, stem, &count) })
		}
	}
	t.Logf("of %d cases, %d give TensorFlow's IR, %d are refused, and %d ran alike before and after", count.cases, count.matched, count.refused, count.ran)
	if count.cases == all { // and not only those that -run selects
		assert.GreaterOrEqual(t, count.ran, s.MinRun, "cases that ran")
	}
}

type tally struct{ cases, matched, refused, ran int }

var pipelineComment = regexp.MustCompile(`// PIPELINE: (.*)`)

func pipelineOf(t *testing.T, path string) rewrite.Pass {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	match := pipelineComment.FindSubmatch(text)
	require.NotNil(t, match, "the case names no pipeline")
	pipeline, err := rewrite.ParsePipeline(string(match[1]))
	require.NoError(t, err)
	return pipeline
}

func (s Suite) check(t *testing.T, stem string, count *tally) {
	t.Helper()
	count.cases++
	name, pipeline, before := filepath.Base(stem), pipelineOf(t, stem+".mlir"), rewritetest.ParseFile(t, stem+".mlir")
	var want *ir.ModuleOp
	if _, err := os.Stat(stem + ".err"); err != nil {
		want = rewritetest.ParseFile(t, stem+".out.mlir")
	} else if s.Accepts[name] == "" {
		Refuses(t, before, pipeline, "")
		count.refused++
		return
	}
	after := rewritetest.Run(t, before, pipeline)
	switch {
	case s.Check != nil:
		s.Check(t, want, after)
	case want == nil:
	case s.Differs[name] != "":
		require.Error(t, ir.Diff(withoutDeadConstants(want), withoutDeadConstants(after)), "the case is listed as differing")
	case SameIR(t, want, after):
		count.matched++
	}
	switch ran, err := s.Compare(t.Context(), before, after); {
	case s.Changes[name] != "":
		assert.True(t, ran && err != nil, "the case is listed as changing what the program does")
	case !ran:
		t.Logf("not run: %v", err)
	default:
		require.NoError(t, err, "after the pipeline:\n%s", ir.Text(after))
		count.ran++
	}
}

// Refuses asserts that pass fails on a copy of module, with an op's line and column and a
// message that contains reason.
func Refuses(t testing.TB, module *ir.ModuleOp, pass rewrite.Pass, reason string) {
	t.Helper()
	err := pass.Run(t.Context(), ir.Clone(module, nil))
	require.ErrorContains(t, err, reason)
	assert.Regexp(t, `:\d+:\d+`, err.Error(), "the refusal has no location")
}

// SameIR is [rewritetest.SameIR], but for constants that nothing uses.
func SameIR(t testing.TB, want, got *ir.ModuleOp) bool {
	t.Helper()
	return rewritetest.SameIR(t, withoutDeadConstants(want), withoutDeadConstants(got))
}

// withoutDeadConstants returns a copy.
func withoutDeadConstants(module *ir.ModuleOp) *ir.ModuleOp {
	module = ir.Clone(module, nil)
	for op := range ir.Walk(module) {
		if _, constant := op.(ir.Constant); constant && ir.Unused(op) {
			ir.Erase(op)
		}
	}
	return module
}
