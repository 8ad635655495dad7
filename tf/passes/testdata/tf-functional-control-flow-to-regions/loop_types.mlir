// PIPELINE: builtin.module(tf-functional-control-flow-to-regions)
// The state has the types that the body takes.
!I = tensor<i32>
!U = tensor<*xf32>
!V = tensor<2xf32>
func.func @main(%x: !V) -> !V {
  %n = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> !I
  %w:2 = "tf.While"(%n, %x) {cond = @more, body = @step, is_stateless = true} : (!I, !V) -> (!I, !V)
  return %w#1 : !V
}
func.func private @more(%i: !I, %x: !U) -> !I {
  return %i : !I
}
func.func private @step(%i: !I, %x: !U) -> (!I, !U) {
  %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> !I
  %j = "tf.Sub"(%i, %one) : (!I, !I) -> !I
  %y = "tf.Square"(%x) : (!U) -> !U
  return %j, %y : !I, !U
}
