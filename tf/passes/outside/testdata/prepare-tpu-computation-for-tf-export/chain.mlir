// PIPELINE: builtin.module(prepare-tpu-computation-for-tf-export)
// ORACLE: TensorFlow 2.19.1
// Names come from locations, and a manual transfer stays as it is.
func.func @main(%x: tensor<4xf32> {mhlo.sharding = "\08\01\1A\01\01\22\01\00", tf.device = "a"}, %y: tensor<4xf32> {mhlo.sharding = "\08\04"}) -> tensor<4xf32> {
  "tf.XlaSendToHost"(%x) {key = "a"} : (tensor<4xf32>) -> () loc("first")
  "tf.XlaSendToHost"(%y) {key = "b"} : (tensor<4xf32>) -> () loc("first")
  "tf.XlaSendToHost"(%y) {key = "b"} : (tensor<4xf32>) -> () loc("first1")
  "tf.XlaSendToHost"(%y) {key = "b"} : (tensor<4xf32>) -> () loc(fused["Send:", "node@function"])
  "tf.XlaSendToHost"(%y) {key = "b"} : (tensor<4xf32>) -> () loc(callsite("callee" at "caller"))
  "tf.XlaSendToHost"(%y) {key = "b"} : (tensor<4xf32>) -> () loc(fused["one", "two"])
  %a = "tf._XlaHostComputeMlir"(%x) {send_key = "s", recv_key = "r", manual_sharding = true} : (tensor<4xf32>) -> tensor<4xf32>
  %b = "tf._XlaHostComputeMlir"(%a) {send_key = "t", recv_key = "u", device = "d"} : (tensor<4xf32>) -> tensor<4xf32>
  %unused = "tf.Neg"(%b) : (tensor<4xf32>) -> tensor<4xf32>
  return %b : tensor<4xf32>
}
