// PIPELINE: builtin.module(tf-shape-inference)
// The results of a host computation are those of its function.
module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%x: tensor<2xf32>) -> (tensor<*xf32>) {
    %a = "tf._XlaHostComputeMlir"(%x) {send_key = "s", recv_key = "r", host_mlir_module = "module { func.func @host_func(%x: tensor<*xf32>) -> tensor<*xf32> { %0 = \22tf.Neg\22(%x) : (tensor<*xf32>) -> tensor<*xf32> return %0 : tensor<*xf32> } }"} : (tensor<2xf32>) -> tensor<*xf32>
    return %a : tensor<*xf32>
  }
}
