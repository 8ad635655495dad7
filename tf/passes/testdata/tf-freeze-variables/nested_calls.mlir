// PIPELINE: builtin.module(tf-freeze-variables)
// Handles go from nested calls, with their attributes.
!R = tensor<!tf_type.resource<tensor<f32>>>
!F = tensor<f32>
module attributes {tfir.variables = {a = dense<1.5> : tensor<f32>, b = dense<2.0> : tensor<f32>, c = dense<4.0> : tensor<f32>}} {
func.func @main(%x: !F) -> !F {
  %a = "tf.VarHandleOp"() {container = "", shared_name = "a", device = "/job:localhost/replica:0/task:0/device:CPU:0"} : () -> !R
  %b = "tf.VarHandleOp"() {container = "", shared_name = "b", device = "/job:localhost/replica:0/task:0/device:CPU:0"} : () -> !R
  %y = "tf.StatefulPartitionedCall"(%a, %x, %b) {f = @outer, config = "", config_proto = "", executor_type = ""} : (!R, !F, !R) -> !F
  return %y : !F
}
func.func private @outer(%a: !R {tf._user_specified_name = "a"}, %x: !F {tf._user_specified_name = "x"}, %b: !R) -> !F {
  "tf.AssignVariableOp"(%b, %x) : (!R, !F) -> ()
  %y = func.call @inner(%a) : (!R) -> !F
  return %y : !F
}
func.func private @inner(%a: !R {tf._user_specified_name = "a"}) -> !F {
  %v = "tf.ReadVariableOp"(%a) : (!R) -> !F
  return %v : !F
}
}
