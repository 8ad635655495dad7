// PIPELINE: builtin.module(func.func(tf-functional-to-executor-conversion),func.func(tf-executor-split-into-island-per-op),tf-executor-update-control-dependencies,tf-executor-convert-control-to-data-outputs)
// ORACLE: TensorFlow 2.19.1
func.func @step(%x: tensor<f32>, %y: tensor<f32>, %p: tensor<i1>, %h: tensor<!tf_type.resource<tensor<f32>>>, %g: tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<f32>) {
  %w:4 = "tf.While"(%x, %p, %h, %g) {cond = @cond, body = @body, is_stateless = false} : (tensor<f32>, tensor<i1>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<f32>, tensor<i1>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>)
  return %w#0 : tensor<f32>
}
func.func private @body(%x: tensor<f32>, %p: tensor<i1>, %h: tensor<!tf_type.resource<tensor<f32>>>, %g: tensor<!tf_type.resource<tensor<f32>>>) -> (tensor<f32>, tensor<i1>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>) {
  %v1 = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
  %v2 = "tf.Neg"(%v1) : (tensor<f32>) -> tensor<f32>
  "tf.XlaSendToHost"(%x) {key = "k3"} : (tensor<f32>) -> ()
  %v4 = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
  "tf.AssignAddVariableOp"(%h, %x) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
  %q = "tf.Const"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
  return %v4, %q, %h, %g : tensor<f32>, tensor<i1>, tensor<!tf_type.resource<tensor<f32>>>, tensor<!tf_type.resource<tensor<f32>>>
}
func.func private @cond(%x: tensor<f32>, %p: tensor<i1>, %h: tensor<!tf_type.resource<tensor<f32>>>, %g: tensor<!tf_type.resource<tensor<f32>>>) -> tensor<i1> {
  return %p : tensor<i1>
}