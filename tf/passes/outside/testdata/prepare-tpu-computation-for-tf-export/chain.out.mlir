module {
  func.func @main(%arg0: tensor<4xf32> {tf.device = "a"}, %arg1: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "tf.XlaSharding"(%arg0) <{_XlaSharding = "\08\01\1A\01\01\22\01\00", sharding = "\08\01\1A\01\01\22\01\00"}> : (tensor<4xf32>) -> tensor<4xf32>
    %1 = "tf.XlaSharding"(%arg1) <{_XlaSharding = "\08\04", sharding = "\08\04"}> : (tensor<4xf32>) -> tensor<4xf32>
    "tf.XlaSendToHost"(%0) <{key = "a_dtoh_0"}> {_xla_original_oc_node_name = "first", _xla_token_input_nodes = ["_xla_token_arg_node"]} : (tensor<4xf32>) -> ()
    "tf.XlaSendToHost"(%1) <{key = "b_dtoh_0"}> {_xla_original_oc_node_name = "first1", _xla_token_input_nodes = ["first"]} : (tensor<4xf32>) -> ()
    "tf.XlaSendToHost"(%1) <{key = "b_dtoh_0"}> {_xla_original_oc_node_name = "first11", _xla_token_input_nodes = ["first1"]} : (tensor<4xf32>) -> ()
    "tf.XlaSendToHost"(%1) <{key = "b_dtoh_0"}> {_xla_original_oc_node_name = "node", _xla_token_input_nodes = ["first11"]} : (tensor<4xf32>) -> ()
    "tf.XlaSendToHost"(%1) <{key = "b_dtoh_0"}> {_xla_original_oc_node_name = "callee", _xla_token_input_nodes = ["node"]} : (tensor<4xf32>) -> ()
    "tf.XlaSendToHost"(%1) <{key = "b_dtoh_0"}> {_xla_original_oc_node_name = "one;two", _xla_token_input_nodes = ["callee"]} : (tensor<4xf32>) -> ()
    %2 = "tf._XlaHostComputeMlir"(%0) <{manual_sharding = true, recv_key = "r", send_key = "s"}> : (tensor<4xf32>) -> tensor<4xf32>
    %3 = "tf.XlaHostCompute"(%2) <{ancestors = [], cost_estimate_ns = 1000000 : i64, key = "", recv_key = "u", send_key = "t", shapes = [#tf_type.shape<4>], tpu_core = 0 : i64}> {_xla_original_oc_node_name = "tf.XlaHostCompute", _xla_token_input_nodes = ["one;two"]} : (tensor<4xf32>) -> tensor<4xf32>
    return %3 : tensor<4xf32>
  }
}
