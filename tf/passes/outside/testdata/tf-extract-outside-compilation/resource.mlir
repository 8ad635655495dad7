// PIPELINE: builtin.module(tf-extract-outside-compilation)
// ORACLE: TensorFlow 2.19.1
// The host uses a resource from outside the cluster directly.
module attributes {tf.devices = ["/job:worker/replica:0/task:0/device:CPU:0", "/job:worker/replica:0/task:0/device:TPU_SYSTEM:0", "/job:worker/replica:0/task:0/device:TPU:0", "/job:worker/replica:0/task:0/device:TPU:1"]} {
  func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>) {
    %h = "tf.VarHandleOp"() {container = "", shared_name = "v"} : () -> tensor<!tf_type.resource<tensor<4xf32>>>
    %r:1 = "tf_device.cluster"() ({
      %a = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
      "tf.AssignVariableOp"(%h, %a) {_xla_outside_compilation = "h"} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
      %b = "tf.ReadVariableOp"(%h) {_xla_outside_compilation = "h"} : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
      %c = "tf.Mul"(%b, %x) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      tf_device.return %c : tensor<4xf32>
    }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> (tensor<4xf32>)
    return %r#0 : tensor<4xf32>
  }
}
