module {
  func.func @main() -> (tensor<2xi32>, tensor<4xi32>, tensor<600x600xi32>, tensor<2x1xi64>, tensor<i32>) {
    %cst = "tf.Const"() <{value = dense<2> : tensor<i32>}> : () -> tensor<i32>
    %cst_0 = "tf.Const"() <{value = dense<[26, 38]> : tensor<2xi32>}> : () -> tensor<2xi32>
    %cst_1 = "tf.Const"() <{value = dense<[0, 2, 4, 6]> : tensor<4xi32>}> : () -> tensor<4xi32>
    %cst_2 = "tf.Const"() <{value = dense<7> : tensor<600x600xi32>}> : () -> tensor<600x600xi32>
    %cst_3 = "tf.Const"() <{value = dense<[[0], [2]]> : tensor<2x1xi64>}> : () -> tensor<2x1xi64>
    %0 = "tf.Identity"(%cst) : (tensor<i32>) -> tensor<i32>
    return %cst_0, %cst_1, %cst_2, %cst_3, %0 : tensor<2xi32>, tensor<4xi32>, tensor<600x600xi32>, tensor<2x1xi64>, tensor<i32>
  }
}
