module {
  func.func @main(%arg0: tensor<!tf_type.resource<tensor<f32>>>, %arg1: tensor<!tf_type.resource<tensor<f32>>>, %arg2: tensor<f32>) -> (tensor<f32>, tensor<i1>) {
    %0 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %1:3 = "tf_device.cluster"() ({
      %2:2 = "tf.StatefulPartitionedCall"(%0, %arg2) <{config = "", config_proto = "", executor_type = "", f = @outer_resource_lifted}> : (tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>)
      %3:2 = "tf.StatefulPartitionedCall"(%2#1, %2#0) <{config = "", config_proto = "", executor_type = "", f = @outer_resource_lifted}> : (tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>)
      %cst = "tf.Const"() <{value = dense<true> : tensor<i1>}> : () -> tensor<i1>
      tf_device.return %3#0, %cst, %3#1 : tensor<f32>, tensor<i1>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<i1>, tensor<f32>)
    "tf.AssignVariableOp"(%arg0, %1#2) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    return %1#0, %1#1 : tensor<f32>, tensor<i1>
  }
  func.func private @outer(%arg0: tensor<!tf_type.resource<tensor<f32>>>, %arg1: tensor<f32>, %arg2: tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) {
    %0 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %1:2 = "tf.StatefulPartitionedCall"(%0, %arg1) <{config = "", config_proto = "", executor_type = "", f = @inner_resource_lifted}> : (tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>)
    "tf.AssignVariableOp"(%arg0, %1#1) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    return %arg0, %1#0 : tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>
  }
  func.func private @inner(%arg0: tensor<!tf_type.resource<tensor<f32>>>, %arg1: tensor<f32>) -> tensor<f32> {
    %0 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %1 = "tf.AddV2"(%0, %arg1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "tf.AssignVariableOp"(%arg0, %1) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    return %0 : tensor<f32>
  }
  func.func private @inner_resource_lifted(%arg0: tensor<f32>, %arg1: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
    %0 = "tf.AddV2"(%arg0, %arg1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    return %arg0, %0 : tensor<f32>, tensor<f32>
  }
  func.func private @outer_resource_lifted(%arg0: tensor<f32>, %arg1: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
    %0:2 = "tf.StatefulPartitionedCall"(%arg0, %arg1) <{config = "", config_proto = "", executor_type = "", f = @inner_resource_lifted}> : (tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>)
    return %0#0, %0#1 : tensor<f32>, tensor<f32>
  }
}
