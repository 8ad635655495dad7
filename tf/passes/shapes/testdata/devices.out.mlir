module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%arg0: tensor<2xf32>) -> (tensor<*xf32>, tensor<1x2xf32>) {
    %0 = "tf_device.cluster"() ({
      %4 = "tf_device.launch"() <{device = "/CPU:0"}> ({
        %5 = "tf.Neg"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
        tf_device.return %5 : tensor<2xf32>
      }) : () -> tensor<2xf32>
      tf_device.return %4 : tensor<2xf32>
    }) : () -> tensor<2xf32>
    %1 = "tf.Cast"(%0) <{Truncate = false}> : (tensor<2xf32>) -> tensor<*xf32>
    %2:2 = tf_device.replicate([%1, %1] as %arg1: tensor<*xf32>) {n = 2 : i32} {
      %4 = "tf.Exp"(%arg1) : (tensor<*xf32>) -> tensor<*xf32>
      tf_device.return %4 : tensor<*xf32>
    }
    %3 = "tf_device.cluster_func"(%1) <{func = @compiled}> : (tensor<*xf32>) -> tensor<1x2xf32>
    return %2#0, %3 : tensor<*xf32>, tensor<1x2xf32>
  }
  func.func private @compiled(%arg0: tensor<*xf32>) -> tensor<1x2xf32> {
    %cst = "tf.Const"() <{value = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
    %0 = "tf.Reshape"(%arg0, %cst) : (tensor<*xf32>, tensor<2xi32>) -> tensor<1x2xf32>
    return %0 : tensor<1x2xf32>
  }
}
