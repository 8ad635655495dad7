module attributes {tfir.variables = {a = dense<1.500000e+00> : tensor<f32>, b = dense<2.000000e+00> : tensor<f32>, c = dense<4.000000e+00> : tensor<f32>}} {
  func.func @main(%arg0: tensor<f32>) -> tensor<f32> {
    %cst = "tf.Const"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
    %0:2 = "tf.WhileRegion"(%cst, %arg0) <{is_stateless = false}> ({
    ^bb0(%arg1: tensor<i32>, %arg2: tensor<f32>):
      %1 = "tf.ToBool"(%arg1) : (tensor<i32>) -> tensor<i1>
      "tf.Yield"(%1) : (tensor<i1>) -> ()
    }, {
    ^bb0(%arg1: tensor<i32>, %arg2: tensor<f32>):
      %cst_0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
      %1 = "tf.Sub"(%arg1, %cst_0) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      %cst_1 = "tf.Const"() <{value = dense<1.500000e+00> : tensor<f32>}> : () -> tensor<f32>
      %2 = "tf.AddV2"(%cst_1, %arg2) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      "tf.Yield"(%1, %2) : (tensor<i32>, tensor<f32>) -> ()
    }) : (tensor<i32>, tensor<f32>) -> (tensor<i32>, tensor<f32>)
    return %0#1 : tensor<f32>
  }
}
