// PIPELINE: builtin.module(tf-tensor-list-ops-decomposition)
// Lists are scattered into, cleared and added.
!L = tensor<!tf_type.variant<tensor<2xf32>>>
!E = tensor<1xi32>
func.func @main(%rows: tensor<3x2xf32>, %x: tensor<1x2xf32>) -> tensor<3x2xf32> {
  %e = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> !E
  %at = "tf.Const"() {value = dense<1> : tensor<1xi32>} : () -> !E
  %place = "tf.Abs"(%at) : (!E) -> !E
  %l = "tf.TensorListFromTensor"(%rows, %e) : (tensor<3x2xf32>, !E) -> !L
  %z = "tf.ZerosLike"(%l) : (!L) -> !L
  %g = "tf.TensorListScatterIntoExistingList"(%z, %x, %place) : (!L, tensor<1x2xf32>, !E) -> !L
  %s = "tf.AddN"(%l, %g, %g) : (!L, !L, !L) -> !L
  %y = "tf.TensorListStack"(%s, %e) : (!L, !E) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}
