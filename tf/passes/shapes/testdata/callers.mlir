// PIPELINE: builtin.module(tf-shape-inference)
// A callee is refined only if its callers agree, and constants pass in and out.
module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%x: tensor<2x3xf32>, %y: tensor<6xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) {
    %shape = "tf.Const"() {value = dense<[3, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
    %a = "tf.PartitionedCall"(%x) {f = @agreed} : (tensor<2x3xf32>) -> tensor<*xf32>
    %b = "tf.PartitionedCall"(%x) {f = @agreed} : (tensor<2x3xf32>) -> tensor<*xf32>
    %c = "tf.PartitionedCall"(%x) {f = @disputed} : (tensor<2x3xf32>) -> tensor<*xf32>
    %d = "tf.PartitionedCall"(%y) {f = @disputed} : (tensor<6xf32>) -> tensor<*xf32>
    %e, %back = "tf.PartitionedCall"(%y, %shape) {f = @reshaped} : (tensor<6xf32>, tensor<2xi32>) -> (tensor<*xf32>, tensor<*xi32>)
    %f = "tf.Reshape"(%x, %back) : (tensor<2x3xf32>, tensor<*xi32>) -> tensor<*xf32>
    return %a, %b, %c, %d, %e, %f : tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>
  }
  func.func private @agreed(%x: tensor<*xf32>) -> (tensor<*xf32>) {
    %a = "tf.Exp"(%x) : (tensor<*xf32>) -> tensor<*xf32>
    return %a : tensor<*xf32>
  }
  func.func private @disputed(%x: tensor<*xf32>) -> (tensor<*xf32>) {
    %a = "tf.Exp"(%x) : (tensor<*xf32>) -> tensor<*xf32>
    return %a : tensor<*xf32>
  }
  func.func private @reshaped(%x: tensor<*xf32>, %shape: tensor<*xi32>) -> (tensor<*xf32>, tensor<*xi32>) {
    %a = "tf.Reshape"(%x, %shape) : (tensor<*xf32>, tensor<*xi32>) -> tensor<*xf32>
    return %a, %shape : tensor<*xf32>, tensor<*xi32>
  }
}
