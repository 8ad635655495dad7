// PIPELINE: builtin.module(tf-shape-inference)
// Clusters and launches are refined; a replicated value is cast back.
module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%x: tensor<2xf32>) -> (tensor<*xf32>, tensor<*xf32>) {
    %a = "tf_device.cluster"() ({
      %b = "tf_device.launch"() ({
        %n = "tf.Neg"(%x) : (tensor<2xf32>) -> tensor<*xf32>
        tf_device.return %n : tensor<*xf32>
      }) {device = "/CPU:0"} : () -> tensor<*xf32>
      tf_device.return %b : tensor<*xf32>
    }) : () -> tensor<*xf32>
    %r:2 = tf_device.replicate([%a, %a] as %each: tensor<*xf32>) {n = 2 : i32} {
      %e = "tf.Exp"(%each) : (tensor<*xf32>) -> tensor<*xf32>
      tf_device.return %e : tensor<*xf32>
    }
    %f = "tf_device.cluster_func"(%a) {func = @compiled} : (tensor<*xf32>) -> tensor<*xf32>
    return %r#0, %f : tensor<*xf32>, tensor<*xf32>
  }
  func.func private @compiled(%x: tensor<*xf32>) -> (tensor<*xf32>) {
    %shape = "tf.Const"() {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
    %a = "tf.Reshape"(%x, %shape) : (tensor<*xf32>, tensor<2xi32>) -> tensor<*xf32>
    return %a : tensor<*xf32>
  }
}
