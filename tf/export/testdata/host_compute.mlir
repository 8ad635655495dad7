func.func @main(%x: tensor<?xf32>) -> tensor<f32> {
  %a = "tf._XlaHostComputeMlir"(%x) {send_key = "s0", recv_key = "r0", host_mlir_module = "module { func.func @host_func(%x: tensor<?xf32>) -> tensor<?xf32> { %y:2 = \22tf.Unique\22(%x) : (tensor<?xf32>) -> (tensor<?xf32>, tensor<?xi32>) return %y#0 : tensor<?xf32> } }"} : (tensor<?xf32>) -> tensor<?xf32> loc("first")
  %b = "tf._XlaHostComputeMlir"(%a) {send_key = "s1", recv_key = "r1", host_mlir_module = ""} : (tensor<?xf32>) -> tensor<f32> loc("second")
  return %b : tensor<f32>
}
