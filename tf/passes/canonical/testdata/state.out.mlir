module {
  func.func @main(%arg0: tensor<!tf_type.resource<tensor<2xf32>>>, %arg1: tensor<3x2xf32>, %arg2: tensor<i32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<i1>, tensor<i1>) {
    %cst = "tf.Const"() <{value = dense<true> : tensor<i1>}> : () -> tensor<i1>
    %cst_0 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %cst_1 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %0 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<2xf32>
    %1 = "tf.GatherV2"(%arg1, %cst_1, %cst_0) <{batch_dims = 0 : i64}> : (tensor<3x2xf32>, tensor<i32>, tensor<i32>) -> tensor<2xf32>
    %2 = "tf.NotEqual"(%arg2, %cst_0) <{incompatible_shape_error = true}> : (tensor<i32>, tensor<i32>) -> tensor<i1>
    return %0, %1, %cst, %2 : tensor<2xf32>, tensor<2xf32>, tensor<i1>, tensor<i1>
  }
}
