package shapes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/passes/shapes"
)

func TestCorpus(t *testing.T) { passtest.Suite{MinRun: 10}.Corpus(t, "tf-shape-inference") }

// The expected files are TensorFlow 2.19's.
func TestGivesTensorFlowsIR(t *testing.T) {
	passtest.Suite{
		MinRun:  9,
		Differs: map[string]string{"list": "TensorFlow types the unused TensorListElementShape as a vector, and it yields a scalar"},
		Changes: map[string]string{"host": "the test's host makes up a value of the result's type"},
	}.Dir(t, "testdata")
}

const sum = `
	func.func @main(%x: tensor<*xf32>, %y: tensor<?xf32>) -> tensor<*xf32> {
	  %0 = "tf.AddV2"(%x, %y) : (tensor<*xf32>, tensor<?xf32>) -> tensor<*xf32>
	  return %0 : tensor<*xf32>
	}`

func TestInputShapes(t *testing.T) {
	pipeline, err := rewrite.ParsePipeline("tf-shape-inference{always input-shapes=?,1:3}")
	require.NoError(t, err)
	fn, _ := rewritetest.Run(t, rewritetest.Parse(t, sum), pipeline).Func("main")
	assert.Equal(t, "(tensor<?x1xf32>, tensor<3xf32>) -> tensor<?x3xf32>", fn.Type.String())
}

func TestRefusals(t *testing.T) {
	given := func(dims ...[]int) rewrite.Pass { return shapes.Inference{Always: true, InputShapes: dims} }
	passtest.Refuses(t, rewritetest.Parse(t, sum), given([]int{2}, []int{3}), "do not broadcast")
	passtest.Refuses(t, rewritetest.Parse(t, sum), given([]int{2}, []int{2, 2}), "cannot have the shape [2 2]")
	passtest.Refuses(t, rewritetest.Parse(t, `
		func.func @main(%x: tensor<1xf32>, %more: tensor<i1>) -> tensor<*xf32> {
		  %0 = "tf.WhileRegion"(%x) ({
		  ^bb0(%v: tensor<*xf32>):
		    "tf.Yield"(%more) : (tensor<i1>) -> ()
		  }, {
		  ^bb0(%v: tensor<*xf32>):
		    %1 = "tf.Pack"(%v, %v) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
		    "tf.Yield"(%1) : (tensor<*xf32>) -> ()
		  }) {is_stateless = true} : (tensor<1xf32>) -> tensor<*xf32>
		  return %0 : tensor<*xf32>
		}`), given(), "needs the attribute shape_invariant")
}

func TestRecursionDoesNotNarrowAFunctionToItsOwnCall(t *testing.T) {
	module := rewritetest.Parse(t, `
		func.func @main(%x: tensor<*xf32>, %y: tensor<2xf32>) {
		  "tf.StatefulPartitionedCall"(%y, %y) {f = @main} : (tensor<2xf32>, tensor<2xf32>) -> ()
		  return
		}`)
	rewritetest.SameIR(t, module, rewritetest.Run(t, module, shapes.Inference{Always: true}))
}
