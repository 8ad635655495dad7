// PIPELINE: builtin.module(tf-shape-inference)
// An unknown batch travels through a small network.
module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%x: tensor<?x8x8x3xf32>, %k: tensor<3x3x3x4xf32>, %bias: tensor<4xf32>, %w: tensor<36x5xf32>) -> (tensor<*xi64>, tensor<*xf32>, tensor<*xi32>) {
    %flat = "tf.Const"() {value = dense<[-1, 36]> : tensor<2xi32>} : () -> tensor<2xi32>
    %axis = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
    %two = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
    %a = "tf.Conv2D"(%x, %k) {padding = "VALID", strides = [1, 1, 1, 1]} : (tensor<?x8x8x3xf32>, tensor<3x3x3x4xf32>) -> tensor<*xf32>
    %b = "tf.BiasAdd"(%a, %bias) : (tensor<*xf32>, tensor<4xf32>) -> tensor<*xf32>
    %c = "tf.MaxPool"(%b) {ksize = [1, 2, 2, 1], padding = "SAME", strides = [1, 2, 2, 1]} : (tensor<*xf32>) -> tensor<*xf32>
    %d = "tf.Reshape"(%c, %flat) : (tensor<*xf32>, tensor<2xi32>) -> tensor<*xf32>
    %e = "tf.MatMul"(%d, %w) {transpose_a = false, transpose_b = false} : (tensor<*xf32>, tensor<36x5xf32>) -> tensor<*xf32>
    %f = "tf.Softmax"(%e) : (tensor<*xf32>) -> tensor<*xf32>
    %g = "tf.ArgMax"(%f, %axis) : (tensor<*xf32>, tensor<i32>) -> tensor<*xi64>
    %h, %i = "tf.TopKV2"(%f, %two) : (tensor<*xf32>, tensor<i32>) -> (tensor<*xf32>, tensor<*xi32>)
    return %g, %h, %i : tensor<*xi64>, tensor<*xf32>, tensor<*xi32>
  }
}
