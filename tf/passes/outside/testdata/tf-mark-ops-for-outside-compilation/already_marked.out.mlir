module {
  func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<i1>) -> tensor<4xf32> {
    %0 = "tf_device.cluster"() ({
      %1 = "tf.IfRegion"(%arg1) <{is_stateless = true}> ({
        %2 = "tf.AsString"(%arg0) : (tensor<4xf32>) -> tensor<4x!tf_type.string>
        %3 = "tf.StringToNumber"(%2) : (tensor<4x!tf_type.string>) -> tensor<4xf32>
        "tf.Yield"(%3) : (tensor<4xf32>) -> ()
      }, {
        "tf.Yield"(%arg0) : (tensor<4xf32>) -> ()
      }) {_xla_outside_compilation = "h"} : (tensor<i1>) -> tensor<4xf32>
      tf_device.return %1 : tensor<4xf32>
    }) {allow_soft_placement = false} : () -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
}
