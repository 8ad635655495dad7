module attributes {tf.devices = ["/job:worker/replica:0/task:0/device:CPU:0", "/job:worker/replica:0/task:0/device:TPU_SYSTEM:0", "/job:worker/replica:0/task:0/device:TPU:0", "/job:worker/replica:0/task:0/device:TPU:1"]} {
  func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
    %0:2 = tf_device.replicate([%arg0, %arg1] as %arg2: tensor<4xf32>) {n = 2 : i32} {
      %1 = "tf_device.parallel_execute"() ({
        "tf_device.launch"() <{device = "TPU_REPLICATED_HOST_0"}> ({
          %2 = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
          %3 = "tf._TPUDeviceOrdinalPlaceholder"() <{logical_core = 0 : i64}> : () -> tensor<i64>
          "tf.WhileRegion"() <{is_stateless = false, parallel_iterations = 4 : i64}> ({
            %4:2 = "tf._XlaRecvAtHostV2"(%2, %3) <{key = "host_compute_channel_2_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>, tensor<i64>) -> (tensor<i32>, tensor<i32>)
            %5 = "tf.Less"(%4#0, %4#1) : (tensor<i32>, tensor<i32>) -> tensor<i1>
            "tf._XlaSendFromHostV2"(%5, %2, %3) <{key = "host_compute_channel_2_retvals"}> {_xla_has_host_transfer = true} : (tensor<i1>, tensor<3x!tf_type.string>, tensor<i64>) -> ()
            %6 = "tf._XlaRecvAtHostV2"(%2, %3) <{key = "while_condition_channel_1"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>, tensor<i64>) -> tensor<i1>
            "tf.Yield"(%6) : (tensor<i1>) -> ()
          }, {
            %4:2 = "tf._XlaRecvAtHostV2"(%2, %3) <{key = "host_compute_channel_3_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>, tensor<i64>) -> (tensor<4xf32>, tensor<i1>)
            "tf.IfRegion"(%4#1) <{_then_func_name = "odd", is_stateless = false}> ({
              %5 = "tf.AsString"(%4#0) : (tensor<4xf32>) -> tensor<4x!tf_type.string>
              %6 = "tf.StringToNumber"(%5) : (tensor<4x!tf_type.string>) -> tensor<4xf32>
              "tf._XlaSendFromHostV2"(%6, %2, %3) <{key = "host_compute_channel_0_retvals"}> {_xla_has_host_transfer = true} : (tensor<4xf32>, tensor<3x!tf_type.string>, tensor<i64>) -> ()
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
        %2 = "tf_device.cluster"() ({
          %cst = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
          %cst_0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
          %cst_1 = "tf.Const"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
          %3:2 = "tf.WhileRegion"(%cst, %arg2) <{is_stateless = false, parallel_iterations = 4 : i64}> ({
          ^bb0(%arg3: tensor<i32>, %arg4: tensor<4xf32>):
            %4 = "tf._XlaHostComputeMlir"(%arg3, %cst_1) <{host_mlir_module = "", recv_key = "host_compute_channel_2_retvals", send_key = "host_compute_channel_2_args"}> : (tensor<i32>, tensor<i32>) -> tensor<i1>
            "tf.XlaSendToHost"(%4) <{key = "while_condition_channel_1"}> : (tensor<i1>) -> ()
            "tf.Yield"(%4) : (tensor<i1>) -> ()
          }, {
          ^bb0(%arg3: tensor<i32>, %arg4: tensor<4xf32>):
            %4 = "tf.Equal"(%arg3, %cst_0) : (tensor<i32>, tensor<i32>) -> tensor<i1>
            "tf._XlaHostComputeMlir"(%arg4, %4) <{host_mlir_module = "", recv_key = "host_compute_channel_3_retvals", send_key = "host_compute_channel_3_args"}> : (tensor<4xf32>, tensor<i1>) -> ()
            %5 = "tf.IfRegion"(%4) <{_then_func_name = "odd", is_stateless = false}> ({
              %7 = "tf._XlaHostComputeMlir"() <{host_mlir_module = "", recv_key = "host_compute_channel_0_retvals", send_key = "host_compute_channel_0_args"}> : () -> tensor<4xf32>
              %8 = "tf.Neg"(%7) : (tensor<4xf32>) -> tensor<4xf32>
              "tf.Yield"(%8) : (tensor<4xf32>) -> ()
            }, {
              %7 = "tf.AddV2"(%arg4, %arg2) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
              "tf.Yield"(%7) : (tensor<4xf32>) -> ()
            }) : (tensor<i1>) -> tensor<4xf32>
            %6 = "tf.AddV2"(%arg3, %cst_0) : (tensor<i32>, tensor<i32>) -> tensor<i32>
            "tf.Yield"(%6, %5) : (tensor<i32>, tensor<4xf32>) -> ()
          }) : (tensor<i32>, tensor<4xf32>) -> (tensor<i32>, tensor<4xf32>)
          tf_device.return %3#1 : tensor<4xf32>
        }) {device_assignment = [], num_cores_per_replica = 1 : i64, topology = ""} : () -> tensor<4xf32>
        tf_device.return %2 : tensor<4xf32>
      }) : () -> tensor<4xf32>
      tf_device.return %1 : tensor<4xf32>
    }
    return %0#0, %0#1 : tensor<4xf32>, tensor<4xf32>
  }
}
