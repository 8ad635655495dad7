// PIPELINE: builtin.module(func.func(tf-functional-to-executor-conversion),func.func(tf-executor-split-into-island-per-op),tf-executor-update-control-dependencies)
// ORACLE: TensorFlow 2.19.1
func.func @step(%x: tensor<f32>, %y: tensor<f32>, %p: tensor<i1>, %h: tensor<!tf_type.resource<tensor<f32>>>, %g: tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<f32>, tensor<f32>) {
  %v1 = "tf.Neg"(%y) : (tensor<f32>) -> tensor<f32>
  "tf.AssignAddVariableOp"(%g, %v1) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  "tf.NoOp"() : () -> ()
  %v4 = "tf.Sub"(%y, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %v5 = "tf.StatefulPartitionedCall"(%h, %v4) {f = @read, config = "", config_proto = "", executor_type = ""} : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> tensor<f32>
  "tf.NoOp"() : () -> ()
  %v7 = "tf.StatefulPartitionedCall"(%h, %y) {f = @pure, config = "", config_proto = "", executor_type = ""} : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> tensor<f32>
  %v8 = "tf.StatefulPartitionedCall"(%h, %v5) {f = @pure, config = "", config_proto = "", executor_type = ""} : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> tensor<f32>
  %v9 = "tf.Neg"(%v5) : (tensor<f32>) -> tensor<f32>
  return %v7, %v9 : tensor<f32>, tensor<f32>
}
func.func private @read(%h: tensor<!tf_type.resource<tensor<f32>>>, %x: tensor<f32>) -> tensor<f32> {
  %y = "tf.ReadVariableOp"(%h) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  return %y : tensor<f32>
}
func.func private @pure(%h: tensor<!tf_type.resource<tensor<f32>>>, %x: tensor<f32>) -> tensor<f32> {
  %y = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}