// PIPELINE: builtin.module(tf-shape-inference)
// With shape_invariant, the state keeps only what the results promise.
module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%x: tensor<1x3xf32>) -> tensor<*xf32> {
    %zero = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %n, %r = "tf.WhileRegion"(%zero, %x) ({
    ^bb0(%i: tensor<*xi32>, %v: tensor<*xf32>):
      %limit = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
      %more = "tf.Less"(%i, %limit) : (tensor<*xi32>, tensor<i32>) -> tensor<i1>
      "tf.Yield"(%more) : (tensor<i1>) -> ()
    }, {
    ^bb0(%j: tensor<*xi32>, %w: tensor<*xf32>):
      %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
      %next = "tf.AddV2"(%j, %one) : (tensor<*xi32>, tensor<i32>) -> tensor<*xi32>
      %longer = "tf.ConcatV2"(%w, %w, %zero) : (tensor<*xf32>, tensor<*xf32>, tensor<i32>) -> tensor<*xf32>
      "tf.Yield"(%next, %longer) : (tensor<*xi32>, tensor<*xf32>) -> ()
    }) {is_stateless = true, shape_invariant} : (tensor<i32>, tensor<1x3xf32>) -> (tensor<i32>, tensor<?x3xf32>)
    %s = "tf.Neg"(%r) : (tensor<?x3xf32>) -> tensor<*xf32>
    return %s : tensor<*xf32>
  }
}
