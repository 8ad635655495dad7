// PIPELINE: builtin.module(tf-shape-inference)
// A variable takes the type of what is assigned to it.
module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%x: tensor<2x3xf32>) -> (tensor<*xf32>) {
    %v = "tf.VarHandleOp"() {container = "", shared_name = "v"} : () -> tensor<!tf_type.resource<tensor<*xf32>>>
    "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<*xf32>>>, tensor<2x3xf32>) -> ()
    %a = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<*xf32>>>) -> tensor<*xf32>
    return %a : tensor<*xf32>
  }
}
