// PIPELINE: builtin.module(tf-resource-op-lifting)
// A variable with another use stays; types are refined and cast; devices go.
!R = tensor<!tf_type.resource<tensor<f32>>>
!F = tensor<f32>
!U = tensor<*xf32>
!Q = tensor<!tf_type.resource<tensor<*xf32>>>
func.func @main(%a: !R, %q: !Q, %x: !F) -> (!F, !U) {
  %r:2 = "tf_device.cluster"() ({
    "tf.AssignAddVariableOp"(%a, %x) : (!R, !F) -> ()
    %v = "tf.ReadVariableOp"(%a) : (!R) -> !F
    %old = "tf.ReadVariableOp"(%q) {device = "/CPU:0", _note = 1} : (!Q) -> !U
    "tf.Record"(%old) : (!U) -> ()
    "tf.AssignVariableOp"(%q, %v) {device = "/CPU:0", _note = 2} : (!Q, !F) -> ()
    %new = "tf.ReadVariableOp"(%q) : (!Q) -> !U
    tf_device.return %v, %new : !F, !U
  }) : () -> (!F, !U)
  return %r#0, %r#1 : !F, !U
}
