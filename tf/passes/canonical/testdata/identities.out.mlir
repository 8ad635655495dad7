module {
  func.func @main(%arg0: tensor<2x3xf32>, %arg1: tensor<2x3xi32>, %arg2: tensor<2xi1>) -> (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xi32>, tensor<2xi1>, tensor<2x3xf32>, tensor<2x3xf32>) {
    %cst = "tf.Const"() <{value = dense<1.000000e+00> : tensor<2x3xf32>}> : () -> tensor<2x3xf32>
    %cst_0 = "tf.Const"() <{value = dense<0.000000e+00> : tensor<2x3xf32>}> : () -> tensor<2x3xf32>
    %cst_1 = "tf.Const"() <{value = dense<true> : tensor<i1>}> : () -> tensor<i1>
    %0 = "tf.Abs"(%arg0) : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %1 = "tf.LogicalAnd"(%arg2, %cst_1) : (tensor<2xi1>, tensor<i1>) -> tensor<2xi1>
    return %0, %cst, %arg1, %1, %cst_0, %arg0 : tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xi32>, tensor<2xi1>, tensor<2x3xf32>, tensor<2x3xf32>
  }
}
