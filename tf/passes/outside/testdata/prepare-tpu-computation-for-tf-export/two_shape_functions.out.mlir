module {
  func.func @main(%arg0: tensor<?xf32>) -> tensor<?xf32> {
    %0 = "tf.XlaHostCompute"(%arg0) <{ancestors = [], cost_estimate_ns = 1000000 : i64, key = "", recv_key = "r", send_key = "s", shape_inference_graph = @host_func_1, shapes = [#tf_type.shape<?>], tpu_core = 0 : i64}> {_xla_original_oc_node_name = "tf.XlaHostCompute", _xla_token_input_nodes = ["_xla_token_arg_node"]} : (tensor<?xf32>) -> tensor<?xf32>
    %1 = "tf.XlaHostCompute"(%0) <{ancestors = [], cost_estimate_ns = 1000000 : i64, key = "", recv_key = "u", send_key = "t", shape_inference_graph = @host_func_0, shapes = [#tf_type.shape<?>], tpu_core = 0 : i64}> {_xla_original_oc_node_name = "tf.XlaHostCompute1", _xla_token_input_nodes = ["tf.XlaHostCompute"]} : (tensor<?xf32>) -> tensor<?xf32>
    %2 = "tf.XlaHostCompute"(%1) <{ancestors = [], cost_estimate_ns = 1000000 : i64, key = "", recv_key = "w", send_key = "v", shape_inference_graph = @host_func, shapes = [#tf_type.shape<?>], tpu_core = 0 : i64}> {_xla_original_oc_node_name = "tf.XlaHostCompute2", _xla_token_input_nodes = ["tf.XlaHostCompute1"]} : (tensor<?xf32>) -> tensor<?xf32>
    return %2 : tensor<?xf32>
  }
  func.func @host_func_1(%arg0: tensor<?xf32>) -> tensor<?xf32> {
    %0 = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
    %1 = "tf._XlaRecvAtHost"(%0) <{device_ordinal = 0 : i64, device_type = "TPU", key = "s"}> : (tensor<3x!tf_type.string>) -> tensor<?xf32>
    %2 = "tf.Neg"(%1) : (tensor<?xf32>) -> tensor<?xf32>
    "tf._XlaSendFromHost"(%2, %0) <{device_ordinal = 0 : i64, device_type = "TPU", key = "r"}> : (tensor<?xf32>, tensor<3x!tf_type.string>) -> ()
    return %2 : tensor<?xf32>
  }
  func.func @host_func_0(%arg0: tensor<?xf32>) -> tensor<?xf32> {
    %0 = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
    %1 = "tf._XlaRecvAtHost"(%0) <{device_ordinal = 0 : i64, device_type = "TPU", key = "t"}> : (tensor<3x!tf_type.string>) -> tensor<?xf32>
    %2 = "tf.Neg"(%1) : (tensor<?xf32>) -> tensor<?xf32>
    "tf._XlaSendFromHost"(%2, %0) <{device_ordinal = 0 : i64, device_type = "TPU", key = "u"}> : (tensor<?xf32>, tensor<3x!tf_type.string>) -> ()
    return %2 : tensor<?xf32>
  }
  func.func @host_func(%arg0: tensor<?xf32>) -> tensor<?xf32> {
    %0 = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
    %1 = "tf._XlaRecvAtHost"(%0) <{device_ordinal = 0 : i64, device_type = "TPU", key = "v"}> : (tensor<3x!tf_type.string>) -> tensor<?xf32>
    %2 = "tf.Neg"(%1) : (tensor<?xf32>) -> tensor<?xf32>
    "tf._XlaSendFromHost"(%2, %0) <{device_ordinal = 0 : i64, device_type = "TPU", key = "w"}> : (tensor<?xf32>, tensor<3x!tf_type.string>) -> ()
    return %2 : tensor<?xf32>
  }
  func.func private @last() {
    return
  }
}
