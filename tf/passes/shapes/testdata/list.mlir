// PIPELINE: builtin.module(tf-shape-inference)
// A list takes the type of the items that a loop writes to it.
module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%x: tensor<2xf32>) -> (tensor<*xf32>, tensor<*xi32>) {
    %zero = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %three = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> tensor<i32>
    %any = "tf.Const"() {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
    %list = "tf.TensorListReserve"(%any, %three) : (tensor<i32>, tensor<i32>) -> tensor<!tf_type.variant<tensor<*xf32>>>
    %n, %full = "tf.WhileRegion"(%zero, %list) ({
    ^bb0(%i: tensor<i32>, %l: tensor<!tf_type.variant<tensor<*xf32>>>):
      %more = "tf.Less"(%i, %three) : (tensor<i32>, tensor<i32>) -> tensor<i1>
      "tf.Yield"(%more) : (tensor<i1>) -> ()
    }, {
    ^bb0(%j: tensor<i32>, %m: tensor<!tf_type.variant<tensor<*xf32>>>):
      %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
      %next = "tf.AddV2"(%j, %one) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      %item = "tf.Exp"(%x) : (tensor<2xf32>) -> tensor<*xf32>
      %set = "tf.TensorListSetItem"(%m, %j, %item) : (tensor<!tf_type.variant<tensor<*xf32>>>, tensor<i32>, tensor<*xf32>) -> tensor<!tf_type.variant<tensor<*xf32>>>
      "tf.Yield"(%next, %set) : (tensor<i32>, tensor<!tf_type.variant<tensor<*xf32>>>) -> ()
    }) {is_stateless = true} : (tensor<i32>, tensor<!tf_type.variant<tensor<*xf32>>>) -> (tensor<i32>, tensor<!tf_type.variant<tensor<*xf32>>>)
    %a = "tf.TensorListStack"(%full, %any) {num_elements = 3} : (tensor<!tf_type.variant<tensor<*xf32>>>, tensor<i32>) -> tensor<*xf32>
    %b = "tf.TensorListElementShape"(%full) : (tensor<!tf_type.variant<tensor<*xf32>>>) -> tensor<*xi32>
    return %a, %b : tensor<*xf32>, tensor<*xi32>
  }
}
