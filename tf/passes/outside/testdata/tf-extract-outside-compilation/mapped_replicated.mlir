// PIPELINE: builtin.module(tf-extract-outside-compilation)
// ORACLE: TensorFlow 2.19.1
// Each core of each replica has a host half.
module attributes {tf.devices = ["/job:worker/replica:0/task:0/device:CPU:0", "/job:worker/replica:0/task:0/device:TPU_SYSTEM:0", "/job:worker/replica:0/task:0/device:TPU:0", "/job:worker/replica:0/task:0/device:TPU:1"]} {
  func.func @main(%x0: tensor<4x2xf32>, %x1: tensor<4x2xf32>) -> (tensor<4x2xf32>, tensor<4x2xf32>) {
    %r:2 = tf_device.replicate([%x0, %x1] as %x: tensor<4x2xf32>) {n = 2 : i32} {
      %t = "tf_device.cluster"() ({
        %a = "tf.Neg"(%x) {_XlaSharding = "\08\03\1A\02\02\01\22\02\00\01"} : (tensor<4x2xf32>) -> tensor<4x2xf32>
        %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
        %s = "tf.AsString"(%a) {_xla_map_outside_compilation = true, _xla_outside_compilation = "h"} : (tensor<4x2xf32>) -> tensor<4x2x!tf_type.string>
        %b = "tf.StringToNumber"(%s) {_xla_map_outside_compilation = true, _xla_outside_compilation = "h"} : (tensor<4x2x!tf_type.string>) -> tensor<4x2xf32>
        %c = "tf.Mul"(%b, %a) {_xla_map_outside_compilation = true, _xla_outside_compilation = "h"} : (tensor<4x2xf32>, tensor<4x2xf32>) -> tensor<4x2xf32>
        %d = "tf.Cumsum"(%c, %axis) : (tensor<4x2xf32>, tensor<i32>) -> tensor<4x2xf32>
        tf_device.return %d : tensor<4x2xf32>
      }) {num_cores_per_replica = 2, topology = "\0A\04\01\01\01\02\10\01\18\02\22\08\00\00\00\00\00\00\00\01", device_assignment = [0, 0, 0, 0, 0, 0, 0, 1]} : () -> tensor<4x2xf32>
      tf_device.return %t : tensor<4x2xf32>
    }
    return %r#0, %r#1 : tensor<4x2xf32>, tensor<4x2xf32>
  }
}
