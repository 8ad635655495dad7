// PIPELINE: builtin.module(tf-region-control-flow-to-functional)
// Names come from locations, and give way to those of the module.
!F = tensor<f32>
!I = tensor<i32>
!B = tensor<i1>
func.func @main(%i: !I, %x: !F) -> !F {
  %p = "tf.ToBool"(%i) : (!I) -> !B
  %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> !I
  %two = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> !I
  %a = "tf.IfRegion"(%p) ({
    %d = "tf.Sub"(%one, %two) : (!I, !I) -> !I
    "tf.Record"(%d) : (!I) -> ()
    "tf.Yield"(%x) : (!F) -> ()
  }, {
    %y = func.call @same(%x) : (!F) -> !F
    "tf.Yield"(%y) : (!F) -> ()
  }) {is_stateless = false, _then_func_name = "same", _else_func_name = "main"} : (!B) -> !F
  %b = "tf.CaseRegion"(%i) ({
    %y = func.call @same(%a) : (!F) -> !F
    "tf.Yield"(%y) : (!F) -> ()
  }) {is_stateless = true} : (!I) -> !F loc("net/pick@serve")
  return %b : !F
}
func.func private @same(%x: !F) -> !F {
  return %x : !F
}
