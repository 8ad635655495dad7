module {
  func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4xi32>, %arg3: tensor<4xi32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xi1>, tensor<4xi1>) {
    %cst = "tf.Const"() <{value = dense<0.333333343> : tensor<f32>}> : () -> tensor<f32>
    %0 = "tf.SquaredDifference"(%arg0, %arg1) {_tag = "kept", device = "/CPU:0"} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %1 = "tf.LogSoftmax"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
    %2 = "tf.Log1p"(%0) : (tensor<4xf32>) -> tensor<4xf32>
    %3 = "tf.Relu6"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
    %4 = "tf.Rsqrt"(%arg1) : (tensor<4xf32>) -> tensor<4xf32>
    %5 = "tf.Mul"(%arg0, %4) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %6 = "tf.Rsqrt"(%arg1) : (tensor<4xf32>) -> tensor<4xf32>
    %7 = "tf.MulNoNan"(%6, %arg0) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %8 = "tf.Mul"(%arg0, %cst) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
    %9 = "tf.GreaterEqual"(%arg2, %arg3) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
    %10 = "tf.Equal"(%arg2, %arg3) <{incompatible_shape_error = true}> : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
    return %1, %2, %3, %5, %7, %8, %9, %10 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xi1>, tensor<4xi1>
  }
}
