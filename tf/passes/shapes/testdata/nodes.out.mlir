module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%arg0: tensor<6xf32>, %arg1: tensor<i1>) -> (tensor<2x3xf32>, tensor<*xf32>) {
    %0:2 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.Const"() <{value = dense<[2, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
      %outputs_0, %control_1 = tf_executor.island wraps "tf.Reshape"(%arg0, %outputs) : (tensor<6xf32>, tensor<2xi32>) -> tensor<2x3xf32>
      %falseOutput, %trueOutput, %control_2 = tf_executor.Switch %outputs_0, %arg1 : (tensor<2x3xf32>, tensor<i1>) -> (tensor<*xf32>, tensor<*xf32>, !tf_executor.control)
      %output, %value_index, %control_3 = tf_executor.Merge %falseOutput, %trueOutput : tensor<*xf32>
      tf_executor.fetch %outputs_0, %output : tensor<2x3xf32>, tensor<*xf32>
    }
    return %0#0, %0#1 : tensor<2x3xf32>, tensor<*xf32>
  }
}
