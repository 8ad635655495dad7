module {
  func.func @step(%arg0: tensor<f32>, %arg1: tensor<f32>, %arg2: tensor<i1>, %arg3: tensor<!tf_type.resource<tensor<f32>>>, %arg4: tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<f32>, tensor<f32>) {
    %0:2 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.Neg"(%arg1) : (tensor<f32>) -> tensor<f32>
      %control_0 = tf_executor.island wraps "tf.AssignAddVariableOp"(%arg4, %outputs) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
      %control_1 = tf_executor.island wraps "tf.NoOp"() : () -> ()
      %outputs_2, %control_3 = tf_executor.island wraps "tf.Sub"(%arg1, %arg0) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      %outputs_4, %control_5 = tf_executor.island wraps "tf.StatefulPartitionedCall"(%arg3, %outputs_2) <{config = "", config_proto = "", executor_type = "", f = @read}> : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> tensor<f32>
      %control_6 = tf_executor.island wraps "tf.NoOp"() : () -> ()
      %outputs_7, %control_8 = tf_executor.island(%control_5) wraps "tf.StatefulPartitionedCall"(%arg3, %arg1) <{config = "", config_proto = "", executor_type = "", f = @pure}> : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> tensor<f32>
      %outputs_9, %control_10 = tf_executor.island(%control_8) wraps "tf.StatefulPartitionedCall"(%arg3, %outputs_4) <{config = "", config_proto = "", executor_type = "", f = @pure}> : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> tensor<f32>
      %outputs_11, %control_12 = tf_executor.island wraps "tf.Neg"(%outputs_4) : (tensor<f32>) -> tensor<f32>
      tf_executor.fetch %outputs_7, %outputs_11, %control_0, %control_10 : tensor<f32>, tensor<f32>, !tf_executor.control, !tf_executor.control
    }
    return %0#0, %0#1 : tensor<f32>, tensor<f32>
  }
  func.func private @read(%arg0: tensor<!tf_type.resource<tensor<f32>>>, %arg1: tensor<f32>) -> tensor<f32> {
    %0 = tf_executor.graph {
      %outputs, %control = tf_executor.island {
        %1 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
        tf_executor.yield %1 : tensor<f32>
      }
      tf_executor.fetch %outputs, %control : tensor<f32>, !tf_executor.control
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
}
