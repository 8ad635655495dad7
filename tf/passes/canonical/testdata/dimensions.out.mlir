module {
  func.func @main(%arg0: tensor<?x4xf32>, %arg1: tensor<2x3xf32>, %arg2: tensor<!tf_type.resource<tensor<5x2xf32>>>) -> (tensor<2xi32>, tensor<i32>, tensor<2xi32>, tensor<2xi32>, tensor<i32>, tensor<2xi32>) {
    %cst = "tf.Const"() <{value = dense<[5, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
    %cst_0 = "tf.Const"() <{value = dense<2> : tensor<i32>}> : () -> tensor<i32>
    %cst_1 = "tf.Const"() <{value = dense<[2, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
    %cst_2 = "tf.Const"() <{value = dense<4> : tensor<i32>}> : () -> tensor<i32>
    %0 = "tf.Shape"(%arg0) : (tensor<?x4xf32>) -> tensor<2xi32>
    %1 = "tf.Shape"(%arg0) : (tensor<?x4xf32>) -> tensor<2xi32>
    return %0, %cst_2, %1, %cst_1, %cst_0, %cst : tensor<2xi32>, tensor<i32>, tensor<2xi32>, tensor<2xi32>, tensor<i32>, tensor<2xi32>
  }
}
