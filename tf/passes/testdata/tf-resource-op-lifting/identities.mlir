// PIPELINE: builtin.module(tf-resource-op-lifting)
// Which identities go, in and around a cluster.
!R = tensor<!tf_type.resource<tensor<f32>>>
!F = tensor<f32>
!B = tensor<i1>
func.func @main(%p: !B, %a: !R, %b: !R, %x: !F) -> !F {
  %y = "tf.Identity"(%x) : (!F) -> !F
  %h = "tf.Identity"(%a) : (!R) -> !R
  %o = "tf.StatefulPartitionedCall"(%y) {f = @outside, config = "", config_proto = "", executor_type = ""} : (!F) -> !F
  %dead = "tf.MlirLocalVarOp"() : () -> !R
  %r = "tf_device.cluster"() ({
    %z = "tf.Identity"(%o) : (!F) -> !F
    %u = "tf.StatefulPartitionedCall"(%h, %z) {f = @inside, config = "", config_proto = "", executor_type = ""} : (!R, !F) -> !F
    %v = func.call @plain(%u) : (!F) -> !F
    %w = "tf.If"(%p, %v) {then_branch = @branch, else_branch = @branch, is_stateless = true} : (!B, !F) -> !F
    tf_device.return %w : !F
  }) : () -> !F
  return %r : !F
}
func.func private @outside(%x: !F) -> !F {
  %y = "tf.Identity"(%x) : (!F) -> !F
  return %y : !F
}
func.func private @inside(%a: !R, %x: !F) -> !F {
  %h = "tf.Identity"(%a) : (!R) -> !R
  %y = "tf.Identity"(%x) : (!F) -> !F
  %local = "tf.MlirLocalVarOp"() : () -> !R
  "tf.AssignVariableOp"(%local, %y) : (!R, !F) -> ()
  %l = "tf.ReadVariableOp"(%local) : (!R) -> !F
  %v = "tf.ReadVariableOp"(%h) : (!R) -> !F
  "tf.AssignVariableOp"(%h, %l) : (!R, !F) -> ()
  return %v : !F
}
func.func private @plain(%x: !F) -> !F {
  %y = "tf.Identity"(%x) : (!F) -> !F
  return %y : !F
}
func.func private @branch(%x: !F) -> !F {
  %y = "tf.Identity"(%x) : (!F) -> !F
  %local = "tf.MlirLocalVarOp"() : () -> !R
  "tf.AssignVariableOp"(%local, %y) : (!R, !F) -> ()
  %l = "tf.ReadVariableOp"(%local) : (!R) -> !F
  return %l : !F
}
