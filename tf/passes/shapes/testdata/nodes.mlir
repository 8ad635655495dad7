// PIPELINE: builtin.module(tf-shape-inference)
// Values pass through islands, and types stop at the nodes of control flow.
module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%x: tensor<6xf32>, %p: tensor<i1>) -> (tensor<*xf32>, tensor<*xf32>) {
    %r:2 = tf_executor.graph {
      %shape, %c0 = tf_executor.island wraps "tf.Const"() {value = dense<[2, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
      %a, %c1 = tf_executor.island wraps "tf.Reshape"(%x, %shape) : (tensor<6xf32>, tensor<2xi32>) -> tensor<*xf32>
      %f, %t, %c2 = tf_executor.Switch %a, %p : (tensor<*xf32>, tensor<i1>) -> (tensor<*xf32>, tensor<*xf32>, !tf_executor.control)
      %m, %i, %c3 = tf_executor.Merge %f, %t : tensor<*xf32>
      tf_executor.fetch %a, %m : tensor<*xf32>, tensor<*xf32>
    }
    return %r#0, %r#1 : tensor<*xf32>, tensor<*xf32>
  }
}
