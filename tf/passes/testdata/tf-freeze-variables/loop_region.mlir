// PIPELINE: builtin.module(tf-freeze-variables)
// A loop with regions loses a handle.
!R = tensor<!tf_type.resource<tensor<f32>>>
!F = tensor<f32>
!I = tensor<i32>
!B = tensor<i1>
module attributes {tfir.variables = {a = dense<1.5> : tensor<f32>, b = dense<2.0> : tensor<f32>, c = dense<4.0> : tensor<f32>}} {
func.func @main(%x: !F) -> !F {
  %a = "tf.VarHandleOp"() {container = "", shared_name = "a", device = "/job:localhost/replica:0/task:0/device:CPU:0"} : () -> !R
  %n = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> !I
  %w:3 = "tf.WhileRegion"(%n, %a, %x) ({
  ^bb0(%i: !I, %h: !R, %y: !F):
    %t = "tf.ToBool"(%i) : (!I) -> !B
    "tf.Yield"(%t) : (!B) -> ()
  }, {
  ^bb0(%i: !I, %h: !R, %y: !F):
    %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> !I
    %j = "tf.Sub"(%i, %one) : (!I, !I) -> !I
    %v = "tf.ReadVariableOp"(%h) : (!R) -> !F
    %s = "tf.AddV2"(%v, %y) : (!F, !F) -> !F
    "tf.Yield"(%j, %h, %s) : (!I, !R, !F) -> ()
  }) {is_stateless = false} : (!I, !R, !F) -> (!I, !R, !F)
  return %w#2 : !F
}
}
