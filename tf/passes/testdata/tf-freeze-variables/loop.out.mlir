module attributes {tfir.variables = {a = dense<1.500000e+00> : tensor<f32>, b = dense<2.000000e+00> : tensor<f32>, c = dense<4.000000e+00> : tensor<f32>}} {
  func.func @main() -> tensor<f32> {
    %cst = "tf.Const"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
    %0 = "tf.While"(%cst) <{body = @step, cond = @more, is_stateless = false}> : (tensor<i32>) -> tensor<i32>
    %cst_0 = "tf.Const"() <{value = dense<4.000000e+00> : tensor<f32>}> : () -> tensor<f32>
    return %cst_0 : tensor<f32>
  }
  func.func private @more(%arg0: tensor<i32>) -> tensor<i32> {
    return %arg0 : tensor<i32>
  }
  func.func private @step(%arg0: tensor<i32>) -> tensor<i32> {
    %cst = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %0 = "tf.Sub"(%arg0, %cst) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %cst_0 = "tf.Const"() <{value = dense<1.500000e+00> : tensor<f32>}> : () -> tensor<f32>
    %cst_1 = "tf.Const"() <{value = dense<4.000000e+00> : tensor<f32>}> : () -> tensor<f32>
    %1 = "tf.AddV2"(%cst_0, %cst_1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "tf.Record"(%1) : (tensor<f32>) -> ()
    return %0 : tensor<i32>
  }
}
