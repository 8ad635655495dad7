// PIPELINE: builtin.module(tf-extract-outside-compilation)
// ORACLE: TensorFlow 2.19.1
// Without TPUs the host is the first CPU.
module attributes {tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:GPU:0"]} {
  func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>) {
    %r:1 = "tf_device.cluster"() ({
      %a = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
      %b = "tf.Square"(%a) {_xla_outside_compilation = "h"} : (tensor<4xf32>) -> tensor<4xf32>
      %c = "tf.AddV2"(%b, %a) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      tf_device.return %c : tensor<4xf32>
    }) {_xla_compile_device_type = "GPU"} : () -> (tensor<4xf32>)
    return %r#0 : tensor<4xf32>
  }
}
