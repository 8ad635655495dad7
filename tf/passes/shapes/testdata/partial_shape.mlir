// PIPELINE: builtin.module(tf-shape-inference)
// The known elements of a packed shape count.
module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%x: tensor<?x2x3xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) {
    %c0 = "tf.Const"() {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
    %c1 = "tf.Const"() {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
    %c2 = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
    %three = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> tensor<i32>
    %zero = "tf.Const"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
    %s = "tf.Shape"(%x) : (tensor<?x2x3xf32>) -> tensor<*xi32>
    %batch = "tf.StridedSlice"(%s, %c0, %c1, %c1) {begin_mask = 0, end_mask = 0, ellipsis_mask = 0, new_axis_mask = 0, shrink_axis_mask = 1} : (tensor<*xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<*xi32>
    %rows = "tf.StridedSlice"(%s, %c1, %c2, %c1) {begin_mask = 0, end_mask = 0, ellipsis_mask = 0, new_axis_mask = 0, shrink_axis_mask = 1} : (tensor<*xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<*xi32>
    %six = "tf.Mul"(%rows, %three) : (tensor<*xi32>, tensor<i32>) -> tensor<*xi32>
    %shape = "tf.Pack"(%batch, %six) {axis = 0} : (tensor<*xi32>, tensor<*xi32>) -> tensor<*xi32>
    %a = "tf.Reshape"(%x, %shape) : (tensor<?x2x3xf32>, tensor<*xi32>) -> tensor<*xf32>
    %b = "tf.Fill"(%shape, %zero) : (tensor<*xi32>, tensor<f32>) -> tensor<*xf32>
    %c = "tf.Fill"(%s, %zero) : (tensor<*xi32>, tensor<f32>) -> tensor<*xf32>
    %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %order = "tf.Const"() {value = dense<[2, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    %picked = "tf.GatherV2"(%s, %order, %axis) {batch_dims = 0} : (tensor<*xi32>, tensor<2xi32>, tensor<i32>) -> tensor<*xi32>
    %longer = "tf.ConcatV2"(%picked, %c2, %axis) : (tensor<*xi32>, tensor<1xi32>, tensor<i32>) -> tensor<*xi32>
    %d = "tf.Fill"(%longer, %zero) : (tensor<*xi32>, tensor<f32>) -> tensor<*xf32>
    return %a, %b, %c, %d : tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>
  }
}
