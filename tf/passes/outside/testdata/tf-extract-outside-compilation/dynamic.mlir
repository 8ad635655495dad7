// PIPELINE: builtin.module(tf-extract-outside-compilation)
// ORACLE: TensorFlow 2.19.1
// Ops that pass dynamic shapes to each other travel together, with a shape function.
module attributes {tf.devices = ["/job:worker/replica:0/task:0/device:CPU:0", "/job:worker/replica:0/task:0/device:TPU_SYSTEM:0", "/job:worker/replica:0/task:0/device:TPU:0", "/job:worker/replica:0/task:0/device:TPU:1"]} {
  func.func @main(%x: tensor<4xf32>) -> (tensor<f32>) {
    %r:1 = "tf_device.cluster"() ({
      %a = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
      %u:2 = "tf.Unique"(%a) {_xla_outside_compilation = "h"} : (tensor<4xf32>) -> (tensor<?xf32>, tensor<4xi32>)
      %b = "tf.Square"(%u#0) {_xla_outside_compilation = "h"} : (tensor<?xf32>) -> tensor<?xf32>
      %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
      %c = "tf.Sum"(%b, %axis) : (tensor<?xf32>, tensor<i32>) -> tensor<f32>
      tf_device.return %c : tensor<f32>
    }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> (tensor<f32>)
    return %r#0 : tensor<f32>
  }
}
