module {
  func.func @step(%arg0: tensor<f32>, %arg1: tensor<f32>, %arg2: tensor<i1>, %arg3: tensor<!tf_type.resource<tensor<f32>>>, %arg4: tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<f32>, tensor<f32>) {
    %0:2 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.Const"() <{value = dense<3.000000e+00> : tensor<f32>}> {_parallel_execution_ids = "r0:0"} : () -> tensor<f32>
      %outputs_0, %control_1 = tf_executor.island {
        %1 = "tf.Neg"(%outputs) {_parallel_execution_ids = "r0:0,p0:0"} : (tensor<f32>) -> tensor<f32>
        tf_executor.yield %1 : tensor<f32> {_parallel_execution_ids = "r0:0,p0:0"}
      }
      %outputs_2, %control_3 = tf_executor.island {
        %1 = "tf.Neg"(%outputs) {_parallel_execution_ids = "r0:0,p0:1"} : (tensor<f32>) -> tensor<f32>
        tf_executor.yield %1 : tensor<f32> {_parallel_execution_ids = "r0:0,p0:1"}
      }
      %outputs_4, %control_5 = tf_executor.island wraps "tf.Const"() <{value = dense<3.000000e+00> : tensor<f32>}> {_parallel_execution_ids = "r0:1"} : () -> tensor<f32>
      %outputs_6, %control_7 = tf_executor.island {
        %1 = "tf.Neg"(%outputs_4) {_parallel_execution_ids = "r0:1,p0:0"} : (tensor<f32>) -> tensor<f32>
        tf_executor.yield %1 : tensor<f32> {_parallel_execution_ids = "r0:1,p0:0"}
      }
      %outputs_8, %control_9 = tf_executor.island {
        %1 = "tf.Neg"(%outputs_4) {_parallel_execution_ids = "r0:1,p0:1"} : (tensor<f32>) -> tensor<f32>
        tf_executor.yield %1 : tensor<f32> {_parallel_execution_ids = "r0:1,p0:1"}
      }
      tf_executor.fetch %outputs_2, %outputs_8 : tensor<f32>, tensor<f32>
    }
    return %0#0, %0#1 : tensor<f32>, tensor<f32>
  }
}
