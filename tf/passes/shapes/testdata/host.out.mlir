module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%arg0: tensor<2xf32>) -> tensor<2xf32> {
    %0 = "tf._XlaHostComputeMlir"(%arg0) <{host_mlir_module = "module { func.func @host_func(%x: tensor<*xf32>) -> tensor<*xf32> { %0 = \22tf.Neg\22(%x) : (tensor<*xf32>) -> tensor<*xf32> return %0 : tensor<*xf32> } }", recv_key = "r", send_key = "s"}> : (tensor<2xf32>) -> tensor<2xf32>
    return %0 : tensor<2xf32>
  }
}
