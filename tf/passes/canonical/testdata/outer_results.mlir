// PIPELINE: builtin.module(canonicalize)
// A result that every branch takes from outside leaves the op.
func.func @main(%p: tensor<i1>, %i: tensor<i32>, %x: tensor<f32>, %y: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) {
  %a, %b = "tf.IfRegion"(%p) ({
    %s = "tf.Sin"(%y) : (tensor<f32>) -> tensor<f32>
    "tf.Yield"(%x, %s) : (tensor<f32>, tensor<f32>) -> ()
  }, {
    "tf.Record"(%y) : (tensor<f32>) -> ()
    "tf.Yield"(%x, %y) : (tensor<f32>, tensor<f32>) -> ()
  }) {is_stateless = false} : (tensor<i1>) -> (tensor<f32>, tensor<f32>)
  %c, %d = "tf.CaseRegion"(%i) ({
    "tf.Yield"(%x, %y) : (tensor<f32>, tensor<f32>) -> ()
  }, {
    "tf.Yield"(%y, %y) : (tensor<f32>, tensor<f32>) -> ()
  }) {is_stateless = true} : (tensor<i32>) -> (tensor<f32>, tensor<f32>)
  %e, %f = "tf_device.cluster"() ({
    %t = "tf.Cos"(%x) : (tensor<f32>) -> tensor<f32>
    tf_device.return %x, %t : tensor<f32>, tensor<f32>
  }) : () -> (tensor<f32>, tensor<f32>)
  %g = "tf_device.launch"() ({
    tf_device.return %y : tensor<f32>
  }) {device = "/CPU:0"} : () -> tensor<f32>
  return %a, %b, %c, %d, %e, %f, %g : tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>
}
