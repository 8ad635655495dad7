// PIPELINE: builtin.module(tf-shape-inference)
// Sizes, ranks and axes that are not known leave the rest.
module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%x: tensor<?x?x?x?xf32>, %any: tensor<*xf32>, %k: tensor<3x3x3x4xf32>, %m: tensor<?x6xf32>, %n: tensor<i32>, %size: tensor<2xi32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xi32>, tensor<*xf32>) {
    %begin = "tf.Const"() {value = dense<[0, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
    %end = "tf.Const"() {value = dense<[2, 5]> : tensor<2xi32>} : () -> tensor<2xi32>
    %ones = "tf.Const"() {value = dense<1> : tensor<2xi32>} : () -> tensor<2xi32>
    %far = "tf.Const"() {value = dense<[100000, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    %on = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
    %a = "tf.Conv2D"(%x, %k) {padding = "SAME", strides = [1, 2, 2, 1]} : (tensor<?x?x?x?xf32>, tensor<3x3x3x4xf32>) -> tensor<*xf32>
    %b = "tf.Conv2D"(%any, %k) {padding = "SAME", strides = [1, 1, 1, 1]} : (tensor<*xf32>, tensor<3x3x3x4xf32>) -> tensor<*xf32>
    %c = "tf.StridedSlice"(%m, %begin, %end, %ones) {begin_mask = 0, end_mask = 0, ellipsis_mask = 0, new_axis_mask = 0, shrink_axis_mask = 0} : (tensor<?x6xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<*xf32>
    %d = "tf.StridedSlice"(%m, %far, %end, %ones) {begin_mask = 0, end_mask = 1, ellipsis_mask = 0, new_axis_mask = 0, shrink_axis_mask = 0} : (tensor<?x6xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<*xf32>
    %e = "tf.Tile"(%m, %size) : (tensor<?x6xf32>, tensor<2xi32>) -> tensor<*xf32>
    %f = "tf.OneHot"(%size, %n, %on, %on) {axis = -1} : (tensor<2xi32>, tensor<i32>, tensor<f32>, tensor<f32>) -> tensor<*xf32>
    %g = "tf.Sum"(%m, %n) {keep_dims = true} : (tensor<?x6xf32>, tensor<i32>) -> tensor<*xf32>
    %h = "tf.Transpose"(%m, %size) : (tensor<?x6xf32>, tensor<2xi32>) -> tensor<*xf32>
    %i = "tf.Squeeze"(%m) : (tensor<?x6xf32>) -> tensor<*xf32>
    %j = "tf.ResizeBilinear"(%a, %size) : (tensor<*xf32>, tensor<2xi32>) -> tensor<*xf32>
    %l = "tf.Shape"(%any) : (tensor<*xf32>) -> tensor<*xi32>
    %o = "tf.MatMul"(%any, %m) {transpose_a = false, transpose_b = false} : (tensor<*xf32>, tensor<?x6xf32>) -> tensor<*xf32>
    return %a, %b, %c, %d, %e, %f, %g, %h, %i, %j, %l, %o : tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xi32>, tensor<*xf32>
  }
}
