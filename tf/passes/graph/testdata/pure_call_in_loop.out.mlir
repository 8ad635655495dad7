module {
  func.func @step(%arg0: tensor<f32>, %arg1: tensor<f32>, %arg2: tensor<i1>, %arg3: tensor<!tf_type.resource<tensor<f32>>>, %arg4: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32> {
    %0 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
      %outputs_0:6, %control_1 = tf_executor.island wraps "tf.While"(%arg0, %arg2, %arg3, %arg4, %outputs, %outputs) <{body = @body, cond = @cond, is_stateless = false}> : (tensor<f32>, tensor<i1>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>, tensor<i32>, tensor<i32>) -> (tensor<f32>, tensor<i1>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>, tensor<i32>, tensor<i32>)
      %control_2 = tf_executor.island(%control_1) wraps "tf.AssignVariableOp"(%arg3, %arg1) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
      tf_executor.fetch %outputs_0#0, %control_1, %control_2 : tensor<f32>, !tf_executor.control, !tf_executor.control
    }
    return %0 : tensor<f32>
  }
  func.func private @pure(%arg0: tensor<!tf_type.resource<tensor<f32>>>, %arg1: tensor<f32>) -> tensor<f32> {
    %0 = tf_executor.graph {
      %outputs, %control = tf_executor.island {
        %1 = "tf.Neg"(%arg1) : (tensor<f32>) -> tensor<f32>
        tf_executor.yield %1 : tensor<f32>
      }
      tf_executor.fetch %outputs : tensor<f32>
    }
    return %0 : tensor<f32>
  }
  func.func private @body(%arg0: tensor<f32>, %arg1: tensor<i1>, %arg2: tensor<!tf_type.resource<tensor<f32>>>, %arg3: tensor<!tf_type.resource<tensor<f32>>>, %arg4: tensor<i32>, %arg5: tensor<i32>) -> (tensor<f32>, tensor<i1>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>, tensor<i32>, tensor<i32>) {
    %0:6 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.Identity"(%arg4) : (tensor<i32>) -> tensor<i32>
      %outputs_0, %control_1 = tf_executor.island wraps "tf.Identity"(%arg5) : (tensor<i32>) -> tensor<i32>
      %outputs_2, %control_3 = tf_executor.island wraps "tf.Identity"(%arg2) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<!tf_type.resource<tensor<f32>>>
      %outputs_4, %control_5 = tf_executor.island(%control) wraps "tf.StatefulPartitionedCall"(%arg2, %arg0) <{config = "", config_proto = "", executor_type = "", f = @pure}> : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> tensor<f32>
      %control_6 = tf_executor.island(%control_5, %control) wraps "tf.AssignAddVariableOp"(%arg2, %outputs_4) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
      %outputs_7, %control_8 = tf_executor.island(%control_1) wraps "tf.ReadVariableOp"(%arg3) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
      %outputs_9, %control_10 = tf_executor.island wraps "tf.Identity"(%arg2) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<!tf_type.resource<tensor<f32>>>
      %control_11 = tf_executor.island(%control_6, %control) wraps "tf.AssignAddVariableOp"(%arg2, %outputs_7) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
      %outputs_12, %control_13 = tf_executor.island wraps "tf.Const"() <{value = dense<false> : tensor<i1>}> : () -> tensor<i1>
      %outputs_14, %control_15 = tf_executor.island(%control_11) wraps "tf.Identity"(%arg4) : (tensor<i32>) -> tensor<i32>
      %outputs_16, %control_17 = tf_executor.island(%control_8) wraps "tf.Identity"(%arg5) : (tensor<i32>) -> tensor<i32>
      tf_executor.fetch %outputs_7, %outputs_12, %arg2, %arg3, %outputs_14, %outputs_16 : tensor<f32>, tensor<i1>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>, tensor<i32>, tensor<i32>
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
