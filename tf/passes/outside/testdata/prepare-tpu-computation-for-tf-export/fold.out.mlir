module {
  func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %cst = "tf.Const"() <{value = dense<3.000000e+00> : tensor<4xf32>}> : () -> tensor<4xf32>
    "tf.XlaSendToHost"(%arg0) <{key = "a_dtoh_0"}> {_xla_original_oc_node_name = "tf.XlaSendToHost", _xla_token_input_nodes = ["_xla_token_arg_node"]} : (tensor<4xf32>) -> ()
    %0 = "tf.Identity"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
    %1 = "tf.Mul"(%0, %cst) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    return %1 : tensor<4xf32>
  }
}
