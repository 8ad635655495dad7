// PIPELINE: builtin.module(tf-resource-op-lifting)
// Branches return a handle, ignore another, and write a third in one only.
!R = tensor<!tf_type.resource<tensor<f32>>>
!F = tensor<f32>
!B = tensor<i1>
func.func @main(%p: !B, %a: !R, %b: !R, %c: !R, %x: !F) -> !F {
  %r = "tf_device.cluster"() ({
    %h, %y, %z = "tf.If"(%p, %a, %b, %c, %x) {then_branch = @yes, else_branch = @no, is_stateless = false} : (!B, !R, !R, !R, !F) -> (!R, !F, !F)
    %g = "tf.Identity"(%h) : (!R) -> !R
    %v = "tf.ReadVariableOp"(%g) : (!R) -> !F
    %s = "tf.AddV2"(%v, %y) : (!F, !F) -> !F
    tf_device.return %s : !F
  }) : () -> !F
  return %r : !F
}
func.func private @yes(%a: !R, %b: !R, %c: !R, %x: !F) -> (!R, !F, !F) {
  %v = "tf.ReadVariableOp"(%c) : (!R) -> !F
  "tf.AssignVariableOp"(%a, %v) : (!R, !F) -> ()
  return %a, %x, %v : !R, !F, !F
}
func.func private @no(%a: !R, %b: !R, %c: !R, %x: !F) -> (!R, !F, !F) {
  %v = "tf.ReadVariableOp"(%a) : (!R) -> !F
  return %a, %v, %x : !R, !F, !F
}
