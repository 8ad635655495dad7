// PIPELINE: builtin.module(canonicalize)
// Old ops become their successors.
func.func @main(%x: tensor<2x3x3xf32>, %m: tensor<3x3xf32>, %v: tensor<3xf32>, %image: tensor<4x1x1x3xf32>) -> (tensor<2x3x3xf32>, tensor<3x3xf32>, tensor<3x6xf32>, tensor<2x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<1x2x2x3xf32>, tensor<4x1x1x3xf32>) {
  %axis = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %rows = "tf.Const"() {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %crops = "tf.Const"() {value = dense<0> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
  %a = "tf.BatchMatMul"(%x, %x) {adj_y = true} : (tensor<2x3x3xf32>, tensor<2x3x3xf32>) -> tensor<2x3x3xf32>
  %b = "tf.BatchMatMulV2"(%m, %m) {adj_x = true} : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  %c = "tf.Concat"(%axis, %m, %m) : (tensor<i32>, tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x6xf32>
  %d = "tf.Gather"(%m, %rows) : (tensor<3x3xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  %e = "tf.MatrixDiag"(%v) : (tensor<3xf32>) -> tensor<3x3xf32>
  %f = "tf.MatrixSetDiag"(%m, %v) : (tensor<3x3xf32>, tensor<3xf32>) -> tensor<3x3xf32>
  %g = "tf.BatchToSpace"(%image, %crops) {block_size = 2} : (tensor<4x1x1x3xf32>, tensor<2x2xi32>) -> tensor<1x2x2x3xf32>
  %h, %h1, %h2, %h3, %h4 = "tf.FusedBatchNorm"(%image, %v, %v, %v, %v) {epsilon = 9.0 : f32, is_training = false} : (tensor<4x1x1x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<4x1x1x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>)
  return %a, %b, %c, %d, %e, %f, %g, %h : tensor<2x3x3xf32>, tensor<3x3xf32>, tensor<3x6xf32>, tensor<2x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>, tensor<1x2x2x3xf32>, tensor<4x1x1x3xf32>
}
