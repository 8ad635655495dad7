module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%arg0: tensor<2xf32>) -> (tensor<*xf32>, tensor<2xf32>, tensor<2xi32>, tensor<2xf64>) {
    %0 = "tf.Neg"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
    %1 = "tf.Cast"(%0) <{Truncate = false}> : (tensor<2xf32>) -> tensor<*xf32>
    %2 = call @plain(%1) : (tensor<*xf32>) -> tensor<*xf32>
    %3 = "tf.Cast"(%arg0) : (tensor<2xf32>) -> tensor<2xf64>
    %4 = "tf.Abs"(%3) : (tensor<2xf64>) -> tensor<2xf64>
    "tf.Record"(%0) : (tensor<2xf32>) -> ()
    %5 = "tf.Cast"(%arg0) <{Truncate = false}> : (tensor<2xf32>) -> tensor<2xi32>
    return %2, %arg0, %5, %4 : tensor<*xf32>, tensor<2xf32>, tensor<2xi32>, tensor<2xf64>
  }
  func.func private @plain(%arg0: tensor<*xf32>) -> tensor<*xf32> {
    return %arg0 : tensor<*xf32>
  }
}
