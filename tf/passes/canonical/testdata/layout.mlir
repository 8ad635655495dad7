// PIPELINE: builtin.module(canonicalize)
// Ops that move nothing go.
func.func @main(%x: tensor<2x3x4xf32>, %y: tensor<1x3xf32>, %z: tensor<?x3xf32>, %w: tensor<5x3xf32>) -> (tensor<2x3x4xf32>, tensor<5x3xf32>, tensor<1x1x3xf32>, tensor<?x3xf32>) {
  %p = "tf.Const"() {value = dense<[1, 2, 0]> : tensor<3xi32>} : () -> tensor<3xi32>
  %q = "tf.Const"() {value = dense<[2, 0, 1]> : tensor<3xi32>} : () -> tensor<3xi32>
  %same = "tf.Const"() {value = dense<[0, 1, 2]> : tensor<3xi32>} : () -> tensor<3xi32>
  %ones = "tf.Const"() {value = dense<1> : tensor<3xi32>} : () -> tensor<3xi32>
  %own = "tf.Const"() {value = dense<[2, 3, 4]> : tensor<3xi32>} : () -> tensor<3xi32>
  %rows = "tf.Const"() {value = dense<[5, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %none = "tf.Const"() {value = dense<> : tensor<0xi32>} : () -> tensor<0xi32>
  %a = "tf.Transpose"(%x, %p) : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<3x4x2xf32>
  %b = "tf.Transpose"(%a, %q) : (tensor<3x4x2xf32>, tensor<3xi32>) -> tensor<2x3x4xf32>
  %c = "tf.Transpose"(%b, %same) : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<2x3x4xf32>
  %d = "tf.Tile"(%c, %ones) : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<2x3x4xf32>
  %e = "tf.BroadcastTo"(%d, %own) : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<2x3x4xf32>
  %f = "tf.EnsureShape"(%e) {shape = #tf_type.shape<2x?x4>} : (tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  %g = "tf.Sum"(%f, %none) : (tensor<2x3x4xf32>, tensor<0xi32>) -> tensor<2x3x4xf32>
  %h = "tf.Bitcast"(%g) : (tensor<2x3x4xf32>) -> tensor<2x3x4xi32>
  %i = "tf.Bitcast"(%h) : (tensor<2x3x4xi32>) -> tensor<2x3x4xf32>
  %t = "tf.Tile"(%y, %rows) : (tensor<1x3xf32>, tensor<2xi32>) -> tensor<5x3xf32>
  %j = "tf.Mul"(%t, %w) : (tensor<5x3xf32>, tensor<5x3xf32>) -> tensor<5x3xf32>
  %k = "tf.Pack"(%y) {axis = 1} : (tensor<1x3xf32>) -> tensor<1x1x3xf32>
  %s = "tf.Shape"(%z) : (tensor<?x3xf32>) -> tensor<2xi32>
  %l = "tf.Reshape"(%z, %s) : (tensor<?x3xf32>, tensor<2xi32>) -> tensor<?x3xf32>
  return %i, %j, %k, %l : tensor<2x3x4xf32>, tensor<5x3xf32>, tensor<1x1x3xf32>, tensor<?x3xf32>
}
