module attributes {tf.devices = ["/job:worker/replica:0/task:0/device:CPU:0", "/job:worker/replica:0/task:0/device:TPU_SYSTEM:0", "/job:worker/replica:0/task:0/device:TPU:0", "/job:worker/replica:0/task:0/device:TPU:1"]} {
  func.func @main(%arg0: tensor<4x2xf32>, %arg1: tensor<4x2xf32>) -> (tensor<4x2xf32>, tensor<4x2xf32>) {
    %0:2 = tf_device.replicate([%arg0, %arg1] as %arg2: tensor<4x2xf32>) {n = 2 : i32} {
      %1 = "tf_device.parallel_execute"() ({
        "tf_device.launch"() <{device = "TPU_REPLICATED_HOST_0"}> ({
          %2 = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
          %3 = "tf._TPUDeviceOrdinalPlaceholder"() <{logical_core = 0 : i64}> : () -> tensor<i64>
          %4 = "tf._XlaRecvAtHostV2"(%2, %3) <{key = "host_compute_channel_0_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>, tensor<i64>) -> tensor<4x2xf32>
          %5 = "tf.AsString"(%4) : (tensor<4x2xf32>) -> tensor<4x2x!tf_type.string>
          %6 = "tf.StringToNumber"(%5) : (tensor<4x2x!tf_type.string>) -> tensor<4x2xf32>
          %7 = "tf.Mul"(%6, %4) : (tensor<4x2xf32>, tensor<4x2xf32>) -> tensor<4x2xf32>
          "tf._XlaSendFromHostV2"(%7, %2, %3) <{key = "host_compute_channel_1_retvals"}> {_xla_has_host_transfer = true} : (tensor<4x2xf32>, tensor<3x!tf_type.string>, tensor<i64>) -> ()
          tf_device.return
        }) : () -> ()
        tf_device.return
      }, {
        "tf_device.launch"() <{device = "TPU_REPLICATED_HOST_1"}> ({
          %2 = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
          %3 = "tf._TPUDeviceOrdinalPlaceholder"() <{logical_core = 1 : i64}> : () -> tensor<i64>
          %4 = "tf._XlaRecvAtHostV2"(%2, %3) <{key = "host_compute_channel_0_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>, tensor<i64>) -> tensor<4x2xf32>
          %5 = "tf.AsString"(%4) : (tensor<4x2xf32>) -> tensor<4x2x!tf_type.string>
          %6 = "tf.StringToNumber"(%5) : (tensor<4x2x!tf_type.string>) -> tensor<4x2xf32>
          %7 = "tf.Mul"(%6, %4) : (tensor<4x2xf32>, tensor<4x2xf32>) -> tensor<4x2xf32>
          "tf._XlaSendFromHostV2"(%7, %2, %3) <{key = "host_compute_channel_1_retvals"}> {_xla_has_host_transfer = true} : (tensor<4x2xf32>, tensor<3x!tf_type.string>, tensor<i64>) -> ()
          tf_device.return
        }) : () -> ()
        tf_device.return
      }, {
        %2 = "tf_device.cluster"() ({
          %3 = "tf.Neg"(%arg2) {_XlaSharding = "\08\03\1A\02\02\01\22\02\00\01"} : (tensor<4x2xf32>) -> tensor<4x2xf32>
          %cst = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
          %4 = "tf.XlaSpmdFullToShardShape"(%3) <{dim = -1 : i64, manual_sharding = "\08\03\1A\02\02\01\22\02\00\01", unspecified_dims = []}> : (tensor<4x2xf32>) -> tensor<2x2xf32>
          "tf._XlaHostComputeMlir"(%4) <{host_mlir_module = "", manual_sharding = true, recv_key = "host_compute_channel_0_retvals", send_key = "host_compute_channel_0_args"}> : (tensor<2x2xf32>) -> ()
          %5 = "tf._XlaHostComputeMlir"() <{host_mlir_module = "", manual_sharding = true, recv_key = "host_compute_channel_1_retvals", send_key = "host_compute_channel_1_args"}> : () -> tensor<2x2xf32>
          %6 = "tf.XlaSpmdShardToFullShape"(%5) <{dim = -1 : i64, full_shape = #tf_type.shape<4x2>, manual_sharding = "\08\03\1A\02\02\01\22\02\00\01", unspecified_dims = []}> : (tensor<2x2xf32>) -> tensor<4x2xf32>
          %7 = "tf.Cumsum"(%6, %cst) : (tensor<4x2xf32>, tensor<i32>) -> tensor<4x2xf32>
          tf_device.return %7 : tensor<4x2xf32>
        }) {device_assignment = [0, 0, 0, 0, 0, 0, 0, 1], num_cores_per_replica = 2 : i64, topology = "\0A\04\01\01\01\02\10\01\18\02\22\08\00\00\00\00\00\00\00\01"} : () -> tensor<4x2xf32>
        tf_device.return %2 : tensor<4x2xf32>
      }) : () -> tensor<4x2xf32>
      tf_device.return %1 : tensor<4x2xf32>
    }
    return %0#0, %0#1 : tensor<4x2xf32>, tensor<4x2xf32>
  }
}
