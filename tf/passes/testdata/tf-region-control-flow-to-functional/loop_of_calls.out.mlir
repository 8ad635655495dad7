module {
  func.func @main(%arg0: tensor<2xf32>) -> tensor<2xf32> {
    %cst = "tf.Const"() <{value = dense<2> : tensor<i32>}> : () -> tensor<i32>
    %0:2 = "tf.While"(%cst, %arg0) <{body = @step, cond = @more, is_stateless = true, parallel_iterations = 10 : i64, shape_invariant}> {_xla_propagate_compile_time_consts = true} : (tensor<i32>, tensor<2xf32>) -> (tensor<i32>, tensor<2xf32>)
    return %0#1 : tensor<2xf32>
  }
  func.func private @more(%arg0: tensor<i32>, %arg1: tensor<*xf32>) -> tensor<i32> {
    return %arg0 : tensor<i32>
  }
  func.func private @step(%arg0: tensor<i32>, %arg1: tensor<*xf32>) -> (tensor<i32>, tensor<*xf32>) {
    %cst = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %0 = "tf.Sub"(%arg0, %cst) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %1 = "tf.Square"(%arg1) : (tensor<*xf32>) -> tensor<*xf32>
    return %0, %1 : tensor<i32>, tensor<*xf32>
  }
}
