package graph_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/tfexecutor"
)

func TestCorpus(t *testing.T) {
	const unfetched = "an op with effects is not fetched"
	for folder, suite := range map[string]passtest.Suite{
		"tf-functional-to-executor-conversion":        {MinRun: 6},
		"tf-executor-to-functional-conversion":        {MinRun: 5},
		"tf-executor-island-coarsening":               {MinRun: 8},
		"tf-executor-break-up-islands":                {MinRun: 8},
		"tf-executor-split-into-island-per-op":        {MinRun: 5},
		"tf-executor-update-control-dependencies":     {MinRun: 11},
		"tf-executor-convert-control-to-data-outputs": {MinRun: 7, Runner: passtest.Runner{Prepare: endLoops(t)}},
		"tf-executor-graph-pruning": {MinRun: 3, Changes: map[string]string{
			"dead_chain": unfetched, "fetched_control": unfetched, "ops_to_preserve": unfetched,
		}},
	} {
		suite.Corpus(t, folder)
	}
}

// The expected files are TensorFlow 2.19's.
func TestGivesTensorFlowsIR(t *testing.T) { passtest.Suite{MinRun: 4}.Dir(t, "testdata") }

// endLoops makes a @body that hands on a float unchanged hand on its exponential, since the
// corpus's loops run until that float is large.
func endLoops(t *testing.T) func(*ir.ModuleOp) {
	t.Helper()
	return func(module *ir.ModuleOp) {
		body, ok := module.Func("body")
		if !ok {
			return
		}
		b, fetch := builder.New(nil), body.Body.Entry().First().(*tfexecutor.GraphOp).Fetch()
		b.SetBefore(fetch)
		for i, x := range fetch.Operands {
			if x.Def() == nil && x.Type() == ir.Tensor(tensor.F32) {
				grown := builder.Create(b, &tf.ExpOp{Unary: tf.Unary{X: x}}, x.Type())
				fetch.UseAt(i).Set(tfexecutor.Wrap(b, grown).Outputs[0])
			}
		}
		require.NoError(t, b.Err())
	}
}
