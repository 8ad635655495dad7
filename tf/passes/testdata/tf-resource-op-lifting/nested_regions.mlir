// PIPELINE: builtin.module(tf-resource-op-lifting)
// A case in a loop that carries a handle; every branch writes one variable.
!R = tensor<!tf_type.resource<tensor<f32>>>
!F = tensor<f32>
!I = tensor<i32>
!B = tensor<i1>
func.func @main(%a: !R, %b: !R, %c: !R, %x: !F) -> !F {
  %r:2 = "tf_device.cluster"() ({
    %n = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> !I
    %w:2 = "tf.WhileRegion"(%n, %a) ({
    ^bb0(%i: !I, %h: !R):
      %t = "tf.ToBool"(%i) : (!I) -> !B
      "tf.Yield"(%t) : (!B) -> ()
    }, {
    ^bb0(%i: !I, %h: !R):
      "tf.CaseRegion"(%i) ({
        "tf.AssignVariableOp"(%b, %x) : (!R, !F) -> ()
        "tf.Yield"() : () -> ()
      }, {
        %u = "tf.ReadVariableOp"(%c) : (!R) -> !F
        "tf.AssignVariableOp"(%b, %u) : (!R, !F) -> ()
        "tf.Yield"() : () -> ()
      }, {
        %u = "tf.ReadVariableOp"(%h) : (!R) -> !F
        %s = "tf.AddV2"(%u, %x) : (!F, !F) -> !F
        "tf.AssignVariableOp"(%h, %s) : (!R, !F) -> ()
        "tf.AssignVariableOp"(%b, %s) : (!R, !F) -> ()
        "tf.Yield"() : () -> ()
      }) {is_stateless = false} : (!I) -> ()
      %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> !I
      %j = "tf.Sub"(%i, %one) : (!I, !I) -> !I
      "tf.Yield"(%j, %h) : (!I, !R) -> ()
    }) {is_stateless = false} : (!I, !R) -> (!I, !R)
    %v = "tf.ReadVariableOp"(%w#1) : (!R) -> !F
    tf_device.return %w#1, %v : !R, !F
  }) {note = 1} : () -> (!R, !F)
  %v = "tf.ReadVariableOp"(%r#0) : (!R) -> !F
  %s = "tf.AddV2"(%v, %r#1) : (!F, !F) -> !F
  return %s : !F
}
