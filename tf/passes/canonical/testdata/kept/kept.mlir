func.func @comparison_with_nan(%x: tensor<f32>, %y: tensor<f32>) -> tensor<i1> {
  %0 = "tf.Less"(%x, %y) : (tensor<f32>, tensor<f32>) -> tensor<i1>
  %1 = "tf.LogicalNot"(%0) : (tensor<i1>) -> tensor<i1>
  return %1 : tensor<i1>
}
func.func @integer_reciprocals(%x: tensor<i32>) -> tensor<i32> {
  %0 = "tf.Reciprocal"(%x) : (tensor<i32>) -> tensor<i32>
  %1 = "tf.Reciprocal"(%0) : (tensor<i32>) -> tensor<i32>
  return %1 : tensor<i32>
}
func.func @divisor_with_infinite_reciprocal(%x: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Const"() {value = dense<1.0e-40> : tensor<f32>} : () -> tensor<f32>
  %1 = "tf.RealDiv"(%x, %0) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}
func.func @adjoint(%x: tensor<2x2xcomplex<f32>>) -> tensor<2x2xcomplex<f32>> {
  %0 = "tf.BatchMatMulV2"(%x, %x) {adj_x = true} : (tensor<2x2xcomplex<f32>>, tensor<2x2xcomplex<f32>>) -> tensor<2x2xcomplex<f32>>
  return %0 : tensor<2x2xcomplex<f32>>
}
func.func @reshape_that_may_fail(%x: tensor<?xf32>, %shape: tensor<1xi32>) -> tensor<?xf32> {
  %0 = "tf.Const"() {value = dense<[-1, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = "tf.Reshape"(%x, %0) : (tensor<?xf32>, tensor<2xi32>) -> tensor<?x3xf32>
  %2 = "tf.Reshape"(%1, %shape) : (tensor<?x3xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %2 : tensor<?xf32>
}
func.func @constants_that_fail() -> (tensor<i32>, tensor<i32>) {
  %0 = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %1 = "tf.Const"() {value = dense<7> : tensor<i32>} : () -> tensor<i32>
  %2 = "tf.Const"() {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %3 = "tf.FloorDiv"(%1, %0) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  %4 = "tf.GatherV2"(%2, %1, %0) : (tensor<2xi32>, tensor<i32>, tensor<i32>) -> tensor<i32>
  return %3, %4 : tensor<i32>, tensor<i32>
}
func.func @assertion_that_fails(%x: tensor<f32>) {
  %0 = "tf.Const"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
  "tf.Assert"(%0, %x) : (tensor<i1>, tensor<f32>) -> ()
  return
}
func.func @shape_that_may_differ(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = "tf.EnsureShape"(%x) {shape = #tf_type.shape<3>} : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
