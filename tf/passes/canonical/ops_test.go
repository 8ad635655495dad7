package canonical_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/internal/corpus"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/legalize"
	"github.com/tfir/tfir/tf/load"
	"github.com/tfir/tfir/tf/passes/shapes"
)

// TestOpCorpus simplifies each recorded case, with its inputs as arguments and then as
// constants, and expects TensorFlow's outputs or its failure.
func TestOpCorpus(t *testing.T) {
	archives, err := filepath.Glob(filepath.Join(corpus.Dir(t, "tf-ops"), "*.zip"))
	require.NoError(t, err)
	for _, archive := range archives {
		for _, c := range corpus.Cases(t, corpus.Zip(t, archive)) {
			t.Run(c.Name, func(t *testing.T) {
				for _, constant := range []bool{false, true} {
					outputs, err := simplifyAndRun(t, c, constant)
					if c.Error != "" {
						require.Error(t, err, "TensorFlow fails with: %s", c.Error)
						continue
					}
					require.NoError(t, err)
					assert.NoError(t, c.CompareAll(outputs, c.Expected(t)))
				}
			})
		}
	}
}

func simplifyAndRun(t *testing.T, c *corpus.Case, constant bool) (map[string]*tensor.Tensor, error) {
	t.Helper()
	model, err := load.FS(c.FS, c.Model, load.Options{Feeds: c.Feeds, Fetches: c.Fetches})
	if err != nil {
		return nil, err
	}
	signature, inputs, b := model.Signatures[0], c.Inputs(t), builder.New(nil)
	if signature.Err != nil {
		return nil, signature.Err
	}
	var args []*tensor.Tensor
	b.SetStart(signature.Func.Body.Entry())
	for i, arg := range signature.Func.Args() {
		if args = append(args, inputs[signature.Inputs[i].Name]); constant {
			arg.ReplaceAllUsesWith(builder.Create(b, &tf.ConstOp{Value: ir.Dense(args[i])}).Output)
		}
	}
	if err := (shapes.Inference{Always: true}).Run(t.Context(), model.Module); err != nil {
		return nil, err
	}
	if err := ir.Verify(model.Module); err != nil {
		return nil, err
	}
	fn, _ := rewritetest.Run(t, model.Module, rewrite.Inline()).Func(signature.Func.Name)
	program, err := executor.Compile(fn, executor.Options{Lower: legalize.ForExecution(), Portable: true})
	if err != nil {
		return nil, err
	}
	run, err := tf.NewStore(nil).Begin(t.Context(), tf.WritesStore)
	require.NoError(t, err)
	defer run.End()
	results, err := program.Run(run, args...)
	outputs := map[string]*tensor.Tensor{}
	for i, result := range results {
		outputs[signature.Outputs[i].Name] = result
	}
	return outputs, err
}
