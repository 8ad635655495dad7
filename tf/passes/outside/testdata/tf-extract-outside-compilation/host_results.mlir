// PIPELINE: builtin.module(tf-extract-outside-compilation)
// ORACLE: TensorFlow 2.19.1
// Results that only the host has come from the host, in any order and more than once.
module attributes {tf.devices = ["/job:worker/replica:0/task:0/device:CPU:0", "/job:worker/replica:0/task:0/device:TPU_SYSTEM:0", "/job:worker/replica:0/task:0/device:TPU:0", "/job:worker/replica:0/task:0/device:TPU:1"]} {
  func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
    %r:4 = "tf_device.cluster"() ({
      %a = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
      %b = "tf.Square"(%a) {_xla_outside_compilation = "h", device = "/device:TPU:0"} : (tensor<4xf32>) -> tensor<4xf32>
      %c = "tf.AddV2"(%a, %b) {_xla_outside_compilation = "h"} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      %d = "tf.Mul"(%c, %a) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      tf_device.return %d, %b, %c, %b : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
    }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>)
    return %r#0, %r#1, %r#2, %r#3 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
  }
}
