module {
  func.func @main(%arg0: tensor<2x3x4xf32>, %arg1: tensor<1x3xf32>, %arg2: tensor<?x3xf32>, %arg3: tensor<5x3xf32>) -> (tensor<2x3x4xf32>, tensor<5x3xf32>, tensor<1x1x3xf32>, tensor<?x3xf32>) {
    %cst = "tf.Const"() <{value = dense<[1, 1, 3]> : tensor<3xi32>}> : () -> tensor<3xi32>
    %0 = "tf.Mul"(%arg1, %arg3) : (tensor<1x3xf32>, tensor<5x3xf32>) -> tensor<5x3xf32>
    %1 = "tf.Reshape"(%arg1, %cst) : (tensor<1x3xf32>, tensor<3xi32>) -> tensor<1x1x3xf32>
    return %arg0, %0, %1, %arg2 : tensor<2x3x4xf32>, tensor<5x3xf32>, tensor<1x1x3xf32>, tensor<?x3xf32>
  }
}
