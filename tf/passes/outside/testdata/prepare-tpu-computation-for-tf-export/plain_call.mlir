// PIPELINE: builtin.module(prepare-tpu-computation-for-tf-export)
// ORACLE: TensorFlow 2.19.1
// Only TensorFlow's calls can carry the chain.
func.func @main(%x: tensor<4xf32>) {
  func.call @inner(%x) : (tensor<4xf32>) -> ()
  return
}
func.func private @inner(%x: tensor<4xf32>) {
  "tf.XlaSendToHost"(%x) {key = "a"} : (tensor<4xf32>) -> ()
  return
}
