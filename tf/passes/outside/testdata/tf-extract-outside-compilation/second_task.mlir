// PIPELINE: builtin.module(tf-extract-outside-compilation)
// ORACLE: TensorFlow 2.19.1
// The topology says which task's CPU is the host.
module attributes {tf.devices = ["/job:worker/replica:0/task:0/device:CPU:0", "/job:worker/replica:0/task:0/device:TPU_SYSTEM:0", "/job:worker/replica:0/task:0/device:TPU:0", "/job:worker/replica:0/task:1/device:CPU:0", "/job:worker/replica:0/task:1/device:TPU_SYSTEM:0", "/job:worker/replica:0/task:1/device:TPU:0"]} {
  func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>) {
    %r:1 = "tf_device.cluster"() ({
      %a = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
      %b = "tf.Square"(%a) {_xla_outside_compilation = "h"} : (tensor<4xf32>) -> tensor<4xf32>
      %c = "tf.AddV2"(%b, %a) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      tf_device.return %c : tensor<4xf32>
    }) {num_cores_per_replica = 1, topology = "\0A\04\02\01\01\01\10\02\18\01\22\08\00\00\00\00\01\00\00\00", device_assignment = [1, 0, 0, 0]} : () -> (tensor<4xf32>)
    return %r#0 : tensor<4xf32>
  }
}
