!t = tensor<?x2xf32>
func.func @main(%x: !t, %axis: tensor<i32>) -> (!t, !t, tensor<i32>)
    attributes {tf.entry_function = {inputs = "_in put,axis:0", outputs = "joined,split:1,axis"}} {
  %s:2 = "tf.Split"(%axis, %x) : (tensor<i32>, !t) -> (!t, !t) loc(fused["Split:", "split@main"])
  %dead = "tf.Neg"(%x) : (!t) -> !t
  %0 = "tf.Neg"(%s#0) : (!t) -> !t loc("a")
  %1 = "tf.Neg"(%0) : (!t) -> !t loc("a")
  %2 = "tf.Neg"(%1) : (!t) -> !t loc("a_1")
  %3 = "tf.Neg"(%2) : (!t) -> !t loc("init_all_tables")
  %y = "tf.ConcatV2"(%3, %s#1, %axis) {device = "/device:CPU:0", _note = "kept", other = "dropped", T = i8} : (!t, !t, tensor<i32>) -> !t loc("joined")
  return %y, %s#1, %axis : !t, !t, tensor<i32>
}
