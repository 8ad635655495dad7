// PIPELINE: builtin.module(tf-resource-op-lifting)
// Local variables are forwarded, and one that nobody reads goes.
!R = tensor<!tf_type.resource<tensor<f32>>>
!F = tensor<f32>
!I = tensor<i32>
func.func @main(%i: !I, %x: !F) -> !F {
  %r = "tf_device.cluster"() ({
    %a = "tf.MlirLocalVarOp"() : () -> !R
    %dead = "tf.MlirLocalVarOp"() : () -> !R
    "tf.AssignVariableOp"(%dead, %x) : (!R, !F) -> ()
    "tf.AssignVariableOp"(%a, %x) : (!R, !F) -> ()
    "tf.Case"(%i, %a) {branches = [@twice, @same], is_stateless = false} : (!I, !R) -> ()
    %v = "tf.ReadVariableOp"(%a) : (!R) -> !F
    tf_device.return %v : !F
  }) : () -> !F
  return %r : !F
}
func.func private @twice(%a: !R) {
  %v = "tf.ReadVariableOp"(%a) : (!R) -> !F
  %s = "tf.AddV2"(%v, %v) : (!F, !F) -> !F
  "tf.AssignVariableOp"(%a, %s) : (!R, !F) -> ()
  return
}
func.func private @same(%a: !R) {
  return
}
