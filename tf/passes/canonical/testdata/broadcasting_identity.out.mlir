module {
  func.func @main(%arg0: tensor<3xf32>, %arg1: tensor<?xf32>) -> (tensor<2x3xf32>, tensor<?xf32>) {
    %cst = "tf.Const"() <{value = dense<0.000000e+00> : tensor<2x3xf32>}> : () -> tensor<2x3xf32>
    %cst_0 = "tf.Const"() <{value = dense<1.000000e+00> : tensor<3xf32>}> : () -> tensor<3xf32>
    %0 = "tf.AddV2"(%arg0, %cst) : (tensor<3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
    %1 = "tf.Mul"(%arg1, %cst_0) : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
    return %0, %1 : tensor<2x3xf32>, tensor<?xf32>
  }
}
