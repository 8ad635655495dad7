// PIPELINE: builtin.module(canonicalize)
// Neutral and absorbing operands, repeated functions and sums of one term.
func.func @main(%x: tensor<2x3xf32>, %n: tensor<2x3xi32>, %p: tensor<2xi1>) -> (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xi32>, tensor<2xi1>, tensor<2x3xf32>, tensor<2x3xf32>) {
  %ones = "tf.Const"() {value = dense<1.0> : tensor<3xf32>} : () -> tensor<3xf32>
  %zeros = "tf.Const"() {value = dense<0.0> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
  %zero = "tf.Const"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %true = "tf.Const"() {value = dense<true> : tensor<i1>} : () -> tensor<i1>
  %a = "tf.Mul"(%ones, %x) : (tensor<3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %b = "tf.Pow"(%a, %ones) : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  %c = "tf.AddN"(%zeros, %b, %zeros) : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %d = "tf.Abs"(%c) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %e = "tf.Abs"(%d) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %f = "tf.LeakyRelu"(%e) {alpha = 1.0 : f32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %g = "tf.Pow"(%x, %zero) : (tensor<2x3xf32>, tensor<f32>) -> tensor<2x3xf32>
  %h = "tf.Invert"(%n) : (tensor<2x3xi32>) -> tensor<2x3xi32>
  %i = "tf.Invert"(%h) : (tensor<2x3xi32>) -> tensor<2x3xi32>
  %j = "tf.LogicalAnd"(%p, %true) : (tensor<2xi1>, tensor<i1>) -> tensor<2xi1>
  %k = "tf.MulNoNan"(%x, %zeros) : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %l = "tf.DivNoNan"(%x, %ones) : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %f, %g, %i, %j, %k, %l : tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xi32>, tensor<2xi1>, tensor<2x3xf32>, tensor<2x3xf32>
}
