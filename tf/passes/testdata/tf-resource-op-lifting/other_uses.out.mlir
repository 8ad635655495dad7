module {
  func.func @main(%arg0: tensor<!tf_type.resource<tensor<f32>>>, %arg1: tensor<!tf_type.resource<tensor<*xf32>>>, %arg2: tensor<f32>) -> (tensor<f32>, tensor<*xf32>) {
    %0 = "tf.ReadVariableOp"(%arg1) {_note = 1 : i64} : (tensor<!tf_type.resource<tensor<*xf32>>>) -> tensor<f32>
    %1:3 = "tf_device.cluster"() ({
      "tf.AssignAddVariableOp"(%arg0, %arg2) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
      %2 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
      "tf.Record"(%0) : (tensor<f32>) -> ()
      %3 = "tf.Cast"(%2) <{Truncate = false}> : (tensor<f32>) -> tensor<*xf32>
      tf_device.return %2, %3, %2 : tensor<f32>, tensor<*xf32>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<*xf32>, tensor<f32>)
    "tf.AssignVariableOp"(%arg1, %1#2) <{validate_shape = false}> {_note = 2 : i64} : (tensor<!tf_type.resource<tensor<*xf32>>>, tensor<f32>) -> ()
    return %1#0, %1#1 : tensor<f32>, tensor<*xf32>
  }
}
