module attributes {tf.devices = ["/job:worker/replica:0/task:0/device:CPU:0", "/job:worker/replica:0/task:0/device:TPU_SYSTEM:0", "/job:worker/replica:0/task:0/device:TPU:0", "/job:worker/replica:0/task:0/device:TPU:1"]} {
  func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "tf.VarHandleOp"() <{container = "", shared_name = "v"}> : () -> tensor<!tf_type.resource<tensor<4xf32>>>
    %1 = "tf_device.parallel_execute"() ({
      "tf_device.launch"() <{device = "/job:worker/replica:0/task:0/device:CPU:0"}> ({
        %2 = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
        %3 = "tf._XlaRecvAtHost"(%2) <{device_ordinal = 0 : i64, key = "host_compute_channel_0_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>) -> tensor<4xf32>
        "tf.AssignVariableOp"(%0, %3) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
        %4 = "tf.ReadVariableOp"(%0) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
        "tf._XlaSendFromHost"(%4, %2) <{device_ordinal = 0 : i64, key = "host_compute_channel_1_retvals"}> {_xla_has_host_transfer = true} : (tensor<4xf32>, tensor<3x!tf_type.string>) -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }, {
      %2 = "tf_device.cluster"() ({
        %3 = "tf.Neg"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
        "tf._XlaHostComputeMlir"(%3) <{host_mlir_module = "", recv_key = "host_compute_channel_0_retvals", send_key = "host_compute_channel_0_args"}> : (tensor<4xf32>) -> ()
        %4 = "tf._XlaHostComputeMlir"() <{host_mlir_module = "", recv_key = "host_compute_channel_1_retvals", send_key = "host_compute_channel_1_args"}> : () -> tensor<4xf32>
        %5 = "tf.Mul"(%4, %arg0) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
        tf_device.return %5 : tensor<4xf32>
      }) {device_assignment = [], num_cores_per_replica = 1 : i64, topology = ""} : () -> tensor<4xf32>
      tf_device.return %2 : tensor<4xf32>
    }) : () -> tensor<4xf32>
    return %1 : tensor<4xf32>
  }
}
