module attributes {tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:GPU:0"]} {
  func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "tf_device.parallel_execute"() ({
      "tf_device.launch"() <{device = "/job:localhost/replica:0/task:0/device:CPU:0"}> ({
        %1 = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
        %2 = "tf._XlaRecvAtHost"(%1) <{device_ordinal = 0 : i64, device_type = "GPU", key = "host_compute_channel_0_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>) -> tensor<4xf32>
        %3 = "tf.Square"(%2) : (tensor<4xf32>) -> tensor<4xf32>
        "tf._XlaSendFromHost"(%3, %1) <{device_ordinal = 0 : i64, device_type = "GPU", key = "host_compute_channel_0_retvals"}> {_xla_has_host_transfer = true} : (tensor<4xf32>, tensor<3x!tf_type.string>) -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }, {
      %1 = "tf_device.cluster"() ({
        %2 = "tf.Neg"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
        %3 = "tf._XlaHostComputeMlir"(%2) <{host_mlir_module = "", recv_key = "host_compute_channel_0_retvals", send_key = "host_compute_channel_0_args"}> : (tensor<4xf32>) -> tensor<4xf32>
        %4 = "tf.AddV2"(%3, %2) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
        tf_device.return %4 : tensor<4xf32>
      }) {_xla_compile_device_type = "GPU"} : () -> tensor<4xf32>
      tf_device.return %1 : tensor<4xf32>
    }) : () -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
}
