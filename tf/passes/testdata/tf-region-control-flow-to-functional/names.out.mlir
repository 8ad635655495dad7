module {
  func.func private @"net/pick_branch0"(%arg0: tensor<f32>) -> tensor<f32> {
    %0 = call @same(%arg0) : (tensor<f32>) -> tensor<f32>
    return %0 : tensor<f32>
  }
  func.func private @main_1(%arg0: tensor<f32>) -> tensor<f32> {
    %0 = call @same(%arg0) : (tensor<f32>) -> tensor<f32>
    return %0 : tensor<f32>
  }
  func.func private @same_0(%arg0: tensor<f32>) -> tensor<f32> {
    %cst = "tf.Const"() <{value = dense<2> : tensor<i32>}> : () -> tensor<i32>
    %cst_0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %0 = "tf.Sub"(%cst_0, %cst) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    "tf.Record"(%0) : (tensor<i32>) -> ()
    return %arg0 : tensor<f32>
  }
  func.func @main(%arg0: tensor<i32>, %arg1: tensor<f32>) -> tensor<f32> {
    %cst = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %cst_0 = "tf.Const"() <{value = dense<2> : tensor<i32>}> : () -> tensor<i32>
    %0 = "tf.If"(%arg0, %arg1) <{else_branch = @main_1, is_stateless = false, then_branch = @same_0}> {_else_func_name = "main", _then_func_name = "same", _xla_propagate_compile_time_consts = true} : (tensor<i32>, tensor<f32>) -> tensor<f32>
    %1 = "tf.Case"(%arg0, %0) <{branches = [@"net/pick_branch0"], is_stateless = true}> {_xla_propagate_compile_time_consts = true} : (tensor<i32>, tensor<f32>) -> tensor<f32>
    return %1 : tensor<f32>
  }
  func.func private @same(%arg0: tensor<f32>) -> tensor<f32> {
    return %arg0 : tensor<f32>
  }
}
