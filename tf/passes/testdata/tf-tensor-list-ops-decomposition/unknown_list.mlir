// PIPELINE: builtin.module(tf-tensor-list-ops-decomposition)
// A list must be made in the module.
!I = tensor<i32>
!L = tensor<!tf_type.variant<tensor<2xf32>>>
func.func @main(%l: !L) -> !I {
  %length = "tf.TensorListLength"(%l) : (!L) -> !I
  return %length : !I
}
