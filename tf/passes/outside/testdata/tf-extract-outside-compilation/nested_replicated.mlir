// PIPELINE: builtin.module(tf-extract-outside-compilation)
// ORACLE: TensorFlow 2.19.1
// Each replica's host follows its own loop.
module attributes {tf.devices = ["/job:worker/replica:0/task:0/device:CPU:0", "/job:worker/replica:0/task:0/device:TPU_SYSTEM:0", "/job:worker/replica:0/task:0/device:TPU:0", "/job:worker/replica:0/task:0/device:TPU:1"]} {
  func.func @main(%x0: tensor<4xf32>, %x1: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
    %r:2 = tf_device.replicate([%x0, %x1] as %x: tensor<4xf32>) {n = 2 : i32} {
      %t = "tf_device.cluster"() ({
        %zero = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
        %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
        %n = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> tensor<i32>
        %w:2 = "tf.WhileRegion"(%zero, %x) ({
        ^bb0(%i: tensor<i32>, %v: tensor<4xf32>):
          %more = "tf.Less"(%i, %n) {_xla_outside_compilation = "h"} : (tensor<i32>, tensor<i32>) -> tensor<i1>
          "tf.Yield"(%more) : (tensor<i1>) -> ()
        }, {
        ^bb0(%i: tensor<i32>, %v: tensor<4xf32>):
          %odd = "tf.Equal"(%i, %one) : (tensor<i32>, tensor<i32>) -> tensor<i1>
          %u = "tf.IfRegion"(%odd) ({
            %s = "tf.AsString"(%v) {_xla_outside_compilation = "h"} : (tensor<4xf32>) -> tensor<4x!tf_type.string>
            %p = "tf.StringToNumber"(%s) {_xla_outside_compilation = "h"} : (tensor<4x!tf_type.string>) -> tensor<4xf32>
            %q = "tf.Neg"(%p) : (tensor<4xf32>) -> tensor<4xf32>
            "tf.Yield"(%q) : (tensor<4xf32>) -> ()
          }, {
            %d = "tf.AddV2"(%v, %x) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
            "tf.Yield"(%d) : (tensor<4xf32>) -> ()
          }) {is_stateless = true, _then_func_name = "odd"} : (tensor<i1>) -> tensor<4xf32>
          %j = "tf.AddV2"(%i, %one) : (tensor<i32>, tensor<i32>) -> tensor<i32>
          "tf.Yield"(%j, %u) : (tensor<i32>, tensor<4xf32>) -> ()
        }) {is_stateless = true, parallel_iterations = 4} : (tensor<i32>, tensor<4xf32>) -> (tensor<i32>, tensor<4xf32>)
        tf_device.return %w#1 : tensor<4xf32>
      }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> tensor<4xf32>
      tf_device.return %t : tensor<4xf32>
    }
    return %r#0, %r#1 : tensor<4xf32>, tensor<4xf32>
  }
}
