module {
  func.func @main(%arg0: tensor<f32>) -> tensor<f32> {
    %0 = tf_executor.graph {
      %outputs, %control = tf_executor.island {
        %cst = "tf.Const"() <{value = dense<4.000000e+00> : tensor<f32>}> : () -> tensor<f32>
        %1 = "tf.AddV2"(%arg0, %cst) : (tensor<f32>, tensor<f32>) -> tensor<f32>
        tf_executor.yield %1 : tensor<f32>
      }
      %outputs_0, %control_1 = tf_executor.island(%control) wraps "tf.Sin"(%outputs) : (tensor<f32>) -> tensor<f32>
      tf_executor.fetch %outputs_0 : tensor<f32>
    }
    return %0 : tensor<f32>
  }
}
