// PIPELINE: builtin.module(tf-resource-op-lifting)
// A loop keeps the handle that it has another use for.
!R = tensor<!tf_type.resource<tensor<f32>>>
!F = tensor<f32>
!I = tensor<i32>
func.func @main(%a: !R, %b: !R, %c: !R) {
  "tf_device.cluster"() ({
    %n = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> !I
    %w:4 = "tf.While"(%n, %a, %b, %c) {cond = @more, body = @step, is_stateless = false} : (!I, !R, !R, !R) -> (!I, !R, !R, !R)
    tf_device.return
  }) : () -> ()
  return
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
  "tf.AssignAddVariableOp"(%b, %s) : (!R, !F) -> ()
  return %j, %a, %b, %c : !I, !R, !R, !R
}
