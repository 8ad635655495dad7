// PIPELINE: builtin.module(canonicalize)
// Arithmetic merges into fewer or cheaper ops, which keep the placement.
func.func @main(%x: tensor<4xf32>, %y: tensor<4xf32>, %m: tensor<4xi32>, %n: tensor<4xi32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xi1>, tensor<4xi1>) {
  %zero = "tf.Const"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %one = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %three = "tf.Const"() {value = dense<3.0> : tensor<f32>} : () -> tensor<f32>
  %six = "tf.Const"() {value = dense<6.0> : tensor<f32>} : () -> tensor<f32>
  %d = "tf.Sub"(%x, %y) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %a = "tf.Square"(%d) {_tag = "kept", dropped = 1, device = "/CPU:0"} : (tensor<4xf32>) -> tensor<4xf32>
  %s = "tf.Softmax"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %b = "tf.Log"(%s) : (tensor<4xf32>) -> tensor<4xf32>
  %t = "tf.AddV2"(%a, %one) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %c = "tf.Log"(%t) : (tensor<4xf32>) -> tensor<4xf32>
  %u = "tf.Minimum"(%x, %six) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %e = "tf.Maximum"(%u, %zero) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %r = "tf.Sqrt"(%y) : (tensor<4xf32>) -> tensor<4xf32>
  %f = "tf.RealDiv"(%x, %r) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %g = "tf.Xdivy"(%x, %r) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %h = "tf.RealDiv"(%x, %three) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %l = "tf.Less"(%m, %n) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  %i = "tf.LogicalNot"(%l) : (tensor<4xi1>) -> tensor<4xi1>
  %j = "tf.Equal"(%m, %n) {incompatible_shape_error = false} : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  return %b, %c, %e, %f, %g, %h, %i, %j : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xi1>, tensor<4xi1>
}
