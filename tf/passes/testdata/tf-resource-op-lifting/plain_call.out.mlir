module {
  func.func @main(%arg0: tensor<!tf_type.resource<tensor<f32>>>, %arg1: tensor<f32>) -> tensor<f32> {
    %0 = "tf_device.cluster"() ({
      %1 = "tf.VarHandleOp"() <{container = "", shared_name = "b"}> {device = "/job:localhost/replica:0/task:0/device:CPU:0"} : () -> tensor<!tf_type.resource<tensor<f32>>>
      %2 = "tf.ReadVariableOp"(%1) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
      "tf.AssignVariableOp"(%1, %arg1) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
      %3 = func.call @get(%arg0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
      %4 = "tf.AddV2"(%2, %3) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      tf_device.return %4 : tensor<f32>
    }) : () -> tensor<f32>
    return %0 : tensor<f32>
  }
  func.func private @get(%arg0: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32> {
    %0 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    return %0 : tensor<f32>
  }
}
