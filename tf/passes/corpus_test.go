package passes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/internal/passtest"
)

func TestRegionsAreTensorFlows(t *testing.T) {
	passtest.Suite{MinRun: 8}.Corpus(t, "tf-functional-control-flow-to-regions")
	passtest.Suite{MinRun: 9}.Corpus(t, "tf-region-control-flow-to-functional")
}

func TestDecompositionsKeepTheResults(t *testing.T) {
	decomposed := func(t *testing.T, _, got *ir.ModuleOp) {
		t.Helper()
		assert.NotRegexp(t, "TensorList|tf.Stack|variant|resource", ir.Text(got))
	}
	suite := passtest.Suite{Check: decomposed, MinRun: 6, Accepts: map[string]string{
		"unknown_element_shape": "what is put in tells the shape",
		"unknown_max_size":      "the ops that use the list need no capacity",
	}}
	suite.Corpus(t, "tf-tensor-list-ops-decomposition")
	suite.Corpus(t, "tf-stack-ops-decomposition")
}
