module attributes {tfir.variables = {a = dense<1.500000e+00> : tensor<f32>, b = dense<2.000000e+00> : tensor<f32>, c = dense<4.000000e+00> : tensor<f32>}} {
  func.func @main(%arg0: tensor<f32>) -> tensor<f32> {
    %0 = "tf.VarHandleOp"() <{container = "", shared_name = "b"}> {device = "/job:localhost/replica:0/task:0/device:CPU:0"} : () -> tensor<!tf_type.resource<tensor<f32>>>
    %1 = "tf.StatefulPartitionedCall"(%arg0, %0) <{config = "", config_proto = "", executor_type = "", f = @outer}> : (tensor<f32>, tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    return %1 : tensor<f32>
  }
  func.func private @outer(%arg0: tensor<f32> {tf._user_specified_name = "x"}, %arg1: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32> {
    "tf.AssignVariableOp"(%arg1, %arg0) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    %0 = call @inner() : () -> tensor<f32>
    return %0 : tensor<f32>
  }
  func.func private @inner() -> tensor<f32> {
    %cst = "tf.Const"() <{value = dense<1.500000e+00> : tensor<f32>}> : () -> tensor<f32>
    return %cst : tensor<f32>
  }
}
