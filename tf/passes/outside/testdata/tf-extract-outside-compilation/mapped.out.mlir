module attributes {tf.devices = ["/job:worker/replica:0/task:0/device:CPU:0", "/job:worker/replica:0/task:0/device:TPU_SYSTEM:0", "/job:worker/replica:0/task:0/device:TPU:0", "/job:worker/replica:0/task:0/device:TPU:1"]} {
  func.func @main(%arg0: tensor<4x2xf32>) -> tensor<4x2xf32> {
    %0 = "tf_device.parallel_execute"() ({
      "tf_device.launch"() <{device = "/job:worker/replica:0/task:0/device:CPU:0"}> ({
        %1 = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
        %2 = "tf._XlaRecvAtHost"(%1) <{device_ordinal = 0 : i64, key = "host_compute_channel_0_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>) -> tensor<4x2xf32>
        %3 = "tf.AsString"(%2) : (tensor<4x2xf32>) -> tensor<4x2x!tf_type.string>
        %4 = "tf.StringToNumber"(%3) : (tensor<4x2x!tf_type.string>) -> tensor<4x2xf32>
        %5 = "tf.Mul"(%4, %2) : (tensor<4x2xf32>, tensor<4x2xf32>) -> tensor<4x2xf32>
        "tf._XlaSendFromHost"(%5, %1) <{device_ordinal = 0 : i64, key = "host_compute_channel_1_retvals"}> {_xla_has_host_transfer = true} : (tensor<4x2xf32>, tensor<3x!tf_type.string>) -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }, {
      "tf_device.launch"() <{device = "/job:worker/replica:0/task:0/device:CPU:0"}> ({
        %1 = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
        %2 = "tf._XlaRecvAtHost"(%1) <{device_ordinal = 1 : i64, key = "host_compute_channel_0_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>) -> tensor<4x2xf32>
        %3 = "tf.AsString"(%2) : (tensor<4x2xf32>) -> tensor<4x2x!tf_type.string>
        %4 = "tf.StringToNumber"(%3) : (tensor<4x2x!tf_type.string>) -> tensor<4x2xf32>
        %5 = "tf.Mul"(%4, %2) : (tensor<4x2xf32>, tensor<4x2xf32>) -> tensor<4x2xf32>
        "tf._XlaSendFromHost"(%5, %1) <{device_ordinal = 1 : i64, key = "host_compute_channel_1_retvals"}> {_xla_has_host_transfer = true} : (tensor<4x2xf32>, tensor<3x!tf_type.string>) -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }, {
      %1 = "tf_device.cluster"() ({
        %2 = "tf.Neg"(%arg0) {_XlaSharding = "\08\03\1A\02\02\01\22\02\00\01"} : (tensor<4x2xf32>) -> tensor<4x2xf32>
        %cst = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
        %3 = "tf.XlaSpmdFullToShardShape"(%2) <{dim = -1 : i64, manual_sharding = "\08\03\1A\02\02\01\22\02\00\01", unspecified_dims = []}> : (tensor<4x2xf32>) -> tensor<2x2xf32>
        "tf._XlaHostComputeMlir"(%3) <{host_mlir_module = "", manual_sharding = true, recv_key = "host_compute_channel_0_retvals", send_key = "host_compute_channel_0_args"}> : (tensor<2x2xf32>) -> ()
        %4 = "tf._XlaHostComputeMlir"() <{host_mlir_module = "", manual_sharding = true, recv_key = "host_compute_channel_1_retvals", send_key = "host_compute_channel_1_args"}> : () -> tensor<2x2xf32>
        %5 = "tf.XlaSpmdShardToFullShape"(%4) <{dim = -1 : i64, full_shape = #tf_type.shape<4x2>, manual_sharding = "\08\03\1A\02\02\01\22\02\00\01", unspecified_dims = []}> : (tensor<2x2xf32>) -> tensor<4x2xf32>
        %6 = "tf.Cumsum"(%5, %cst) : (tensor<4x2xf32>, tensor<i32>) -> tensor<4x2xf32>
        tf_device.return %6 : tensor<4x2xf32>
      }) {device_assignment = [0, 0, 0, 0, 0, 0, 0, 1], num_cores_per_replica = 2 : i64, topology = "\0A\04\01\01\01\02\10\01\18\02\22\08\00\00\00\00\00\00\00\01"} : () -> tensor<4x2xf32>
      tf_device.return %1 : tensor<4x2xf32>
    }) : () -> tensor<4x2xf32>
    return %0 : tensor<4x2xf32>
  }
}
