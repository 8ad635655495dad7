package tfexecutor_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir"
	_ "github.com/tfir/tfir/tf/tfexecutor"
)

func TestOpsMustHaveTheirParents(t *testing.T) {
	const inGraph = "it must stand directly in a tf_executor.graph"
	for body, want := range map[string]string{
		`%c = tf_executor.island {} return`:                                                   "tf_executor.island: " + inGraph,
		`tf_executor.graph { %c = tf_executor.island { %d = tf_executor.island {} } } return`: "tf_executor.island: " + inGraph,
		`%f, %t, %c = tf_executor.Switch %p, %p : tensor<i1> return`:                          "tf_executor.Switch: " + inGraph,
		`%x, %i, %c = tf_executor.Merge %p, %p : tensor<i1> return`:                           "tf_executor.Merge: " + inGraph,
		`tf_executor.fetch`: "tf_executor.fetch: " + inGraph,
		`tf_executor.yield`: "tf_executor.yield: it must end a tf_executor.island",
	} {
		_, err := ir.Parse("graph.mlir", []byte("func.func @main(%p: tensor<i1>) {"+body+"}"))
		require.ErrorContains(t, err, want)
	}
}
