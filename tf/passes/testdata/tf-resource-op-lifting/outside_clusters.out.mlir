module {
  func.func @main(%arg0: tensor<i1>, %arg1: tensor<!tf_type.resource<tensor<f32>>>, %arg2: tensor<!tf_type.resource<tensor<f32>>>, %arg3: tensor<!tf_type.resource<tensor<f32>>>, %arg4: tensor<f32>) -> tensor<f32> {
    %0 = "tf.Identity"(%arg4) : (tensor<f32>) -> tensor<f32>
    %cst = "tf.Const"() <{value = dense<2> : tensor<i32>}> : () -> tensor<i32>
    %1:4 = "tf.While"(%cst, %arg1, %arg2, %arg3) <{body = @step, cond = @more, is_stateless = false}> : (tensor<i32>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<i32>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>)
    %2 = "tf.IfRegion"(%arg0) <{is_stateless = false}> ({
      "tf.AssignVariableOp"(%1#1, %0) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
      "tf.Yield"(%1#1) : (tensor<!tf_type.resource<tensor<f32>>>) -> ()
    }, {
      "tf.Yield"(%1#1) : (tensor<!tf_type.resource<tensor<f32>>>) -> ()
    }) : (tensor<i1>) -> tensor<!tf_type.resource<tensor<f32>>>
    %3 = "tf.ReadVariableOp"(%2) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    return %3 : tensor<f32>
  }
  func.func private @more(%arg0: tensor<i32>, %arg1: tensor<!tf_type.resource<tensor<f32>>>, %arg2: tensor<!tf_type.resource<tensor<f32>>>, %arg3: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<i32> {
    return %arg0 : tensor<i32>
  }
  func.func private @step(%arg0: tensor<i32>, %arg1: tensor<!tf_type.resource<tensor<f32>>>, %arg2: tensor<!tf_type.resource<tensor<f32>>>, %arg3: tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<i32>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>) {
    %cst = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %0 = "tf.Sub"(%arg0, %cst) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %1 = "tf.ReadVariableOp"(%arg1) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %2 = "tf.ReadVariableOp"(%arg3) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %3 = "tf.AddV2"(%1, %2) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "tf.AssignVariableOp"(%arg3, %3) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    return %0, %arg1, %arg2, %arg3 : tensor<i32>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>
  }
}
