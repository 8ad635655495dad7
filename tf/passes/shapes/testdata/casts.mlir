// PIPELINE: builtin.module(tf-shape-inference)
// Users that need the old type get a cast, and one before a return goes.
module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%x: tensor<2xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xi32>, tensor<*xf64>) {
    %a = "tf.Neg"(%x) : (tensor<2xf32>) -> tensor<*xf32>
    %b = func.call @plain(%a) : (tensor<*xf32>) -> tensor<*xf32>
    %c = "tf.Cast"(%x) : (tensor<2xf32>) -> tensor<*xf32>
    %d = "tf.Cast"(%x) : (tensor<2xf32>) -> tensor<*xi32>
    %e = "tf.Cast"(%x) : (tensor<2xf32>) -> tensor<*xf64>
    %f = "tf.Abs"(%e) : (tensor<*xf64>) -> tensor<*xf64>
    "tf.Record"(%a) : (tensor<*xf32>) -> ()
    return %b, %c, %d, %f : tensor<*xf32>, tensor<*xf32>, tensor<*xi32>, tensor<*xf64>
  }
  func.func private @plain(%x: tensor<*xf32>) -> (tensor<*xf32>) {
    return %x : tensor<*xf32>
  }
}
