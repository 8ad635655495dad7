module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%arg0: tensor<1x3xf32>) -> tensor<?x3xf32> {
    %cst = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %0:2 = "tf.WhileRegion"(%cst, %arg0) <{is_stateless = true, shape_invariant}> ({
    ^bb0(%arg1: tensor<i32>, %arg2: tensor<?x3xf32>):
      %cst_0 = "tf.Const"() <{value = dense<2> : tensor<i32>}> : () -> tensor<i32>
      %2 = "tf.Less"(%arg1, %cst_0) : (tensor<i32>, tensor<i32>) -> tensor<i1>
      "tf.Yield"(%2) : (tensor<i1>) -> ()
    }, {
    ^bb0(%arg1: tensor<i32>, %arg2: tensor<?x3xf32>):
      %cst_0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
      %2 = "tf.AddV2"(%arg1, %cst_0) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      %3 = "tf.ConcatV2"(%arg2, %arg2, %cst) : (tensor<?x3xf32>, tensor<?x3xf32>, tensor<i32>) -> tensor<?x3xf32>
      "tf.Yield"(%2, %3) : (tensor<i32>, tensor<?x3xf32>) -> ()
    }) : (tensor<i32>, tensor<1x3xf32>) -> (tensor<i32>, tensor<?x3xf32>)
    %1 = "tf.Neg"(%0#1) : (tensor<?x3xf32>) -> tensor<?x3xf32>
    return %1 : tensor<?x3xf32>
  }
}
