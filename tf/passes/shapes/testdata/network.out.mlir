module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%arg0: tensor<?x8x8x3xf32>, %arg1: tensor<3x3x3x4xf32>, %arg2: tensor<4xf32>, %arg3: tensor<36x5xf32>) -> (tensor<?xi64>, tensor<?x2xf32>, tensor<?x2xi32>) {
    %cst = "tf.Const"() <{value = dense<[-1, 36]> : tensor<2xi32>}> : () -> tensor<2xi32>
    %cst_0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %cst_1 = "tf.Const"() <{value = dense<2> : tensor<i32>}> : () -> tensor<i32>
    %0 = "tf.Conv2D"(%arg0, %arg1) <{padding = "VALID", strides = [1, 1, 1, 1]}> : (tensor<?x8x8x3xf32>, tensor<3x3x3x4xf32>) -> tensor<?x6x6x4xf32>
    %1 = "tf.BiasAdd"(%0, %arg2) : (tensor<?x6x6x4xf32>, tensor<4xf32>) -> tensor<?x6x6x4xf32>
    %2 = "tf.MaxPool"(%1) <{ksize = [1, 2, 2, 1], padding = "SAME", strides = [1, 2, 2, 1]}> : (tensor<?x6x6x4xf32>) -> tensor<?x3x3x4xf32>
    %3 = "tf.Reshape"(%2, %cst) : (tensor<?x3x3x4xf32>, tensor<2xi32>) -> tensor<?x36xf32>
    %4 = "tf.MatMul"(%3, %arg3) <{transpose_a = false, transpose_b = false}> : (tensor<?x36xf32>, tensor<36x5xf32>) -> tensor<?x5xf32>
    %5 = "tf.Softmax"(%4) : (tensor<?x5xf32>) -> tensor<?x5xf32>
    %6 = "tf.ArgMax"(%5, %cst_0) : (tensor<?x5xf32>, tensor<i32>) -> tensor<?xi64>
    %values, %indices = "tf.TopKV2"(%5, %cst_1) : (tensor<?x5xf32>, tensor<i32>) -> (tensor<?x2xf32>, tensor<?x2xi32>)
    return %6, %values, %indices : tensor<?xi64>, tensor<?x2xf32>, tensor<?x2xi32>
  }
}
