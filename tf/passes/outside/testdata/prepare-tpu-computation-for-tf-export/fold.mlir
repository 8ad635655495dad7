// PIPELINE: builtin.module(prepare-tpu-computation-for-tf-export)
// ORACLE: TensorFlow 2.19.1
// Constants are folded and hoisted.
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  "tf.XlaSendToHost"(%x) {key = "a"} : (tensor<4xf32>) -> ()
  %c = "tf.Const"() {value = dense<1.0> : tensor<4xf32>} : () -> tensor<4xf32>
  %d = "tf.Const"() {value = dense<2.0> : tensor<4xf32>} : () -> tensor<4xf32>
  %e = "tf.AddV2"(%c, %d) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %f = "tf.Identity"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %g = "tf.Mul"(%e, %f) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %g : tensor<4xf32> }
