// PIPELINE: builtin.module(canonicalize)
// Ops of many families fold, a large splat too; an identity stays.
func.func @main() -> (tensor<2xi32>, tensor<4xi32>, tensor<600x600xi32>, tensor<2x1xi64>, tensor<i32>) {
  %m = "tf.Const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %zero = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %two = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
  %seven = "tf.Const"() {value = dense<7> : tensor<i32>} : () -> tensor<i32>
  %dims = "tf.Const"() {value = dense<[600, 600]> : tensor<2xi32>} : () -> tensor<2xi32>
  %flags = "tf.Const"() {value = dense<[true, false, true]> : tensor<3xi1>} : () -> tensor<3xi1>
  %a = "tf.MatMul"(%m, %m) : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %b = "tf.ConcatV2"(%a, %m, %zero) : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<i32>) -> tensor<4x2xf32>
  %c = "tf.Sum"(%b, %zero) : (tensor<4x2xf32>, tensor<i32>) -> tensor<2xf32>
  %d = "tf.Cast"(%c) : (tensor<2xf32>) -> tensor<2xi32>
  %e = "tf.Range"(%zero, %seven, %two) : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<4xi32>
  %f = "tf.Fill"(%dims, %seven) : (tensor<2xi32>, tensor<i32>) -> tensor<600x600xi32>
  %g = "tf.Where"(%flags) : (tensor<3xi1>) -> tensor<2x1xi64>
  %h = "tf.Identity"(%two) : (tensor<i32>) -> tensor<i32>
  return %d, %e, %f, %g, %h : tensor<2xi32>, tensor<4xi32>, tensor<600x600xi32>, tensor<2x1xi64>, tensor<i32>
}
