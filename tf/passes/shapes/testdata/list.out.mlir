module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%arg0: tensor<2xf32>) -> (tensor<3x2xf32>, tensor<i32>) {
    %cst = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %cst_0 = "tf.Const"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
    %cst_1 = "tf.Const"() <{value = dense<-1> : tensor<i32>}> : () -> tensor<i32>
    %0 = "tf.TensorListReserve"(%cst_1, %cst_0) : (tensor<i32>, tensor<i32>) -> tensor<!tf_type.variant<tensor<2xf32>>>
    %1:2 = "tf.WhileRegion"(%cst, %0) <{is_stateless = true}> ({
    ^bb0(%arg1: tensor<i32>, %arg2: tensor<!tf_type.variant<tensor<2xf32>>>):
      %4 = "tf.Less"(%arg1, %cst_0) : (tensor<i32>, tensor<i32>) -> tensor<i1>
      "tf.Yield"(%4) : (tensor<i1>) -> ()
    }, {
    ^bb0(%arg1: tensor<i32>, %arg2: tensor<!tf_type.variant<tensor<2xf32>>>):
      %cst_2 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
      %4 = "tf.AddV2"(%arg1, %cst_2) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      %5 = "tf.Exp"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
      %6 = "tf.TensorListSetItem"(%arg2, %arg1, %5) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<i32>, tensor<2xf32>) -> tensor<!tf_type.variant<tensor<2xf32>>>
      "tf.Yield"(%4, %6) : (tensor<i32>, tensor<!tf_type.variant<tensor<2xf32>>>) -> ()
    }) : (tensor<i32>, tensor<!tf_type.variant<tensor<2xf32>>>) -> (tensor<i32>, tensor<!tf_type.variant<tensor<2xf32>>>)
    %2 = "tf.TensorListStack"(%1#1, %cst_1) <{num_elements = 3 : i64}> : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<i32>) -> tensor<3x2xf32>
    %3 = "tf.TensorListElementShape"(%1#1) : (tensor<!tf_type.variant<tensor<2xf32>>>) -> tensor<1xi32>
    return %2, %cst_1 : tensor<3x2xf32>, tensor<i32>
  }
}
