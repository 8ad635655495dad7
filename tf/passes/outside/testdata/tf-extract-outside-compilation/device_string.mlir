// PIPELINE: builtin.module(tf-extract-outside-compilation)
// ORACLE: TensorFlow 2.19.1
// A string cannot travel to the host.
module attributes {tf.devices = ["/job:worker/replica:0/task:0/device:CPU:0", "/job:worker/replica:0/task:0/device:TPU_SYSTEM:0", "/job:worker/replica:0/task:0/device:TPU:0", "/job:worker/replica:0/task:0/device:TPU:1"]} {
  func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>) {
    %r:1 = "tf_device.cluster"() ({
      %s = "tf.AsString"(%x) : (tensor<4xf32>) -> tensor<4x!tf_type.string>
      %b = "tf.StringToNumber"(%s) {_xla_outside_compilation = "h"} : (tensor<4x!tf_type.string>) -> tensor<4xf32>
      tf_device.return %b : tensor<4xf32>
    }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> (tensor<4xf32>)
    return %r#0 : tensor<4xf32>
  }
}
