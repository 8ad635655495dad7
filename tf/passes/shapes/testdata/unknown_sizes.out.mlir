module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%arg0: tensor<?x?x?x?xf32>, %arg1: tensor<*xf32>, %arg2: tensor<3x3x3x4xf32>, %arg3: tensor<?x6xf32>, %arg4: tensor<i32>, %arg5: tensor<2xi32>) -> (tensor<?x?x?x4xf32>, tensor<?x?x?x4xf32>, tensor<?x4xf32>, tensor<?x5xf32>, tensor<?x?xf32>, tensor<2x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<*xf32>, tensor<?x?x?x4xf32>, tensor<?xi32>, tensor<?x6xf32>) {
    %cst = "tf.Const"() <{value = dense<[0, 1]> : tensor<2xi32>}> : () -> tensor<2xi32>
    %cst_0 = "tf.Const"() <{value = dense<[2, 5]> : tensor<2xi32>}> : () -> tensor<2xi32>
    %cst_1 = "tf.Const"() <{value = dense<1> : tensor<2xi32>}> : () -> tensor<2xi32>
    %cst_2 = "tf.Const"() <{value = dense<[100000, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
    %cst_3 = "tf.Const"() <{value = dense<1.000000e+00> : tensor<f32>}> : () -> tensor<f32>
    %0 = "tf.Conv2D"(%arg0, %arg2) <{padding = "SAME", strides = [1, 2, 2, 1]}> : (tensor<?x?x?x?xf32>, tensor<3x3x3x4xf32>) -> tensor<?x?x?x4xf32>
    %1 = "tf.Conv2D"(%arg1, %arg2) <{padding = "SAME", strides = [1, 1, 1, 1]}> : (tensor<*xf32>, tensor<3x3x3x4xf32>) -> tensor<?x?x?x4xf32>
    %2 = "tf.StridedSlice"(%arg3, %cst, %cst_0, %cst_1) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> : (tensor<?x6xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x4xf32>
    %3 = "tf.StridedSlice"(%arg3, %cst_2, %cst_0, %cst_1) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 1 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 0 : i64}> : (tensor<?x6xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x5xf32>
    %4 = "tf.Tile"(%arg3, %arg5) : (tensor<?x6xf32>, tensor<2xi32>) -> tensor<?x?xf32>
    %5 = "tf.OneHot"(%arg5, %arg4, %cst_3, %cst_3) <{axis = -1 : i64}> : (tensor<2xi32>, tensor<i32>, tensor<f32>, tensor<f32>) -> tensor<2x?xf32>
    %6 = "tf.Sum"(%arg3, %arg4) <{keep_dims = true}> : (tensor<?x6xf32>, tensor<i32>) -> tensor<?x?xf32>
    %7 = "tf.Transpose"(%arg3, %arg5) : (tensor<?x6xf32>, tensor<2xi32>) -> tensor<?x?xf32>
    %8 = "tf.Squeeze"(%arg3) : (tensor<?x6xf32>) -> tensor<*xf32>
    %9 = "tf.ResizeBilinear"(%0, %arg5) : (tensor<?x?x?x4xf32>, tensor<2xi32>) -> tensor<?x?x?x4xf32>
    %10 = "tf.Shape"(%arg1) : (tensor<*xf32>) -> tensor<?xi32>
    %11 = "tf.MatMul"(%arg1, %arg3) <{transpose_a = false, transpose_b = false}> : (tensor<*xf32>, tensor<?x6xf32>) -> tensor<?x6xf32>
    return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11 : tensor<?x?x?x4xf32>, tensor<?x?x?x4xf32>, tensor<?x4xf32>, tensor<?x5xf32>, tensor<?x?xf32>, tensor<2x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<*xf32>, tensor<?x?x?x4xf32>, tensor<?xi32>, tensor<?x6xf32>
  }
}
