module {
  func.func @main(%arg0: tensor<i1>, %arg1: tensor<!tf_type.resource<tensor<f32>>>, %arg2: tensor<!tf_type.resource<tensor<f32>>>, %arg3: tensor<!tf_type.resource<tensor<f32>>>, %arg4: tensor<f32>) -> tensor<f32> {
    %0 = "tf.ReadVariableOp"(%arg1) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %1 = "tf.ReadVariableOp"(%arg3) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %2:2 = "tf_device.cluster"() ({
      %3:2 = "tf.If"(%arg0, %0, %1, %arg4) <{else_branch = @no, is_stateless = false, then_branch = @yes}> : (tensor<i1>, tensor<f32>, tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>)
      %4 = "tf.AddV2"(%3#1, %3#0) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      tf_device.return %4, %3#1 : tensor<f32>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    "tf.AssignVariableOp"(%arg1, %2#1) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    return %2#0 : tensor<f32>
  }
  func.func private @yes(%arg0: tensor<f32>, %arg1: tensor<f32>, %arg2: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
    return %arg2, %arg1 : tensor<f32>, tensor<f32>
  }
  func.func private @no(%arg0: tensor<f32>, %arg1: tensor<f32>, %arg2: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
    return %arg0, %arg0 : tensor<f32>, tensor<f32>
  }
}
