// PIPELINE: builtin.module(tf-extract-outside-compilation)
// ORACLE: TensorFlow 2.19.1
// Without mapping, only the first core's host has work.
module attributes {tf.devices = ["/job:worker/replica:0/task:0/device:CPU:0", "/job:worker/replica:0/task:0/device:TPU_SYSTEM:0", "/job:worker/replica:0/task:0/device:TPU:0", "/job:worker/replica:0/task:0/device:TPU:1"]} {
  func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>) {
    %r:1 = "tf_device.cluster"() ({
      %a = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
      %b = "tf.Square"(%a) {_xla_outside_compilation = "h"} : (tensor<4xf32>) -> tensor<4xf32>
      %c = "tf.AddV2"(%b, %a) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      tf_device.return %c : tensor<4xf32>
    }) {num_cores_per_replica = 2, topology = "\0A\04\01\01\01\02\10\01\18\02\22\08\00\00\00\00\00\00\00\01", device_assignment = [0, 0, 0, 0, 0, 0, 0, 1]} : () -> (tensor<4xf32>)
    return %r#0 : tensor<4xf32>
  }
}
