module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%arg0: tensor<?x2x3xf32>) -> (tensor<?x6xf32>, tensor<?x6xf32>, tensor<?x2x3xf32>, tensor<3x?x2xf32>) {
    %cst = "tf.Const"() <{value = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %cst_0 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %cst_1 = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
    %cst_2 = "tf.Const"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
    %cst_3 = "tf.Const"() <{value = dense<0.000000e+00> : tensor<f32>}> : () -> tensor<f32>
    %0 = "tf.Shape"(%arg0) : (tensor<?x2x3xf32>) -> tensor<3xi32>
    %1 = "tf.StridedSlice"(%0, %cst, %cst_0, %cst_0) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 1 : i64}> : (tensor<3xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
    %2 = "tf.StridedSlice"(%0, %cst_0, %cst_1, %cst_0) <{begin_mask = 0 : i64, ellipsis_mask = 0 : i64, end_mask = 0 : i64, new_axis_mask = 0 : i64, shrink_axis_mask = 1 : i64}> : (tensor<3xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
    %3 = "tf.Mul"(%2, %cst_2) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %4 = "tf.Pack"(%1, %3) <{axis = 0 : i64}> : (tensor<i32>, tensor<i32>) -> tensor<2xi32>
    %5 = "tf.Reshape"(%arg0, %4) : (tensor<?x2x3xf32>, tensor<2xi32>) -> tensor<?x6xf32>
    %6 = "tf.Fill"(%4, %cst_3) : (tensor<2xi32>, tensor<f32>) -> tensor<?x6xf32>
    %7 = "tf.Fill"(%0, %cst_3) : (tensor<3xi32>, tensor<f32>) -> tensor<?x2x3xf32>
    %cst_4 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %cst_5 = "tf.Const"() <{value = dense<[2, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
    %8 = "tf.GatherV2"(%0, %cst_5, %cst_4) <{batch_dims = 0 : i64}> : (tensor<3xi32>, tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
    %9 = "tf.ConcatV2"(%8, %cst_1, %cst_4) : (tensor<2xi32>, tensor<1xi32>, tensor<i32>) -> tensor<3xi32>
    %10 = "tf.Fill"(%9, %cst_3) : (tensor<3xi32>, tensor<f32>) -> tensor<3x?x2xf32>
    return %5, %6, %7, %10 : tensor<?x6xf32>, tensor<?x6xf32>, tensor<?x2x3xf32>, tensor<3x?x2xf32>
  }
}
