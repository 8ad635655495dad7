module {
  func.func @main(%arg0: tensor<3x2xf32>, %arg1: tensor<1x2xf32>) -> tensor<3x2xf32> {
    %cst = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
    %cst_0 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %0 = "tf.Abs"(%cst_0) : (tensor<1xi32>) -> tensor<1xi32>
    %1 = "tf.Identity"(%arg0) : (tensor<3x2xf32>) -> tensor<3x2xf32>
    %cst_1 = "tf.Const"() <{value = dense<3> : tensor<1xi32>}> : () -> tensor<1xi32>
    %2 = "tf.ZerosLike"(%1) : (tensor<3x2xf32>) -> tensor<3x2xf32>
    %cst_2 = "tf.Const"() <{value = dense<1> : tensor<2xi32>}> : () -> tensor<2xi32>
    %3 = "tf.Reshape"(%0, %cst_2) : (tensor<1xi32>, tensor<2xi32>) -> tensor<1x1xi32>
    %4 = "tf.TensorScatterUpdate"(%2, %3, %arg1) <{bad_indices_policy = ""}> : (tensor<3x2xf32>, tensor<1x1xi32>, tensor<1x2xf32>) -> tensor<3x2xf32>
    %5 = "tf.AddN"(%1, %4, %4) : (tensor<3x2xf32>, tensor<3x2xf32>, tensor<3x2xf32>) -> tensor<3x2xf32>
    return %5 : tensor<3x2xf32>
  }
}
