// PIPELINE: builtin.module(tf-region-control-flow-to-functional)
// A loop whose regions only cast and call names its callees.
!I = tensor<i32>
!B = tensor<i1>
!U = tensor<*xf32>
!V = tensor<2xf32>
func.func @main(%x: !V) -> !V {
  %n = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> !I
  %w:2 = "tf.WhileRegion"(%n, %x) ({
  ^bb0(%i: !I, %v: !V):
    %u = "tf.Cast"(%v) : (!V) -> !U
    %c = func.call @more(%i, %u) : (!I, !U) -> !I
    %t = "tf.ToBool"(%c) : (!I) -> !B
    "tf.Yield"(%t) : (!B) -> ()
  }, {
  ^bb0(%i: !I, %v: !V):
    %u = "tf.Cast"(%v) : (!V) -> !U
    %s:2 = func.call @step(%i, %u) : (!I, !U) -> (!I, !U)
    "tf.Yield"(%s#0, %s#1) : (!I, !U) -> ()
  }) {is_stateless = true, shape_invariant} : (!I, !V) -> (!I, !V)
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
