// PIPELINE: builtin.module(tf-resource-op-lifting)
// Branches and callees write several variables.
!R = tensor<!tf_type.resource<tensor<f32>>>
!F = tensor<f32>
!B = tensor<i1>
func.func @main(%p: !B, %a: !R, %b: !R, %x: !F) {
  "tf_device.cluster"() ({
    "tf.If"(%p, %a, %b) {then_branch = @swap, else_branch = @call, is_stateless = false} : (!B, !R, !R) -> ()
    tf_device.return
  }) : () -> ()
  return
}
func.func private @swap(%a: !R, %b: !R) {
  %u = "tf.ReadVariableOp"(%a) : (!R) -> !F
  %v = "tf.ReadVariableOp"(%b) : (!R) -> !F
  "tf.AssignVariableOp"(%b, %u) : (!R, !F) -> ()
  "tf.AssignVariableOp"(%a, %v) : (!R, !F) -> ()
  return
}
func.func private @call(%a: !R, %b: !R) {
  "tf.StatefulPartitionedCall"(%a, %b) {f = @add, config = "", config_proto = "", executor_type = ""} : (!R, !R) -> ()
  return
}
func.func private @add(%a: !R {tf._user_specified_name = "a"}, %b: !R) {
  %u = "tf.ReadVariableOp"(%a) : (!R) -> !F
  %v = "tf.ReadVariableOp"(%b) : (!R) -> !F
  %s = "tf.AddV2"(%u, %v) : (!F, !F) -> !F
  "tf.AssignVariableOp"(%b, %s) : (!R, !F) -> ()
  "tf.AssignVariableOp"(%a, %v) : (!R, !F) -> ()
  return
}
