module {
  func.func @main(%arg0: tensor<i1>, %arg1: tensor<!tf_type.resource<tensor<f32>>>, %arg2: tensor<!tf_type.resource<tensor<f32>>>, %arg3: tensor<f32>) -> tensor<f32> {
    %0 = "tf.Identity"(%arg3) : (tensor<f32>) -> tensor<f32>
    %1 = "tf.Identity"(%arg1) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<!tf_type.resource<tensor<f32>>>
    %2 = "tf.StatefulPartitionedCall"(%0) <{config = "", config_proto = "", executor_type = "", f = @outside}> : (tensor<f32>) -> tensor<f32>
    %3 = "tf.MlirLocalVarOp"() : () -> tensor<!tf_type.resource<tensor<f32>>>
    %4 = "tf.ReadVariableOp"(%1) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %5:2 = "tf_device.cluster"() ({
      %6:2 = "tf.StatefulPartitionedCall"(%4, %2) <{config = "", config_proto = "", executor_type = "", f = @inside_resource_lifted}> : (tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>)
      %7 = func.call @plain(%6#0) : (tensor<f32>) -> tensor<f32>
      %8 = "tf.If"(%arg0, %7) <{else_branch = @branch, is_stateless = true, then_branch = @branch}> : (tensor<i1>, tensor<f32>) -> tensor<f32>
      tf_device.return %8, %6#1 : tensor<f32>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    "tf.AssignVariableOp"(%1, %5#1) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    return %5#0 : tensor<f32>
  }
  func.func private @outside(%arg0: tensor<f32>) -> tensor<f32> {
    %0 = "tf.Identity"(%arg0) : (tensor<f32>) -> tensor<f32>
    return %0 : tensor<f32>
  }
  func.func private @inside(%arg0: tensor<!tf_type.resource<tensor<f32>>>, %arg1: tensor<f32>) -> tensor<f32> {
    %0 = "tf.MlirLocalVarOp"() : () -> tensor<!tf_type.resource<tensor<f32>>>
    "tf.AssignVariableOp"(%0, %arg1) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    %1 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    "tf.AssignVariableOp"(%arg0, %arg1) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    return %1 : tensor<f32>
  }
  func.func private @plain(%arg0: tensor<f32>) -> tensor<f32> {
    return %arg0 : tensor<f32>
  }
  func.func private @branch(%arg0: tensor<f32>) -> tensor<f32> {
    return %arg0 : tensor<f32>
  }
  func.func private @inside_resource_lifted(%arg0: tensor<f32>, %arg1: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
    return %arg0, %arg1 : tensor<f32>, tensor<f32>
  }
}
