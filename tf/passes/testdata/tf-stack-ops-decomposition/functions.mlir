// PIPELINE: builtin.module(tf-stack-ops-decomposition)
// A stack passes through calls, an identity, a loop and a branch.
!S = tensor<!tf_type.resource>
!F = tensor<f32>
!I = tensor<i32>
!B = tensor<i1>
func.func @main(%p: !B, %x: !F) -> (!F, !F) {
  %n = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> !I
  %max = "tf.Const"() {value = dense<8> : tensor<i32>} : () -> !I
  %s = "tf.StackV2"(%max) {elem_type = f32} : (!I) -> !S
  %a = "tf.StackPushV2"(%s, %x) : (!S, !F) -> !F
  %t = "tf.StatefulPartitionedCall"(%s, %x) {f = @shared, config = "", config_proto = "", executor_type = ""} : (!S, !F) -> !S
  %u = "tf.Identity"(%t) : (!S) -> !S
  %w:3 = "tf.While"(%n, %u, %x) {cond = @more, body = @step, is_stateless = false} : (!I, !S, !F) -> (!I, !S, !F)
  "tf.If"(%p, %w#1) {then_branch = @drop, else_branch = @keep, is_stateless = false} : (!B, !S) -> ()
  %b = "tf.StackPopV2"(%w#1) : (!S) -> !F
  %c = "tf.StackPopV2"(%s) : (!S) -> !F
  "tf.StackCloseV2"(%s) : (!S) -> ()
  return %b, %c : !F, !F
}
func.func private @shared(%s: !S, %x: !F) -> !S {
  %y = "tf.AddV2"(%x, %x) : (!F, !F) -> !F
  %a = "tf.StackPushV2"(%s, %y) : (!S, !F) -> !F
  return %s : !S
}
func.func private @more(%i: !I, %s: !S, %x: !F) -> !I {
  return %i : !I
}
func.func private @step(%i: !I, %s: !S, %x: !F) -> (!I, !S, !F) {
  %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> !I
  %j = "tf.Sub"(%i, %one) : (!I, !I) -> !I
  %y = "tf.AddV2"(%x, %x) : (!F, !F) -> !F
  %t = "tf.StatefulPartitionedCall"(%s, %y) {f = @shared, config = "", config_proto = "", executor_type = ""} : (!S, !F) -> !S
  return %j, %s, %y : !I, !S, !F
}
func.func private @drop(%s: !S) {
  %a = "tf.StackPopV2"(%s) : (!S) -> !F
  return
}
func.func private @keep(%s: !S) {
  return
}
