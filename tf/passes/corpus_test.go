package passes_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tfir/tfir/internal/corpus"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/passes"
	_ "github.com/tfir/tfir/tf/passes/canonical" // for the pipelines
	_ "github.com/tfir/tfir/tf/passes/outside"
)

// own runs the cases under testdata, whose expected files are also TensorFlow 2.19's.
func own(t *testing.T, suite passtest.Suite, pass string) {
	t.Helper()
	t.Run("own/"+pass, func(t *testing.T) { suite.Dir(t, filepath.Join("testdata", pass)) })
}

func TestRegionsAreTensorFlows(t *testing.T) {
	const toRegions, toFunctions = "tf-functional-control-flow-to-regions", "tf-region-control-flow-to-functional"
	passtest.Suite{MinRun: 8}.Corpus(t, toRegions)
	passtest.Suite{MinRun: 9}.Corpus(t, toFunctions)
	own(t, passtest.Suite{MinRun: 1}, toRegions)
	own(t, passtest.Suite{MinRun: 2}, toFunctions)
}

func TestLiftingIsTensorFlows(t *testing.T) {
	passtest.Suite{MinRun: 8}.Corpus(t, "tf-resource-op-lifting")
	own(t, passtest.Suite{MinRun: 12, Differs: map[string]string{
		"three_variables": "TensorFlow reads them in the order of a hash table",
	}, Changes: map[string]string{
		"other_uses": "a variable of any shape is taken to keep it, which the seeded ones do not",
	}}, "tf-resource-op-lifting")
}

// withSavedValues starts each variable with the value that freezing gives it.
var withSavedValues = passtest.Runner{Variables: func(module *ir.ModuleOp) map[string]*tensor.Tensor {
	values := map[string]*tensor.Tensor{}
	for _, entry := range module.Attr(passes.VariablesAttr).(ir.DictAttr) {
		values[entry.Name] = entry.Value.(*ir.DenseAttr).Tensor()
	}
	return values
}}

func TestFreezingIsTensorFlows(t *testing.T) {
	passtest.Suite{Runner: withSavedValues, MinRun: 8}.Corpus(t, "tf-freeze-variables")
	own(t, passtest.Suite{Runner: withSavedValues, MinRun: 2}, "tf-freeze-variables")
}

// decomposed checks that the handles are gone, and that the functions, the control flow and
// the variables are those that TensorFlow has.
func decomposed(t *testing.T, want, got *ir.ModuleOp) {
	t.Helper()
	assert.NotRegexp(t, "TensorList|tf.Stack|variant|resource>", ir.Text(got))
	if want == nil {
		return
	}
	wanted, counts := rewritetest.OpCounts(want), rewritetest.OpCounts(got)
	for _, name := range []string{"func.func", "tf.If", "tf.Case", "tf.While", "tf.StatefulPartitionedCall", "tf.MlirLocalVarOp"} {
		assert.Equal(t, wanted[name], counts[name], name)
	}
}

func TestDecompositionsKeepTheResults(t *testing.T) {
	const lists, stacks = "tf-tensor-list-ops-decomposition", "tf-stack-ops-decomposition"
	passtest.Suite{Check: decomposed, MinRun: 7}.Corpus(t, lists)
	passtest.Suite{Check: decomposed, MinRun: 6, Accepts: map[string]string{
		"if_region_returns_resource": "the branches yield the size's handle too",
	}}.Corpus(t, stacks)
	own(t, passtest.Suite{Check: decomposed, MinRun: 2}, lists)
	own(t, passtest.Suite{Check: decomposed, MinRun: 1}, stacks)
}

// This case runs only once it is decomposed. It pops what it pushed.
func TestAStackThatABranchYieldsIsDecomposed(t *testing.T) {
	before := rewritetest.ParseFile(t, corpus.Dir(t, "passes", "tf-stack-ops-decomposition", "if_region_returns_resource.mlir"))
	after := rewritetest.Run(t, before, passes.StackOpsDecomposition())
	for _, taken := range []bool{false, true} {
		assert.Equal(t, []string{"f32[] [7]"}, passtest.Results(t, after, tensor.Scalar(taken), tensor.Scalar[float32](7)))
	}
}

func TestPipelinesAreTensorFlows(t *testing.T) {
	passtest.Suite{MinRun: 6, Differs: map[string]string{"list_in_loop": "the ops of a decomposition are ours"}}.Corpus(t, "pipelines")
}
