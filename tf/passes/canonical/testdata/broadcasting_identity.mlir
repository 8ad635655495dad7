// PIPELINE: builtin.module(canonicalize)
// An identity that makes the result larger stays.
func.func @main(%x: tensor<3xf32>, %y: tensor<?xf32>) -> (tensor<2x3xf32>, tensor<?xf32>) {
  %zeros = "tf.Const"() {value = dense<0.0> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
  %ones = "tf.Const"() {value = dense<1.0> : tensor<3xf32>} : () -> tensor<3xf32>
  %a = "tf.AddV2"(%x, %zeros) : (tensor<3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %b = "tf.Mul"(%y, %ones) : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  return %a, %b : tensor<2x3xf32>, tensor<?xf32>
}
