// PIPELINE: builtin.module(func.func(tf-functional-to-executor-conversion),func.func(tf-executor-split-into-island-per-op),func.func(tf-replicate-to-island{legacy-graph-export=false}),func.func(tf-parallel-execute-to-islands{legacy-graph-export=false}))
// ORACLE: TensorFlow 2.19.1
func.func @step(%x: tensor<f32>, %y: tensor<f32>, %p: tensor<i1>, %h: tensor<!tf_type.resource<tensor<f32>>>, %g: tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<f32>, tensor<f32>) {
  %v1, %v2 = tf_device.replicate([%x, %y] as %i: tensor<f32>) {n = 2 : i32} {
  %v3 = "tf.Const"() {value = dense<3.0> : tensor<f32>} : () -> tensor<f32>
  %v4, %v5 = "tf_device.parallel_execute"() ({
  %v6 = "tf.Neg"(%v3) : (tensor<f32>) -> tensor<f32>
  tf_device.return %v6 : tensor<f32>
  }, {
  %v7 = "tf.Neg"(%v3) : (tensor<f32>) -> tensor<f32>
  tf_device.return %v7 : tensor<f32>
  }) : () -> (tensor<f32>, tensor<f32>)
  tf_device.return %v5 : tensor<f32>
}
  return %v1, %v2 : tensor<f32>, tensor<f32>
}
