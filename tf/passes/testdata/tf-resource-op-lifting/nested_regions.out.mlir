module {
  func.func @main(%arg0: tensor<!tf_type.resource<tensor<f32>>>, %arg1: tensor<!tf_type.resource<tensor<f32>>>, %arg2: tensor<!tf_type.resource<tensor<f32>>>, %arg3: tensor<f32>) -> tensor<f32> {
    %0 = "tf.ReadVariableOp"(%arg2) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %1 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %2 = "tf.ReadVariableOp"(%arg1) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %3:3 = "tf_device.cluster"() ({
      %cst = "tf.Const"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
      %6:3 = "tf.WhileRegion"(%cst, %1, %2) <{is_stateless = false}> ({
      ^bb0(%arg4: tensor<i32>, %arg5: tensor<f32>, %arg6: tensor<f32>):
        %7 = "tf.ToBool"(%arg4) : (tensor<i32>) -> tensor<i1>
        "tf.Yield"(%7) : (tensor<i1>) -> ()
      }, {
      ^bb0(%arg4: tensor<i32>, %arg5: tensor<f32>, %arg6: tensor<f32>):
        %7:2 = "tf.CaseRegion"(%arg4) <{is_stateless = false}> ({
          "tf.Yield"(%arg3, %arg5) : (tensor<f32>, tensor<f32>) -> ()
        }, {
          "tf.Yield"(%0, %arg5) : (tensor<f32>, tensor<f32>) -> ()
        }, {
          %9 = "tf.AddV2"(%arg5, %arg3) : (tensor<f32>, tensor<f32>) -> tensor<f32>
          "tf.Yield"(%9, %9) : (tensor<f32>, tensor<f32>) -> ()
        }) : (tensor<i32>) -> (tensor<f32>, tensor<f32>)
        %cst_0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
        %8 = "tf.Sub"(%arg4, %cst_0) : (tensor<i32>, tensor<i32>) -> tensor<i32>
        "tf.Yield"(%8, %7#1, %7#0) : (tensor<i32>, tensor<f32>, tensor<f32>) -> ()
      }) : (tensor<i32>, tensor<f32>, tensor<f32>) -> (tensor<i32>, tensor<f32>, tensor<f32>)
      tf_device.return %6#1, %6#1, %6#2 : tensor<f32>, tensor<f32>, tensor<f32>
    }) {note = 1 : i64} : () -> (tensor<f32>, tensor<f32>, tensor<f32>)
    "tf.AssignVariableOp"(%arg0, %3#1) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    "tf.AssignVariableOp"(%arg1, %3#2) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    %4 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %5 = "tf.AddV2"(%4, %3#0) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    return %5 : tensor<f32>
  }
}
