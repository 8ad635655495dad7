// PIPELINE: builtin.module(canonicalize)
// Casts of handles, lists of a tensor's rows and assertions that hold go.
func.func @main(%v: tensor<!tf_type.resource<tensor<2xf32>>>, %x: tensor<3x2xf32>, %n: tensor<i32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<i1>, tensor<i1>) {
  %true = "tf.Const"() {value = dense<true> : tensor<i1>} : () -> tensor<i1>
  %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %item = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %any = "tf.Cast"(%v) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<*x!tf_type.resource>
  %a = "tf.ReadVariableOp"(%any) : (tensor<*x!tf_type.resource>) -> tensor<2xf32>
  %list = "tf.TensorListFromTensor"(%x, %item) : (tensor<3x2xf32>, tensor<1xi32>) -> tensor<!tf_type.variant<tensor<2xf32>>>
  %b = "tf.TensorListGetItem"(%list, %one, %item) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<i32>, tensor<1xi32>) -> tensor<2xf32>
  "tf.Assert"(%true, %x) : (tensor<i1>, tensor<3x2xf32>) -> ()
  %c = "tf.ToBool"(%x) : (tensor<3x2xf32>) -> tensor<i1>
  %d = "tf.ToBool"(%n) : (tensor<i32>) -> tensor<i1>
  return %a, %b, %c, %d : tensor<2xf32>, tensor<2xf32>, tensor<i1>, tensor<i1>
}
