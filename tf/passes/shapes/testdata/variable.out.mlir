module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%arg0: tensor<2x3xf32>) -> tensor<2x3xf32> {
    %0 = "tf.VarHandleOp"() <{container = "", shared_name = "v"}> : () -> tensor<!tf_type.resource<tensor<2x3xf32>>>
    "tf.AssignVariableOp"(%0, %arg0) : (tensor<!tf_type.resource<tensor<2x3xf32>>>, tensor<2x3xf32>) -> ()
    %1 = "tf.ReadVariableOp"(%0) : (tensor<!tf_type.resource<tensor<2x3xf32>>>) -> tensor<2x3xf32>
    return %1 : tensor<2x3xf32>
  }
}
