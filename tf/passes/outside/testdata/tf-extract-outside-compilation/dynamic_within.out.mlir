module attributes {tf.devices = ["/job:worker/replica:0/task:0/device:CPU:0", "/job:worker/replica:0/task:0/device:TPU_SYSTEM:0", "/job:worker/replica:0/task:0/device:TPU:0", "/job:worker/replica:0/task:0/device:TPU:1"]} {
  func.func @main(%arg0: tensor<4xf32>) -> tensor<f32> {
    %0 = "tf_device.parallel_execute"() ({
      "tf_device.launch"() <{device = "/job:worker/replica:0/task:0/device:CPU:0"}> ({
        %1 = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
        %2:2 = "tf._XlaRecvAtHost"(%1) <{device_ordinal = 0 : i64, key = "host_compute_channel_0_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>) -> (tensor<4xf32>, tensor<i32>)
        %y, %idx = "tf.Unique"(%2#0) : (tensor<4xf32>) -> (tensor<?xf32>, tensor<4xi32>)
        %3 = "tf.Sum"(%y, %2#1) : (tensor<?xf32>, tensor<i32>) -> tensor<f32>
        "tf._XlaSendFromHost"(%3, %1) <{device_ordinal = 0 : i64, key = "host_compute_channel_0_retvals"}> {_xla_has_host_transfer = true} : (tensor<f32>, tensor<3x!tf_type.string>) -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }, {
      %1 = "tf_device.cluster"() ({
        %2 = "tf.Neg"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
        %cst = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
        %3 = "tf._XlaHostComputeMlir"(%2, %cst) <{host_mlir_module = "", recv_key = "host_compute_channel_0_retvals", send_key = "host_compute_channel_0_args"}> : (tensor<4xf32>, tensor<i32>) -> tensor<f32>
        %4 = "tf.Neg"(%3) : (tensor<f32>) -> tensor<f32>
        tf_device.return %4 : tensor<f32>
      }) {device_assignment = [], num_cores_per_replica = 1 : i64, topology = ""} : () -> tensor<f32>
      tf_device.return %1 : tensor<f32>
    }) : () -> tensor<f32>
    return %0 : tensor<f32>
  }
}
