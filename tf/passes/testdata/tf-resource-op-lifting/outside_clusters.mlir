// PIPELINE: builtin.module(tf-resource-op-lifting)
// A function without a cluster stays as it is.
!R = tensor<!tf_type.resource<tensor<f32>>>
!F = tensor<f32>
!I = tensor<i32>
!B = tensor<i1>
func.func @main(%p: !B, %a: !R, %b: !R, %c: !R, %x: !F) -> !F {
  %y = "tf.Identity"(%x) : (!F) -> !F
  %n = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> !I
  %w:4 = "tf.While"(%n, %a, %b, %c) {cond = @more, body = @step, is_stateless = false} : (!I, !R, !R, !R) -> (!I, !R, !R, !R)
  %h = "tf.IfRegion"(%p) ({
    "tf.AssignVariableOp"(%w#1, %y) : (!R, !F) -> ()
    "tf.Yield"(%w#1) : (!R) -> ()
  }, {
    "tf.Yield"(%w#1) : (!R) -> ()
  }) {is_stateless = false} : (!B) -> !R
  %v = "tf.ReadVariableOp"(%h) : (!R) -> !F
  return %v : !F
}
func.func private @more(%i: !I, %a: !R, %b: !R, %c: !R) -> !I {
  return %i : !I
}
func.func private @step(%i: !I, %a: !R, %b: !R, %c: !R) -> (!I, !R, !R, !R) {
  %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> !I
  %j = "tf.Sub"(%i, %one) : (!I, !I) -> !I
  %u = "tf.ReadVariableOp"(%a) : (!R) -> !F
  %v = "tf.ReadVariableOp"(%c) : (!R) -> !F
  %s = "tf.AddV2"(%u, %v) : (!F, !F) -> !F
  "tf.AssignVariableOp"(%c, %s) : (!R, !F) -> ()
  return %j, %a, %b, %c : !I, !R, !R, !R
}
