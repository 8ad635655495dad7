// PIPELINE: builtin.module(canonicalize)
// What is known of a shape folds, and a shape put together again is the shape.
func.func @main(%x: tensor<?x4xf32>, %y: tensor<2x3xf32>, %v: tensor<!tf_type.resource<tensor<5x2xf32>>>) -> (tensor<2xi32>, tensor<i32>, tensor<2xi32>, tensor<2xi32>, tensor<i32>, tensor<2xi32>) {
  %c0 = "tf.Const"() {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %c1 = "tf.Const"() {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %c2 = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %s = "tf.Shape"(%x) : (tensor<?x4xf32>) -> tensor<2xi32>
  %rows = "tf.StridedSlice"(%s, %c0, %c1, %c1) {shrink_axis_mask = 1} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %columns = "tf.StridedSlice"(%s, %c1, %c2, %c1) {shrink_axis_mask = 1} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %again = "tf.Pack"(%rows, %columns) : (tensor<i32>, tensor<i32>) -> tensor<2xi32>
  %a, %b = "tf.ShapeN"(%x, %y) : (tensor<?x4xf32>, tensor<2x3xf32>) -> (tensor<2xi32>, tensor<2xi32>)
  %r = "tf.Rank"(%x) : (tensor<?x4xf32>) -> tensor<i32>
  %w = "tf.VariableShape"(%v) : (tensor<!tf_type.resource<tensor<5x2xf32>>>) -> tensor<2xi32>
  return %again, %columns, %a, %b, %r, %w : tensor<2xi32>, tensor<i32>, tensor<2xi32>, tensor<2xi32>, tensor<i32>, tensor<2xi32>
}
