module attributes {tf.devices = ["/job:worker/replica:0/task:0/device:CPU:0", "/job:worker/replica:0/task:0/device:TPU_SYSTEM:0", "/job:worker/replica:0/task:0/device:TPU:0", "/job:worker/replica:0/task:0/device:TPU:1"]} {
  func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "tf_device.parallel_execute"() ({
      "tf_device.launch"() <{device = "/job:worker/replica:0/task:0/device:CPU:0"}> ({
        %1 = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
        "tf.WhileRegion"() <{is_stateless = false, parallel_iterations = 4 : i64}> ({
          %2:2 = "tf._XlaRecvAtHost"(%1) <{device_ordinal = 0 : i64, key = "host_compute_channel_2_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>) -> (tensor<i32>, tensor<i32>)
          %3 = "tf.Less"(%2#0, %2#1) : (tensor<i32>, tensor<i32>) -> tensor<i1>
          "tf._XlaSendFromHost"(%3, %1) <{device_ordinal = 0 : i64, key = "host_compute_channel_2_retvals"}> {_xla_has_host_transfer = true} : (tensor<i1>, tensor<3x!tf_type.string>) -> ()
          %4 = "tf._XlaRecvAtHost"(%1) <{device_ordinal = 0 : i64, key = "while_condition_channel_1"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>) -> tensor<i1>
          "tf.Yield"(%4) : (tensor<i1>) -> ()
        }, {
          %2:2 = "tf._XlaRecvAtHost"(%1) <{device_ordinal = 0 : i64, key = "host_compute_channel_3_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>) -> (tensor<4xf32>, tensor<i1>)
          "tf.IfRegion"(%2#1) <{_then_func_name = "odd", is_stateless = false}> ({
            %3 = "tf.AsString"(%2#0) : (tensor<4xf32>) -> tensor<4x!tf_type.string>
            %4 = "tf.StringToNumber"(%3) : (tensor<4x!tf_type.string>) -> tensor<4xf32>
            "tf._XlaSendFromHost"(%4, %1) <{device_ordinal = 0 : i64, key = "host_compute_channel_0_retvals"}> {_xla_has_host_transfer = true} : (tensor<4xf32>, tensor<3x!tf_type.string>) -> ()
            "tf.Yield"() : () -> ()
          }, {
            "tf.Yield"() : () -> ()
          }) : (tensor<i1>) -> ()
          "tf.Yield"() : () -> ()
        }) : () -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }, {
      %1 = "tf_device.cluster"() ({
        %cst = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
        %cst_0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
        %cst_1 = "tf.Const"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
        %2:2 = "tf.WhileRegion"(%cst, %arg0) <{is_stateless = false, parallel_iterations = 4 : i64}> ({
        ^bb0(%arg1: tensor<i32>, %arg2: tensor<4xf32>):
          %3 = "tf._XlaHostComputeMlir"(%arg1, %cst_1) <{host_mlir_module = "", recv_key = "host_compute_channel_2_retvals", send_key = "host_compute_channel_2_args"}> : (tensor<i32>, tensor<i32>) -> tensor<i1>
          "tf.XlaSendToHost"(%3) <{key = "while_condition_channel_1"}> : (tensor<i1>) -> ()
          "tf.Yield"(%3) : (tensor<i1>) -> ()
        }, {
        ^bb0(%arg1: tensor<i32>, %arg2: tensor<4xf32>):
          %3 = "tf.Equal"(%arg1, %cst_0) : (tensor<i32>, tensor<i32>) -> tensor<i1>
          "tf._XlaHostComputeMlir"(%arg2, %3) <{host_mlir_module = "", recv_key = "host_compute_channel_3_retvals", send_key = "host_compute_channel_3_args"}> : (tensor<4xf32>, tensor<i1>) -> ()
          %4 = "tf.IfRegion"(%3) <{_then_func_name = "odd", is_stateless = false}> ({
            %6 = "tf._XlaHostComputeMlir"() <{host_mlir_module = "", recv_key = "host_compute_channel_0_retvals", send_key = "host_compute_channel_0_args"}> : () -> tensor<4xf32>
            %7 = "tf.Neg"(%6) : (tensor<4xf32>) -> tensor<4xf32>
            "tf.Yield"(%7) : (tensor<4xf32>) -> ()
          }, {
            %6 = "tf.AddV2"(%arg2, %arg0) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
            "tf.Yield"(%6) : (tensor<4xf32>) -> ()
          }) : (tensor<i1>) -> tensor<4xf32>
          %5 = "tf.AddV2"(%arg1, %cst_0) : (tensor<i32>, tensor<i32>) -> tensor<i32>
          "tf.Yield"(%5, %4) : (tensor<i32>, tensor<4xf32>) -> ()
        }) : (tensor<i32>, tensor<4xf32>) -> (tensor<i32>, tensor<4xf32>)
        tf_device.return %2#1 : tensor<4xf32>
      }) {device_assignment = [], num_cores_per_replica = 1 : i64, topology = ""} : () -> tensor<4xf32>
      tf_device.return %1 : tensor<4xf32>
    }) : () -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
}
