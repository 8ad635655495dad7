module {
  func.func @main(%arg0: tensor<2x3x3xf32>, %arg1: tensor<3x3xf32>, %arg2: tensor<3xf32>, %arg3: tensor<4x1x1x3xf32>) -> (tensor<2x3x3xf32>, tensor<3x3xf32>, tensor<3x6xf32>, tensor<2x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<1x2x2x3xf32>, tensor<4x1x1x3xf32>) {
    %cst = "tf.Const"() <{value = dense<2> : tensor<2xi64>}> : () -> tensor<2xi64>
    %cst_0 = "tf.Const"() <{value = dense<0.000000e+00> : tensor<f32>}> : () -> tensor<f32>
    %cst_1 = "tf.Const"() <{value = dense<-1> : tensor<i32>}> : () -> tensor<i32>
    %cst_2 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %cst_3 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %cst_4 = "tf.Const"() <{value = dense<[1, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
    %cst_5 = "tf.Const"() <{value = dense<0> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
    %0 = "tf.BatchMatMulV2"(%arg0, %arg0) <{adj_x = false, adj_y = true, grad_x = false, grad_y = false}> : (tensor<2x3x3xf32>, tensor<2x3x3xf32>) -> tensor<2x3x3xf32>
    %1 = "tf.MatMul"(%arg1, %arg1) <{grad_a = false, grad_b = false, transpose_a = true, transpose_b = false}> : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
    %2 = "tf.ConcatV2"(%arg1, %arg1, %cst_3) : (tensor<3x3xf32>, tensor<3x3xf32>, tensor<i32>) -> tensor<3x6xf32>
    %3 = "tf.GatherV2"(%arg1, %cst_4, %cst_2) <{batch_dims = 0 : i64}> : (tensor<3x3xf32>, tensor<2xi32>, tensor<i32>) -> tensor<2x3xf32>
    %4 = "tf.MatrixDiagV3"(%arg2, %cst_2, %cst_1, %cst_1, %cst_0) <{align = "RIGHT_LEFT"}> : (tensor<3xf32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<f32>) -> tensor<3x3xf32>
    %5 = "tf.MatrixSetDiagV3"(%arg1, %arg2, %cst_2) <{align = "RIGHT_LEFT"}> : (tensor<3x3xf32>, tensor<3xf32>, tensor<i32>) -> tensor<3x3xf32>
    %6 = "tf.BatchToSpaceND"(%arg3, %cst, %cst_5) : (tensor<4x1x1x3xf32>, tensor<2xi64>, tensor<2x2xi32>) -> tensor<1x2x2x3xf32>
    %y, %batch_mean, %batch_variance, %reserve_space_1, %reserve_space_2, %reserve_space_3 = "tf.FusedBatchNormV3"(%arg3, %arg2, %arg2, %arg2, %arg2) <{epsilon = 9.000000e+00 : f32, is_training = false}> : (tensor<4x1x1x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<4x1x1x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<*xf32>)
    return %0, %1, %2, %3, %4, %5, %6, %y : tensor<2x3x3xf32>, tensor<3x3xf32>, tensor<3x6xf32>, tensor<2x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<1x2x2x3xf32>, tensor<4x1x1x3xf32>
  }
}
