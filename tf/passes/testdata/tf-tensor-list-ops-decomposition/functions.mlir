// PIPELINE: builtin.module(tf-tensor-list-ops-decomposition)
// A growing list passes through a loop, a call, a case and an identity.
!I = tensor<i32>
!L = tensor<!tf_type.variant<tensor<2xf32>>>
!V = tensor<2xf32>
!E = tensor<1xi32>
func.func @main(%k: !I, %x: !V) -> (!V, !I) {
  %n = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> !I
  %max = "tf.Const"() {value = dense<8> : tensor<i32>} : () -> !I
  %e = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> !E
  %l = "tf.EmptyTensorList"(%e, %max) : (!E, !I) -> !L
  %w:3 = "tf.While"(%n, %l, %x) {cond = @more, body = @step, is_stateless = true} : (!I, !L, !V) -> (!I, !L, !V)
  %m = "tf.Identity"(%w#1) : (!L) -> !L
  %c = "tf.Case"(%k, %m, %x) {branches = [@keep, @fresh], is_stateless = true} : (!I, !L, !V) -> !L
  %rest, %last = "tf.TensorListPopBack"(%c, %e) : (!L, !E) -> (!L, !V)
  %length = "tf.TensorListLength"(%rest) : (!L) -> !I
  return %last, %length : !V, !I
}
func.func private @more(%i: !I, %l: !L, %x: !V) -> !I {
  return %i : !I
}
func.func private @step(%i: !I, %l: !L, %x: !V) -> (!I, !L, !V) {
  %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> !I
  %j = "tf.Sub"(%i, %one) : (!I, !I) -> !I
  %y = "tf.Square"(%x) : (!V) -> !V
  %m = "tf.StatefulPartitionedCall"(%l, %y) {f = @put, config = "", config_proto = "", executor_type = ""} : (!L, !V) -> !L
  return %j, %m, %y : !I, !L, !V
}
func.func private @put(%l: !L, %x: !V) -> !L {
  %m = "tf.TensorListPushBack"(%l, %x) : (!L, !V) -> !L
  return %m : !L
}
func.func private @keep(%l: !L, %x: !V) -> !L {
  return %l : !L
}
func.func private @fresh(%l: !L, %x: !V) -> !L {
  %max = "tf.Const"() {value = dense<8> : tensor<i32>} : () -> !I
  %e = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> !E
  %new = "tf.EmptyTensorList"(%e, %max) : (!E, !I) -> !L
  %m = "tf.StatefulPartitionedCall"(%new, %x) {f = @put, config = "", config_proto = "", executor_type = ""} : (!L, !V) -> !L
  return %m : !L
}
