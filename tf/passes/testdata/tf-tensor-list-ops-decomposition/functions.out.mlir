module {
  func.func @main(%arg0: tensor<i32>, %arg1: tensor<2xf32>) -> (tensor<2xf32>, tensor<i32>) {
    %cst = "tf.Const"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
    %cst_0 = "tf.Const"() <{value = dense<8> : tensor<i32>}> : () -> tensor<i32>
    %cst_1 = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
    %cst_2 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %0 = "tf.Cast"(%cst_2) : (tensor<i32>) -> tensor<f32>
    %cst_3 = "tf.Const"() <{value = dense<[8, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
    %1 = "tf.BroadcastTo"(%0, %cst_3) : (tensor<f32>, tensor<2xi32>) -> tensor<8x2xf32>
    %cst_4 = "tf.Const"() <{value = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %2:4 = "tf.While"(%cst, %1, %arg1, %cst_4) <{body = @step, cond = @more, is_stateless = true}> : (tensor<i32>, tensor<8x2xf32>, tensor<2xf32>, tensor<1xi32>) -> (tensor<i32>, tensor<8x2xf32>, tensor<2xf32>, tensor<1xi32>)
    %3:2 = "tf.Case"(%arg0, %2#1, %arg1, %2#3) <{branches = [@keep, @fresh], is_stateless = true}> : (tensor<i32>, tensor<8x2xf32>, tensor<2xf32>, tensor<1xi32>) -> (tensor<8x2xf32>, tensor<1xi32>)
    %4 = "tf.Identity"(%3#0) : (tensor<8x2xf32>) -> tensor<8x2xf32>
    %cst_5 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %5 = "tf.Sub"(%3#1, %cst_5) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    %cst_6 = "tf.Const"() <{value = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
    %cst_7 = "tf.Const"() <{value = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %cst_8 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %6 = "tf.ConcatV2"(%5, %cst_7, %cst_8) : (tensor<1xi32>, tensor<1xi32>, tensor<i32>) -> tensor<2xi32>
    %7 = "tf.Slice"(%4, %6, %cst_6) : (tensor<8x2xf32>, tensor<2xi32>, tensor<2xi32>) -> tensor<1x2xf32>
    %cst_9 = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
    %8 = "tf.Reshape"(%7, %cst_9) : (tensor<1x2xf32>, tensor<1xi32>) -> tensor<2xf32>
    %cst_10 = "tf.Const"() <{value = dense<> : tensor<0xi32>}> : () -> tensor<0xi32>
    %9 = "tf.Reshape"(%5, %cst_10) : (tensor<1xi32>, tensor<0xi32>) -> tensor<i32>
    return %8, %9 : tensor<2xf32>, tensor<i32>
  }
  func.func private @more(%arg0: tensor<i32>, %arg1: tensor<8x2xf32>, %arg2: tensor<2xf32>, %arg3: tensor<1xi32>) -> tensor<i32> {
    return %arg0 : tensor<i32>
  }
  func.func private @step(%arg0: tensor<i32>, %arg1: tensor<8x2xf32>, %arg2: tensor<2xf32>, %arg3: tensor<1xi32>) -> (tensor<i32>, tensor<8x2xf32>, tensor<2xf32>, tensor<1xi32>) {
    %cst = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %0 = "tf.Sub"(%arg0, %cst) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %1 = "tf.Square"(%arg2) : (tensor<2xf32>) -> tensor<2xf32>
    %2:2 = "tf.StatefulPartitionedCall"(%arg1, %1, %arg3) <{config = "", config_proto = "", executor_type = "", f = @put}> : (tensor<8x2xf32>, tensor<2xf32>, tensor<1xi32>) -> (tensor<8x2xf32>, tensor<1xi32>)
    return %0, %2#0, %1, %2#1 : tensor<i32>, tensor<8x2xf32>, tensor<2xf32>, tensor<1xi32>
  }
  func.func private @put(%arg0: tensor<8x2xf32>, %arg1: tensor<2xf32>, %arg2: tensor<1xi32>) -> (tensor<8x2xf32>, tensor<1xi32>) {
    %cst = "tf.Const"() <{value = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
    %0 = "tf.Reshape"(%arg1, %cst) : (tensor<2xf32>, tensor<2xi32>) -> tensor<1x2xf32>
    %cst_0 = "tf.Const"() <{value = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %cst_1 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %1 = "tf.ConcatV2"(%arg2, %cst_0, %cst_1) : (tensor<1xi32>, tensor<1xi32>, tensor<i32>) -> tensor<2xi32>
    %2 = "tf.XlaDynamicUpdateSlice"(%arg0, %0, %1) : (tensor<8x2xf32>, tensor<1x2xf32>, tensor<2xi32>) -> tensor<8x2xf32>
    %cst_2 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %3 = "tf.AddV2"(%arg2, %cst_2) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    return %2, %3 : tensor<8x2xf32>, tensor<1xi32>
  }
  func.func private @keep(%arg0: tensor<8x2xf32>, %arg1: tensor<2xf32>, %arg2: tensor<1xi32>) -> (tensor<8x2xf32>, tensor<1xi32>) {
    return %arg0, %arg2 : tensor<8x2xf32>, tensor<1xi32>
  }
  func.func private @fresh(%arg0: tensor<8x2xf32>, %arg1: tensor<2xf32>, %arg2: tensor<1xi32>) -> (tensor<8x2xf32>, tensor<1xi32>) {
    %cst = "tf.Const"() <{value = dense<8> : tensor<i32>}> : () -> tensor<i32>
    %cst_0 = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
    %cst_1 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %0 = "tf.Cast"(%cst_1) : (tensor<i32>) -> tensor<f32>
    %cst_2 = "tf.Const"() <{value = dense<[8, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
    %1 = "tf.BroadcastTo"(%0, %cst_2) : (tensor<f32>, tensor<2xi32>) -> tensor<8x2xf32>
    %cst_3 = "tf.Const"() <{value = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %2:2 = "tf.StatefulPartitionedCall"(%1, %arg1, %cst_3) <{config = "", config_proto = "", executor_type = "", f = @put}> : (tensor<8x2xf32>, tensor<2xf32>, tensor<1xi32>) -> (tensor<8x2xf32>, tensor<1xi32>)
    return %2#0, %2#1 : tensor<8x2xf32>, tensor<1xi32>
  }
}
