// PIPELINE: builtin.module(tf-mark-ops-for-outside-compilation)
// ORACLE: TensorFlow 2.19.1
// Without soft placement, marked ops and those inside them are accepted.
module {
  func.func @main(%x: tensor<4xf32>, %p: tensor<i1>) -> (tensor<4xf32>) {
    %r:1 = "tf_device.cluster"() ({
      %c = "tf.IfRegion"(%p) ({
        %a = "tf.AsString"(%x) : (tensor<4xf32>) -> tensor<4x!tf_type.string>
        %b = "tf.StringToNumber"(%a) : (tensor<4x!tf_type.string>) -> tensor<4xf32>
        "tf.Yield"(%b) : (tensor<4xf32>) -> ()
      }, {
        "tf.Yield"(%x) : (tensor<4xf32>) -> ()
      }) {is_stateless = true, _xla_outside_compilation = "h"} : (tensor<i1>) -> tensor<4xf32>
      tf_device.return %c : tensor<4xf32>
    }) {allow_soft_placement = false} : () -> (tensor<4xf32>)
    return %r#0 : tensor<4xf32>
  }
}
