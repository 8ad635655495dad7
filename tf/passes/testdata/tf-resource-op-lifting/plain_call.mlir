// PIPELINE: builtin.module(tf-resource-op-lifting)
// A func.call is not lifted, and a handle made in the cluster stays there.
!R = tensor<!tf_type.resource<tensor<f32>>>
!F = tensor<f32>
func.func @main(%a: !R, %x: !F) -> !F {
  %r = "tf_device.cluster"() ({
    %b = "tf.VarHandleOp"() {container = "", shared_name = "b", device = "/job:localhost/replica:0/task:0/device:CPU:0"} : () -> !R
    %u = "tf.ReadVariableOp"(%b) : (!R) -> !F
    "tf.AssignVariableOp"(%b, %x) : (!R, !F) -> ()
    %v = func.call @get(%a) : (!R) -> !F
    %s = "tf.AddV2"(%u, %v) : (!F, !F) -> !F
    tf_device.return %s : !F
  }) : () -> !F
  return %r : !F
}
func.func private @get(%a: !R) -> !F {
  %v = "tf.ReadVariableOp"(%a) : (!R) -> !F
  return %v : !F
}
