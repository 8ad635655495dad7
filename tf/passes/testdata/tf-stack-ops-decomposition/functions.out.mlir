module {
  func.func @main(%arg0: tensor<i1>, %arg1: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
    %cst = "tf.Const"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
    %cst_0 = "tf.Const"() <{value = dense<8> : tensor<i32>}> : () -> tensor<i32>
    %cst_1 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %0 = "tf.Cast"(%cst_1) : (tensor<i32>) -> tensor<f32>
    %cst_2 = "tf.Const"() <{value = dense<8> : tensor<1xi32>}> : () -> tensor<1xi32>
    %1 = "tf.BroadcastTo"(%0, %cst_2) : (tensor<f32>, tensor<1xi32>) -> tensor<8xf32>
    %2 = "tf.MlirLocalVarOp"() : () -> tensor<!tf_type.resource<tensor<8xf32>>>
    %3 = "tf.MlirLocalVarOp"() : () -> tensor<!tf_type.resource<tensor<1xi32>>>
    %cst_3 = "tf.Const"() <{value = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    "tf.AssignVariableOp"(%3, %cst_3) : (tensor<!tf_type.resource<tensor<1xi32>>>, tensor<1xi32>) -> ()
    "tf.AssignVariableOp"(%2, %1) : (tensor<!tf_type.resource<tensor<8xf32>>>, tensor<8xf32>) -> ()
    %4 = "tf.ReadVariableOp"(%2) : (tensor<!tf_type.resource<tensor<8xf32>>>) -> tensor<8xf32>
    %5 = "tf.ReadVariableOp"(%3) : (tensor<!tf_type.resource<tensor<1xi32>>>) -> tensor<1xi32>
    %cst_4 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %6 = "tf.Reshape"(%arg1, %cst_4) : (tensor<f32>, tensor<1xi32>) -> tensor<1xf32>
    %7 = "tf.XlaDynamicUpdateSlice"(%4, %6, %5) : (tensor<8xf32>, tensor<1xf32>, tensor<1xi32>) -> tensor<8xf32>
    "tf.AssignVariableOp"(%2, %7) : (tensor<!tf_type.resource<tensor<8xf32>>>, tensor<8xf32>) -> ()
    %cst_5 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %8 = "tf.AddV2"(%5, %cst_5) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    "tf.AssignVariableOp"(%3, %8) : (tensor<!tf_type.resource<tensor<1xi32>>>, tensor<1xi32>) -> ()
    %9 = "tf.StatefulPartitionedCall"(%2, %arg1, %3) <{config = "", config_proto = "", executor_type = "", f = @shared}> : (tensor<!tf_type.resource<tensor<8xf32>>>, tensor<f32>, tensor<!tf_type.resource<tensor<1xi32>>>) -> tensor<!tf_type.resource<tensor<8xf32>>>
    %10:4 = "tf.While"(%cst, %2, %arg1, %3) <{body = @step, cond = @more, is_stateless = false}> : (tensor<i32>, tensor<!tf_type.resource<tensor<8xf32>>>, tensor<f32>, tensor<!tf_type.resource<tensor<1xi32>>>) -> (tensor<i32>, tensor<!tf_type.resource<tensor<8xf32>>>, tensor<f32>, tensor<!tf_type.resource<tensor<1xi32>>>)
    "tf.If"(%arg0, %2, %3) <{else_branch = @keep, is_stateless = false, then_branch = @drop}> : (tensor<i1>, tensor<!tf_type.resource<tensor<8xf32>>>, tensor<!tf_type.resource<tensor<1xi32>>>) -> ()
    %11 = "tf.ReadVariableOp"(%2) : (tensor<!tf_type.resource<tensor<8xf32>>>) -> tensor<8xf32>
    %12 = "tf.ReadVariableOp"(%3) : (tensor<!tf_type.resource<tensor<1xi32>>>) -> tensor<1xi32>
    %cst_6 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %13 = "tf.Sub"(%12, %cst_6) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    %cst_7 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %14 = "tf.Slice"(%11, %13, %cst_7) : (tensor<8xf32>, tensor<1xi32>, tensor<1xi32>) -> tensor<1xf32>
    %cst_8 = "tf.Const"() <{value = dense<> : tensor<0xi32>}> : () -> tensor<0xi32>
    %15 = "tf.Reshape"(%14, %cst_8) : (tensor<1xf32>, tensor<0xi32>) -> tensor<f32>
    "tf.AssignVariableOp"(%3, %13) : (tensor<!tf_type.resource<tensor<1xi32>>>, tensor<1xi32>) -> ()
    %16 = "tf.ReadVariableOp"(%2) : (tensor<!tf_type.resource<tensor<8xf32>>>) -> tensor<8xf32>
    %17 = "tf.ReadVariableOp"(%3) : (tensor<!tf_type.resource<tensor<1xi32>>>) -> tensor<1xi32>
    %cst_9 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %18 = "tf.Sub"(%17, %cst_9) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    %cst_10 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %19 = "tf.Slice"(%16, %18, %cst_10) : (tensor<8xf32>, tensor<1xi32>, tensor<1xi32>) -> tensor<1xf32>
    %cst_11 = "tf.Const"() <{value = dense<> : tensor<0xi32>}> : () -> tensor<0xi32>
    %20 = "tf.Reshape"(%19, %cst_11) : (tensor<1xf32>, tensor<0xi32>) -> tensor<f32>
    "tf.AssignVariableOp"(%3, %18) : (tensor<!tf_type.resource<tensor<1xi32>>>, tensor<1xi32>) -> ()
    return %15, %20 : tensor<f32>, tensor<f32>
  }
  func.func private @shared(%arg0: tensor<!tf_type.resource<tensor<8xf32>>>, %arg1: tensor<f32>, %arg2: tensor<!tf_type.resource<tensor<1xi32>>>) -> tensor<!tf_type.resource<tensor<8xf32>>> {
    %0 = "tf.AddV2"(%arg1, %arg1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    %1 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<8xf32>>>) -> tensor<8xf32>
    %2 = "tf.ReadVariableOp"(%arg2) : (tensor<!tf_type.resource<tensor<1xi32>>>) -> tensor<1xi32>
    %cst = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %3 = "tf.Reshape"(%0, %cst) : (tensor<f32>, tensor<1xi32>) -> tensor<1xf32>
    %4 = "tf.XlaDynamicUpdateSlice"(%1, %3, %2) : (tensor<8xf32>, tensor<1xf32>, tensor<1xi32>) -> tensor<8xf32>
    "tf.AssignVariableOp"(%arg0, %4) : (tensor<!tf_type.resource<tensor<8xf32>>>, tensor<8xf32>) -> ()
    %cst_0 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %5 = "tf.AddV2"(%2, %cst_0) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    "tf.AssignVariableOp"(%arg2, %5) : (tensor<!tf_type.resource<tensor<1xi32>>>, tensor<1xi32>) -> ()
    return %arg0 : tensor<!tf_type.resource<tensor<8xf32>>>
  }
  func.func private @more(%arg0: tensor<i32>, %arg1: tensor<!tf_type.resource<tensor<8xf32>>>, %arg2: tensor<f32>, %arg3: tensor<!tf_type.resource<tensor<1xi32>>>) -> tensor<i32> {
    return %arg0 : tensor<i32>
  }
  func.func private @step(%arg0: tensor<i32>, %arg1: tensor<!tf_type.resource<tensor<8xf32>>>, %arg2: tensor<f32>, %arg3: tensor<!tf_type.resource<tensor<1xi32>>>) -> (tensor<i32>, tensor<!tf_type.resource<tensor<8xf32>>>, tensor<f32>, tensor<!tf_type.resource<tensor<1xi32>>>) {
    %cst = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %0 = "tf.Sub"(%arg0, %cst) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %1 = "tf.AddV2"(%arg2, %arg2) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    %2 = "tf.StatefulPartitionedCall"(%arg1, %1, %arg3) <{config = "", config_proto = "", executor_type = "", f = @shared}> : (tensor<!tf_type.resource<tensor<8xf32>>>, tensor<f32>, tensor<!tf_type.resource<tensor<1xi32>>>) -> tensor<!tf_type.resource<tensor<8xf32>>>
    return %0, %arg1, %1, %arg3 : tensor<i32>, tensor<!tf_type.resource<tensor<8xf32>>>, tensor<f32>, tensor<!tf_type.resource<tensor<1xi32>>>
  }
  func.func private @drop(%arg0: tensor<!tf_type.resource<tensor<8xf32>>>, %arg1: tensor<!tf_type.resource<tensor<1xi32>>>) {
    %0 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<8xf32>>>) -> tensor<8xf32>
    %1 = "tf.ReadVariableOp"(%arg1) : (tensor<!tf_type.resource<tensor<1xi32>>>) -> tensor<1xi32>
    %cst = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %2 = "tf.Sub"(%1, %cst) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    %cst_0 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %3 = "tf.Slice"(%0, %2, %cst_0) : (tensor<8xf32>, tensor<1xi32>, tensor<1xi32>) -> tensor<1xf32>
    %cst_1 = "tf.Const"() <{value = dense<> : tensor<0xi32>}> : () -> tensor<0xi32>
    %4 = "tf.Reshape"(%3, %cst_1) : (tensor<1xf32>, tensor<0xi32>) -> tensor<f32>
    "tf.AssignVariableOp"(%arg1, %2) : (tensor<!tf_type.resource<tensor<1xi32>>>, tensor<1xi32>) -> ()
    return
  }
  func.func private @keep(%arg0: tensor<!tf_type.resource<tensor<8xf32>>>, %arg1: tensor<!tf_type.resource<tensor<1xi32>>>) {
    return
  }
}
