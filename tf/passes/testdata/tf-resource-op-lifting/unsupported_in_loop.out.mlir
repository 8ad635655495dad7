module {
  func.func @main(%arg0: tensor<!tf_type.resource<tensor<f32>>>, %arg1: tensor<!tf_type.resource<tensor<f32>>>, %arg2: tensor<!tf_type.resource<tensor<f32>>>) {
    %0 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %1 = "tf.ReadVariableOp"(%arg2) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %2 = "tf_device.cluster"() ({
      %cst = "tf.Const"() <{value = dense<2> : tensor<i32>}> : () -> tensor<i32>
      %3:4 = "tf.While"(%cst, %0, %arg1, %1) <{body = @step, cond = @more, is_stateless = false}> : (tensor<i32>, tensor<f32>, tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> (tensor<i32>, tensor<f32>, tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>)
      tf_device.return %3#3 : tensor<f32>
    }) : () -> tensor<f32>
    "tf.AssignVariableOp"(%arg2, %2) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    return
  }
  func.func private @more(%arg0: tensor<i32>, %arg1: tensor<f32>, %arg2: tensor<!tf_type.resource<tensor<f32>>>, %arg3: tensor<f32>) -> tensor<i32> {
    return %arg0 : tensor<i32>
  }
  func.func private @step(%arg0: tensor<i32>, %arg1: tensor<f32>, %arg2: tensor<!tf_type.resource<tensor<f32>>>, %arg3: tensor<f32>) -> (tensor<i32>, tensor<f32>, tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) {
    %cst = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %0 = "tf.Sub"(%arg0, %cst) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %1 = "tf.AddV2"(%arg1, %arg3) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "tf.AssignAddVariableOp"(%arg2, %1) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    return %0, %arg1, %arg2, %1 : tensor<i32>, tensor<f32>, tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>
  }
}
