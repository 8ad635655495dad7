module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%arg0: tensor<i1>, %arg1: tensor<i32>, %arg2: tensor<2x3xf32>, %arg3: tensor<4x3xf32>) -> (tensor<2x3xf32>, tensor<*xf32>, tensor<2x3xf32>, tensor<*xf32>) {
    %0:2 = "tf.If"(%arg0, %arg2, %arg3) <{else_branch = @first, is_stateless = true, then_branch = @both}> : (tensor<i1>, tensor<2x3xf32>, tensor<4x3xf32>) -> (tensor<2x3xf32>, tensor<*xf32>)
    %1:2 = "tf.CaseRegion"(%arg1) <{is_stateless = true}> ({
      %2 = "tf.Sin"(%arg2) : (tensor<2x3xf32>) -> tensor<2x3xf32>
      "tf.Yield"(%2, %2) : (tensor<2x3xf32>, tensor<2x3xf32>) -> ()
    }, {
      %2 = "tf.Cos"(%arg2) : (tensor<2x3xf32>) -> tensor<2x3xf32>
      %3 = "tf.Cos"(%arg3) : (tensor<4x3xf32>) -> tensor<4x3xf32>
      "tf.Yield"(%2, %3) : (tensor<2x3xf32>, tensor<4x3xf32>) -> ()
    }) : (tensor<i32>) -> (tensor<2x3xf32>, tensor<*xf32>)
    return %0#0, %0#1, %1#0, %1#1 : tensor<2x3xf32>, tensor<*xf32>, tensor<2x3xf32>, tensor<*xf32>
  }
  func.func private @both(%arg0: tensor<2x3xf32>, %arg1: tensor<4x3xf32>) -> (tensor<2x3xf32>, tensor<4x3xf32>) {
    return %arg0, %arg1 : tensor<2x3xf32>, tensor<4x3xf32>
  }
  func.func private @first(%arg0: tensor<2x3xf32>, %arg1: tensor<4x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>) {
    return %arg0, %arg0 : tensor<2x3xf32>, tensor<2x3xf32>
  }
}
