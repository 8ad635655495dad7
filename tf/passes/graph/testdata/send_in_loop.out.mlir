module {
  func.func @step(%arg0: tensor<f32>, %arg1: tensor<f32>, %arg2: tensor<i1>, %arg3: tensor<!tf_type.resource<tensor<f32>>>, %arg4: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32> {
    %0 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
      %outputs_0:6, %control_1 = tf_executor.island wraps "tf.While"(%arg0, %arg2, %arg3, %arg4, %outputs, %outputs) <{body = @body, cond = @cond, is_stateless = false}> : (tensor<f32>, tensor<i1>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>, tensor<i32>, tensor<i32>) -> (tensor<f32>, tensor<i1>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>, tensor<i32>, tensor<i32>)
      tf_executor.fetch %outputs_0#0, %control_1 : tensor<f32>, !tf_executor.control
    }
    return %0 : tensor<f32>
  }
  func.func private @body(%arg0: tensor<f32>, %arg1: tensor<i1>, %arg2: tensor<!tf_type.resource<tensor<f32>>>, %arg3: tensor<!tf_type.resource<tensor<f32>>>, %arg4: tensor<i32>, %arg5: tensor<i32>) -> (tensor<f32>, tensor<i1>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>, tensor<i32>, tensor<i32>) {
    %0:6 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.Identity"(%arg4) : (tensor<i32>) -> tensor<i32>
      %outputs_0, %control_1 = tf_executor.island wraps "tf.Identity"(%arg5) : (tensor<i32>) -> tensor<i32>
      %outputs_2, %control_3 = tf_executor.island wraps "tf.Neg"(%arg0) : (tensor<f32>) -> tensor<f32>
      %outputs_4, %control_5 = tf_executor.island wraps "tf.Neg"(%outputs_2) : (tensor<f32>) -> tensor<f32>
      %control_6 = tf_executor.island(%control_1) wraps "tf.XlaSendToHost"(%arg0) <{key = "k3"}> : (tensor<f32>) -> ()
      %outputs_7, %control_8 = tf_executor.island wraps "tf.Neg"(%arg0) : (tensor<f32>) -> tensor<f32>
      %control_9 = tf_executor.island(%control) wraps "tf.AssignAddVariableOp"(%arg2, %arg0) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
      %outputs_10, %control_11 = tf_executor.island wraps "tf.Const"() <{value = dense<false> : tensor<i1>}> : () -> tensor<i1>
      %outputs_12, %control_13 = tf_executor.island(%control_9) wraps "tf.Identity"(%arg4) : (tensor<i32>) -> tensor<i32>
      %outputs_14, %control_15 = tf_executor.island(%control_6) wraps "tf.Identity"(%arg5) : (tensor<i32>) -> tensor<i32>
      tf_executor.fetch %outputs_7, %outputs_10, %arg2, %arg3, %outputs_12, %outputs_14 : tensor<f32>, tensor<i1>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>, tensor<i32>, tensor<i32>
    }
    return %0#0, %0#1, %0#2, %0#3, %0#4, %0#5 : tensor<f32>, tensor<i1>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>, tensor<i32>, tensor<i32>
  }
  func.func private @cond(%arg0: tensor<f32>, %arg1: tensor<i1>, %arg2: tensor<!tf_type.resource<tensor<f32>>>, %arg3: tensor<!tf_type.resource<tensor<f32>>>, %arg4: tensor<i32>, %arg5: tensor<i32>) -> tensor<i1> {
    %0 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.Identity"(%arg1) : (tensor<i1>) -> tensor<i1>
      tf_executor.fetch %outputs : tensor<i1>
    }
    return %0 : tensor<i1>
  }
}
