module {
  func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<i1>) -> tensor<4xf32> {
    %0 = "tf_device.cluster"() ({
      %1 = "tf.IfRegion"(%arg1) <{is_stateless = true}> ({
        %5 = "tf.AsString"(%arg0) : (tensor<4xf32>) -> tensor<4x!tf_type.string>
        "tf.Yield"(%5) : (tensor<4x!tf_type.string>) -> ()
      }, {
        %5 = "tf.Neg"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
        %6 = "tf.AsString"(%5) : (tensor<4xf32>) -> tensor<4x!tf_type.string>
        "tf.Yield"(%6) : (tensor<4x!tf_type.string>) -> ()
      }) {_xla_outside_compilation = "auto4"} : (tensor<i1>) -> tensor<4x!tf_type.string>
      %2 = "tf.StringToNumber"(%1) {_xla_outside_compilation = "auto5"} : (tensor<4x!tf_type.string>) -> tensor<4xf32>
      %3 = "tf.Snapshot"(%2) {_xla_outside_compilation = "auto6"} : (tensor<4xf32>) -> tensor<4xf32>
      %4 = "tf.Exp"(%3) : (tensor<4xf32>) -> tensor<4xf32>
      tf_device.return %4 : tensor<4xf32>
    }) {allow_soft_placement = true} : () -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
}
