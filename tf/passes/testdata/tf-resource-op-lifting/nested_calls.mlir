// PIPELINE: builtin.module(tf-resource-op-lifting)
// Calls nest and repeat, return a handle, and ask whether a variable is initialized.
!R = tensor<!tf_type.resource<tensor<f32>>>
!F = tensor<f32>
!B = tensor<i1>
func.func @main(%a: !R, %b: !R, %x: !F) -> (!F, !B) {
  %r:2 = "tf_device.cluster"() ({
    %h, %y = "tf.StatefulPartitionedCall"(%a, %x, %b) {f = @outer, config = "", config_proto = "", executor_type = ""} : (!R, !F, !R) -> (!R, !F)
    %g, %z = "tf.StatefulPartitionedCall"(%h, %y, %b) {f = @outer, config = "", config_proto = "", executor_type = ""} : (!R, !F, !R) -> (!R, !F)
    %k = "tf.VarIsInitializedOp"(%g) : (!R) -> !B
    tf_device.return %z, %k : !F, !B
  }) : () -> (!F, !B)
  return %r#0, %r#1 : !F, !B
}
func.func private @outer(%a: !R, %x: !F, %b: !R) -> (!R, !F) {
  %y = "tf.StatefulPartitionedCall"(%a, %x) {f = @inner, config = "", config_proto = "", executor_type = ""} : (!R, !F) -> !F
  return %a, %y : !R, !F
}
func.func private @inner(%a: !R, %x: !F) -> !F {
  %v = "tf.ReadVariableOp"(%a) : (!R) -> !F
  %s = "tf.AddV2"(%v, %x) : (!F, !F) -> !F
  "tf.AssignVariableOp"(%a, %s) : (!R, !F) -> ()
  return %v : !F
}
