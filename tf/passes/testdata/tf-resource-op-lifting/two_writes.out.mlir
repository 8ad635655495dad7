module {
  func.func @main(%arg0: tensor<i1>, %arg1: tensor<!tf_type.resource<tensor<f32>>>, %arg2: tensor<!tf_type.resource<tensor<f32>>>, %arg3: tensor<f32>) {
    %0 = "tf.ReadVariableOp"(%arg1) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %1 = "tf.ReadVariableOp"(%arg2) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %2:2 = "tf_device.cluster"() ({
      %3:2 = "tf.If"(%arg0, %0, %1) <{else_branch = @call, is_stateless = false, then_branch = @swap}> : (tensor<i1>, tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>)
      tf_device.return %3#0, %3#1 : tensor<f32>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    "tf.AssignVariableOp"(%arg1, %2#0) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    "tf.AssignVariableOp"(%arg2, %2#1) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    return
  }
  func.func private @swap(%arg0: tensor<f32>, %arg1: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
    return %arg1, %arg0 : tensor<f32>, tensor<f32>
  }
  func.func private @call(%arg0: tensor<f32>, %arg1: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
    %0:2 = "tf.StatefulPartitionedCall"(%arg0, %arg1) <{config = "", config_proto = "", executor_type = "", f = @add_resource_lifted}> : (tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>)
    return %0#1, %0#0 : tensor<f32>, tensor<f32>
  }
  func.func private @add(%arg0: tensor<!tf_type.resource<tensor<f32>>> {tf._user_specified_name = "a"}, %arg1: tensor<!tf_type.resource<tensor<f32>>>) {
    %0 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %1 = "tf.ReadVariableOp"(%arg1) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %2 = "tf.AddV2"(%0, %1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "tf.AssignVariableOp"(%arg1, %2) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    "tf.AssignVariableOp"(%arg0, %1) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    return
  }
  func.func private @add_resource_lifted(%arg0: tensor<f32> {tf._user_specified_name = "a"}, %arg1: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
    %0 = "tf.AddV2"(%arg0, %arg1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    return %0, %arg1 : tensor<f32>, tensor<f32>
  }
}
