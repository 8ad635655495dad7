module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%arg0: tensor<2x3xf32>, %arg1: tensor<6xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>, tensor<*xf32>, tensor<*xf32>, tensor<3x2xf32>, tensor<3x2xf32>) {
    %cst = "tf.Const"() <{value = dense<[3, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
    %0 = "tf.PartitionedCall"(%arg0) <{f = @agreed}> : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %1 = "tf.PartitionedCall"(%arg0) <{f = @agreed}> : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %2 = "tf.PartitionedCall"(%arg0) <{f = @disputed}> : (tensor<2x3xf32>) -> tensor<*xf32>
    %3 = "tf.PartitionedCall"(%arg1) <{f = @disputed}> : (tensor<6xf32>) -> tensor<*xf32>
    %4:2 = "tf.PartitionedCall"(%arg1, %cst) <{f = @reshaped}> : (tensor<6xf32>, tensor<2xi32>) -> (tensor<3x2xf32>, tensor<2xi32>)
    %5 = "tf.Reshape"(%arg0, %4#1) : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<3x2xf32>
    return %0, %1, %2, %3, %4#0, %5 : tensor<2x3xf32>, tensor<2x3xf32>, tensor<*xf32>, tensor<*xf32>, tensor<3x2xf32>, tensor<3x2xf32>
  }
  func.func private @agreed(%arg0: tensor<2x3xf32>) -> tensor<2x3xf32> {
    %0 = "tf.Exp"(%arg0) : (tensor<2x3xf32>) -> tensor<2x3xf32>
    return %0 : tensor<2x3xf32>
  }
  func.func private @disputed(%arg0: tensor<*xf32>) -> tensor<*xf32> {
    %0 = "tf.Exp"(%arg0) : (tensor<*xf32>) -> tensor<*xf32>
    return %0 : tensor<*xf32>
  }
  func.func private @reshaped(%arg0: tensor<6xf32>, %arg1: tensor<2xi32>) -> (tensor<3x2xf32>, tensor<2xi32>) {
    %0 = "tf.Reshape"(%arg0, %arg1) : (tensor<6xf32>, tensor<2xi32>) -> tensor<3x2xf32>
    return %0, %arg1 : tensor<3x2xf32>, tensor<2xi32>
  }
}
