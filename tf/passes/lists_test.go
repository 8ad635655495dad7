package passes_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/passes"
)

// squares pushes x, x², x⁴ and x⁸ in a loop that names functions, and returns the last two.
const squares = `
	!stack = tensor<!tf_type.resource>
	func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
	  %zero = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
	  %max = "tf.Const"() {value = dense<4> : tensor<i32>} : () -> tensor<i32>
	  %s = "tf.StackV2"(%max) {elem_type = f32} : (tensor<i32>) -> !stack
	  %r:3 = "tf.While"(%zero, %x, %s) {cond = @more, body = @step, is_stateless = false}
	    : (tensor<i32>, tensor<2xf32>, !stack) -> (tensor<i32>, tensor<2xf32>, !stack)
	  %a = "tf.StackPopV2"(%r#2) : (!stack) -> tensor<2xf32>
	  %b = "tf.StackPopV2"(%s) : (!stack) -> tensor<2xf32>
	  return %a, %b : tensor<2xf32>, tensor<2xf32>
	}
	func.func private @more(%i: tensor<i32>, %x: tensor<2xf32>, %s: !stack) -> tensor<i1> {
	  %n = "tf.Const"() {value = dense<4> : tensor<i32>} : () -> tensor<i32>
	  %more = "tf.Less"(%i, %n) : (tensor<i32>, tensor<i32>) -> tensor<i1>
	  return %more : tensor<i1>
	}
	func.func private @step(%i: tensor<i32>, %x: tensor<2xf32>, %s: !stack) -> (tensor<i32>, tensor<2xf32>, !stack) {
	  %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
	  %j = "tf.AddV2"(%i, %one) : (tensor<i32>, tensor<i32>) -> tensor<i32>
	  %y = "tf.StackPushV2"(%s, %x) : (!stack, tensor<2xf32>) -> tensor<2xf32>
	  %z = "tf.Square"(%y) : (tensor<2xf32>) -> tensor<2xf32>
	  return %j, %z, %s : tensor<i32>, tensor<2xf32>, !stack
	}`

func TestAStackBecomesTwoVariables(t *testing.T) {
	after := rewritetest.Run(t, rewritetest.Parse(t, squares), passes.StackOpsDecomposition())
	assert.NotContains(t, ir.Text(after), "tf.Stack")
	assert.Equal(t, 2, rewritetest.OpCounts(after)["tf.MlirLocalVarOp"])
	assert.Equal(t, []string{"f32[2] [1 256]", "f32[2] [1 16]"}, passtest.Results(t, after, tensor.Vector[float32](1, 2)))
}

func TestAStackWithoutALimitIsRefusedButRuns(t *testing.T) {
	text := strings.Replace(squares, "dense<4>", "dense<-1>", 1)
	require.ErrorContains(t, passes.StackOpsDecomposition().Run(t.Context(), rewritetest.Parse(t, text)), "no constant limit")
	assert.Equal(t, []string{"f32[2] [1 256]", "f32[2] [1 16]"}, passtest.Results(t, rewritetest.Parse(t, text), tensor.Vector[float32](1, 2)))
}

func TestFunctionsThatServeOthersAreCopied(t *testing.T) {
	before := rewritetest.Parse(t, `
		!list = tensor<!tf_type.variant<tensor<f32>>>
		func.func @main(%x: tensor<2xf32>, %y: tensor<3xf32>) -> (tensor<i32>, tensor<i32>) {
		  %scalars = "tf.Const"() {value = dense<> : tensor<0xi32>} : () -> tensor<0xi32>
		  %two = "tf.TensorListFromTensor"(%x, %scalars) : (tensor<2xf32>, tensor<0xi32>) -> !list
		  %three = "tf.TensorListFromTensor"(%y, %scalars) : (tensor<3xf32>, tensor<0xi32>) -> !list
		  %m = "tf.PartitionedCall"(%two) {f = @outer} : (!list) -> tensor<i32>
		  %n = "tf.PartitionedCall"(%three) {f = @outer} : (!list) -> tensor<i32>
		  return %m, %n : tensor<i32>, tensor<i32>
		}
		func.func @outer(%l: !list) -> tensor<i32> {
		  %n = func.call @inner(%l) : (!list) -> tensor<i32>
		  return %n : tensor<i32>
		}
		func.func private @inner(%l: !list) -> tensor<i32> {
		  %n = "tf.TensorListLength"(%l) : (!list) -> tensor<i32>
		  return %n : tensor<i32>
		}`)
	after := rewritetest.Run(t, before, passes.TensorListOpsDecomposition())
	for _, name := range []string{"outer", "inner"} {
		want, _ := before.Func(name)
		got, _ := after.Func(name)
		rewritetest.SameIR(t, want, got)
	}
	main, _ := after.Func("main")
	for _, fn := range ir.Reachable(main) {
		assert.NotContains(t, ir.Text(fn), "variant")
	}
	lengths := passtest.Results(t, after, tensor.Zeros(tensor.F32, 2), tensor.Zeros(tensor.F32, 3))
	assert.Equal(t, []string{"i32[] [2]", "i32[] [3]"}, lengths)
}

func TestAGradientArrayAddsItsWrites(t *testing.T) {
	module := rewritetest.Parse(t, `
		!array = tensor<2x!tf_type.resource>
		func.func @main(%x: tensor<3xf32>, %i: tensor<i32>) -> tensor<*xf32> {
		  %n = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> tensor<i32>
		  %all = "tf.Const"() {value = dense<[0, 1, 2]> : tensor<3xi32>} : () -> tensor<3xi32>
		  %ten = "tf.Const"() {value = dense<10.0> : tensor<f32>} : () -> tensor<f32>
		  %a, %flow = "tf.TensorArrayV3"(%n) {dtype = f32} : (tensor<i32>) -> (!array, tensor<f32>)
		  %f1 = "tf.TensorArrayScatterV3"(%a, %all, %x, %flow) : (!array, tensor<3xi32>, tensor<3xf32>, tensor<f32>) -> tensor<f32>
		  %g, %f2 = "tf.TensorArrayGradV3"(%a, %f1) {source = "g"} : (!array, tensor<f32>) -> (!array, tensor<f32>)
		  %f3 = "tf.TensorArrayWriteV3"(%g, %i, %ten, %f2) : (!array, tensor<i32>, tensor<f32>, tensor<f32>) -> tensor<f32>
		  %h, %f4 = "tf.TensorArrayGradV3"(%a, %f3) {source = "g"} : (!array, tensor<f32>) -> (!array, tensor<f32>)
		  %f5 = "tf.TensorArrayScatterV3"(%h, %all, %x, %f4) : (!array, tensor<3xi32>, tensor<3xf32>, tensor<f32>) -> tensor<f32>
		  %y = "tf.TensorArrayGatherV3"(%g, %all, %f5) : (!array, tensor<3xi32>, tensor<f32>) -> tensor<*xf32>
		  return %y : tensor<*xf32>
		}`)
	assert.Equal(t, []string{"f32[3] [1 12 3]"}, passtest.Results(t, module, tensor.Vector[float32](1, 2, 3), tensor.Scalar[int32](1)))
}
