module {
  func.func @main(%arg0: tensor<i1>, %arg1: tensor<i32>, %arg2: tensor<f32>, %arg3: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) {
    %0 = "tf.IfRegion"(%arg0) <{is_stateless = false}> ({
      %3 = "tf.Sin"(%arg3) : (tensor<f32>) -> tensor<f32>
      "tf.Yield"(%3) : (tensor<f32>) -> ()
    }, {
      "tf.Record"(%arg3) : (tensor<f32>) -> ()
      "tf.Yield"(%arg3) : (tensor<f32>) -> ()
    }) : (tensor<i1>) -> tensor<f32>
    %1:2 = "tf.CaseRegion"(%arg1) <{is_stateless = true}> ({
      "tf.Yield"(%arg2, %arg3) : (tensor<f32>, tensor<f32>) -> ()
    }, {
      "tf.Yield"(%arg3, %arg3) : (tensor<f32>, tensor<f32>) -> ()
    }) : (tensor<i32>) -> (tensor<f32>, tensor<f32>)
    %2:2 = "tf_device.cluster"() ({
      %3 = "tf.Cos"(%arg2) : (tensor<f32>) -> tensor<f32>
      tf_device.return %arg2, %3 : tensor<f32>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    return %arg2, %0, %1#0, %1#1, %2#0, %2#1, %arg3 : tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>
  }
}
