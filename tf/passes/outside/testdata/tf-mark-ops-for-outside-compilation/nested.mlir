// PIPELINE: builtin.module(tf-mark-ops-for-outside-compilation)
// ORACLE: TensorFlow 2.19.1
// Numbers are given to inner ops first, and marks inside marked ops go.
module {
  func.func @main(%x: tensor<4xf32>, %p: tensor<i1>) -> (tensor<4xf32>) {
    %r:1 = "tf_device.cluster"() ({
      %s = "tf.IfRegion"(%p) ({
        %a = "tf.AsString"(%x) : (tensor<4xf32>) -> tensor<4x!tf_type.string>
        "tf.Yield"(%a) : (tensor<4x!tf_type.string>) -> ()
      }, {
        %n = "tf.Neg"(%x) {_xla_outside_compilation = "h"} : (tensor<4xf32>) -> tensor<4xf32>
        %b = "tf.AsString"(%n) : (tensor<4xf32>) -> tensor<4x!tf_type.string>
        "tf.Yield"(%b) : (tensor<4x!tf_type.string>) -> ()
      }) {is_stateless = true} : (tensor<i1>) -> tensor<4x!tf_type.string>
      %c = "tf.StringToNumber"(%s) : (tensor<4x!tf_type.string>) -> tensor<4xf32>
      %d = "tf.Snapshot"(%c) : (tensor<4xf32>) -> tensor<4xf32>
      %e = "tf.Exp"(%d) : (tensor<4xf32>) -> tensor<4xf32>
      tf_device.return %e : tensor<4xf32>
    }) {allow_soft_placement = true} : () -> (tensor<4xf32>)
    return %r#0 : tensor<4xf32>
  }
}
