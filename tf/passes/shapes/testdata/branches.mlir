// PIPELINE: builtin.module(tf-shape-inference)
// A branch's result is refined if all parts yield one type.
module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%p: tensor<i1>, %i: tensor<i32>, %x: tensor<2x3xf32>, %y: tensor<4x3xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) {
    %a, %b = "tf.If"(%p, %x, %y) {then_branch = @both, else_branch = @first, is_stateless = true} : (tensor<i1>, tensor<2x3xf32>, tensor<4x3xf32>) -> (tensor<*xf32>, tensor<*xf32>)
    %c, %d = "tf.CaseRegion"(%i) ({
      %s = "tf.Sin"(%x) : (tensor<2x3xf32>) -> tensor<*xf32>
      "tf.Yield"(%s, %s) : (tensor<*xf32>, tensor<*xf32>) -> ()
    }, {
      %t = "tf.Cos"(%x) : (tensor<2x3xf32>) -> tensor<*xf32>
      %u = "tf.Cos"(%y) : (tensor<4x3xf32>) -> tensor<*xf32>
      "tf.Yield"(%t, %u) : (tensor<*xf32>, tensor<*xf32>) -> ()
    }) {is_stateless = true} : (tensor<i32>) -> (tensor<*xf32>, tensor<*xf32>)
    return %a, %b, %c, %d : tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>
  }
  func.func private @both(%x: tensor<*xf32>, %y: tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>) {
    return %x, %y : tensor<*xf32>, tensor<*xf32>
  }
  func.func private @first(%x: tensor<*xf32>, %y: tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>) {
    return %x, %x : tensor<*xf32>, tensor<*xf32>
  }
}
