// PIPELINE: builtin.module(tf-freeze-variables)
// A loop loses the handles that it does not write.
!R = tensor<!tf_type.resource<tensor<f32>>>
!F = tensor<f32>
!I = tensor<i32>
module attributes {tfir.variables = {a = dense<1.5> : tensor<f32>, b = dense<2.0> : tensor<f32>, c = dense<4.0> : tensor<f32>}} {
func.func @main() -> !F {
  %a = "tf.VarHandleOp"() {container = "", shared_name = "a", device = "/job:localhost/replica:0/task:0/device:CPU:0"} : () -> !R
  %b = "tf.VarHandleOp"() {container = "", shared_name = "b", device = "/job:localhost/replica:0/task:0/device:CPU:0"} : () -> !R
  %c = "tf.VarHandleOp"() {container = "", shared_name = "c", device = "/job:localhost/replica:0/task:0/device:CPU:0"} : () -> !R
  %n = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> !I
  %w:4 = "tf.While"(%n, %a, %b, %c) {cond = @more, body = @step, is_stateless = false} : (!I, !R, !R, !R) -> (!I, !R, !R, !R)
  %v = "tf.ReadVariableOp"(%c) : (!R) -> !F
  return %v : !F
}
func.func private @more(%i: !I, %a: !R, %b: !R, %c: !R) -> !I {
  return %i : !I
}
func.func private @step(%i: !I, %a: !R, %b: !R, %c: !R) -> (!I, !R, !R, !R) {
  %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> !I
  %j = "tf.Sub"(%i, %one) : (!I, !I) -> !I
  %u = "tf.ReadVariableOp"(%a) : (!R) -> !F
  %v = "tf.ReadVariableOp"(%c) : (!R) -> !F
  %s = "tf.AddV2"(%u, %v) : (!F, !F) -> !F
  "tf.Record"(%s) : (!F) -> ()
  return %j, %a, %b, %c : !I, !R, !R, !R
}
}
