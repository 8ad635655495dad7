// PIPELINE: builtin.module(prepare-tpu-computation-for-tf-export)
// ORACLE: TensorFlow 2.19.1
// Each shape function gets a name of its own.
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %a = "tf._XlaHostComputeMlir"(%x) {send_key = "s", recv_key = "r", host_mlir_module = "module { func.func @host_func(%a: tensor<?xf32>) -> tensor<?xf32> { %b = \22tf.Neg\22(%a) : (tensor<?xf32>) -> tensor<?xf32> func.return %b : tensor<?xf32> } }"} : (tensor<?xf32>) -> tensor<?xf32>
  %b = "tf._XlaHostComputeMlir"(%a) {send_key = "t", recv_key = "u", host_mlir_module = "module { func.func @host_func(%a: tensor<?xf32>) -> tensor<?xf32> { %b = \22tf.Neg\22(%a) : (tensor<?xf32>) -> tensor<?xf32> func.return %b : tensor<?xf32> } }"} : (tensor<?xf32>) -> tensor<?xf32>
  %c = "tf._XlaHostComputeMlir"(%b) {send_key = "v", recv_key = "w", host_mlir_module = "module { func.func @host_func(%a: tensor<?xf32>) -> tensor<?xf32> { %b = \22tf.Neg\22(%a) : (tensor<?xf32>) -> tensor<?xf32> func.return %b : tensor<?xf32> } }"} : (tensor<?xf32>) -> tensor<?xf32>
  return %c : tensor<?xf32>
}
func.func private @last() {
  return
}
