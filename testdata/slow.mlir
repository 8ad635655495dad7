// Runs that are hard to interrupt, each in a way of its own.

!square = tensor<4096x4096xf32>
!line = tensor<33554432xf32>
!keys = tensor<2097152xi64>
!handle = tensor<!tf_type.resource>

func.func @endless(%x: tensor<8xf32>) -> tensor<8xf32> {
  %y = stablehlo.while(%s = %x) : tensor<8xf32> cond {
    %c = stablehlo.constant dense<true> : tensor<i1>
    stablehlo.return %c : tensor<i1>
  } do {
    %n = stablehlo.negate %s : tensor<8xf32>
    stablehlo.return %n : tensor<8xf32>
  }
  return %y : tensor<8xf32>
}

func.func @product(%x: tensor<2048x2048xf32>) -> tensor<2048x2048xf32> {
  %y = stablehlo.dot %x, %x : (tensor<2048x2048xf32>, tensor<2048x2048xf32>) -> tensor<2048x2048xf32>
  return %y : tensor<2048x2048xf32>
}

func.func @long_sum(%x: tensor<4x8388608xf32>, %w: tensor<8388608x4xf32>) -> tensor<4x4xf32> {
  %y = stablehlo.dot %x, %w : (tensor<4x8388608xf32>, tensor<8388608x4xf32>) -> tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

func.func @long_row(%x: tensor<2x16777216xf32>) -> tensor<2x16777216xf32> {
  %y = "tf.Softmax"(%x) : (tensor<2x16777216xf32>) -> tensor<2x16777216xf32>
  return %y : tensor<2x16777216xf32>
}

func.func @running_total(%x: !line) -> !line {
  %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %y = "tf.Cumsum"(%x, %axis) : (!line, tensor<i32>) -> !line
  return %y : !line
}

func.func @fourier(%x: tensor<4194304xf32>) -> tensor<2097153xcomplex<f32>> {
  %y = stablehlo.fft %x, type = RFFT, length = [4194304] : (tensor<4194304xf32>) -> tensor<2097153xcomplex<f32>>
  return %y : tensor<2097153xcomplex<f32>>
}

func.func @transpose(%x: !square) -> !square {
  %y = stablehlo.transpose %x, dims = [1, 0] : (!square) -> !square
  return %y : !square
}

func.func @copy(%x: !line) -> !line {
  return %x : !line
}

func.func @large_state(%x: !line, %part: tensor<8xf32>) -> !line {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %y:2 = stablehlo.while(%i = %zero, %s = %x) : tensor<i32>, !line cond {
    %n = stablehlo.constant dense<3> : tensor<i32>
    %c = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %j = stablehlo.add %i, %one : tensor<i32>
    %t = stablehlo.dynamic_update_slice %s, %part, %i : (!line, tensor<8xf32>, tensor<i32>) -> !line
    stablehlo.return %j, %t : tensor<i32>, !line
  }
  return %y#1 : !line
}

func.func @sort(%x: tensor<1024x1024xf32>) -> tensor<1024x1024xf32> {
  %y = "stablehlo.sort"(%x) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = stablehlo.compare GE, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  }) {dimension = 0} : (tensor<1024x1024xf32>) -> tensor<1024x1024xf32>
  return %y : tensor<1024x1024xf32>
}

func.func @top_k(%x: !line) -> tensor<100000xf32> {
  %k = "tf.Const"() {value = dense<100000> : tensor<i32>} : () -> tensor<i32>
  %y:2 = "tf.TopKV2"(%x, %k) : (!line, tensor<i32>) -> (tensor<100000xf32>, tensor<100000xi32>)
  return %y#0 : tensor<100000xf32>
}

func.func @check(%x: !line) -> !line {
  %y = "tf.CheckNumerics"(%x) {message = ""} : (!line) -> !line
  return %y : !line
}

func.func @size_from_data(%x: tensor<2xi32>) -> tensor<?x?xf32> {
  %side = stablehlo.constant dense<4096> : tensor<2xi32>
  %shape = stablehlo.maximum %x, %side : tensor<2xi32>
  %y = "tf.RandomStandardNormal"(%shape) : (tensor<2xi32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

func.func @recursion(%x: tensor<f32>) -> tensor<f32> {
  %depth = stablehlo.constant dense<2> : tensor<i32>
  %y = call @descend(%x, %depth) : (tensor<f32>, tensor<i32>) -> tensor<f32>
  return %y : tensor<f32>
}

func.func private @descend(%x: tensor<f32>, %depth: tensor<i32>) -> tensor<f32> {
  %y = "stablehlo.case"(%depth) ({
    stablehlo.return %x : tensor<f32>
  }, {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %less = stablehlo.subtract %depth, %one : tensor<i32>
    %below = func.call @descend(%x, %less) : (tensor<f32>, tensor<i32>) -> tensor<f32>
    %m = stablehlo.broadcast_in_dim %below, dims = [] : (tensor<f32>) -> tensor<768x768xf32>
    %p = stablehlo.dot %m, %m : (tensor<768x768xf32>, tensor<768x768xf32>) -> tensor<768x768xf32>
    %top = stablehlo.reduce(%p init: %x) applies stablehlo.maximum across dimensions = [0, 1] : (tensor<768x768xf32>, tensor<f32>) -> tensor<f32>
    stablehlo.return %top : tensor<f32>
  }) : (tensor<i32>) -> tensor<f32>
  return %y : tensor<f32>
}

func.func @tall_matrix(%x: tensor<524288x16xf32>) -> tensor<16x16xf32> {
  %y:2 = "tf.Qr"(%x) : (tensor<524288x16xf32>) -> (tensor<524288x16xf32>, tensor<16x16xf32>)
  return %y#1 : tensor<16x16xf32>
}

func.func @wide_matrix(%x: tensor<16x524288xf32>) -> tensor<16xf32> {
  %y:3 = "tf.Svd"(%x) {compute_uv = false} : (tensor<16x524288xf32>) -> (tensor<16xf32>, tensor<*xf32>, tensor<*xf32>)
  return %y#0 : tensor<16xf32>
}

// The second insertion finds the table full, and the export has nothing large among its operands.
func.func @table(%x: tensor<1xi64>) -> tensor<*xi64> {
  %t = "tf.MutableHashTableV2"() {key_dtype = i64, value_dtype = i64, shared_name = "t"} : () -> !handle
  %keys = stablehlo.iota dim = 0 : !keys
  "tf.LookupTableImportV2"(%t, %keys, %keys) : (!handle, !keys, !keys) -> ()
  %key = stablehlo.not %x : tensor<1xi64>
  "tf.LookupTableInsertV2"(%t, %key, %x) : (!handle, tensor<1xi64>, tensor<1xi64>) -> ()
  %y:2 = "tf.LookupTableExportV2"(%t) : (!handle) -> (tensor<*xi64>, tensor<*xi64>)
  return %y#1 : tensor<*xi64>
}

// The scatter copies the value, as the read before it still has that.
func.func @variable(%x: !line, %at: tensor<1xi32>, %update: tensor<1xf32>) -> (!line, !line) {
  %v = "tf.VarHandleOp"() {shared_name = "v"} : () -> !handle
  "tf.AssignVariableOp"(%v, %x) : (!handle, !line) -> ()
  %before = "tf.ReadVariableOp"(%v) : (!handle) -> !line
  "tf.ResourceScatterSub"(%v, %at, %update) : (!handle, tensor<1xi32>, tensor<1xf32>) -> ()
  %after = "tf.ReadVariableOp"(%v) : (!handle) -> !line
  return %before, %after : !line, !line
}

func.func @collective(%x: !square) -> !square {
  %y:2 = tf_device.replicate([%x, %x] as %part: !square) {n = 2 : i32} {
    %groups = "tf.Const"() {value = dense<[[0, 1]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
    %sum = "tf.CrossReplicaSum"(%part, %groups) : (!square, tensor<1x2xi32>) -> !square
    tf_device.return %sum : !square
  }
  return %y#0 : !square
}

func.func @text(%x: tensor<1048576xi64>) -> tensor<1048576x!tf_type.string> {
  %s = "tf.AsString"(%x) : (tensor<1048576xi64>) -> tensor<1048576x!tf_type.string>
  %y = "tf.StaticRegexReplace"(%s) {pattern = "[0-4]+", rewrite = "#"} : (tensor<1048576x!tf_type.string>) -> tensor<1048576x!tf_type.string>
  return %y : tensor<1048576x!tf_type.string>
}

func.func @pattern(%x: tensor<1xi64>) -> tensor<1xi1> {
  %s = "tf.AsString"(%x) {width = 2000 : i64, fill = "0"} : (tensor<1xi64>) -> tensor<1x!tf_type.string>
  %y = "tf.StaticRegexFullMatch"(%s) {pattern = "(0?){1000}(0?){1000}(0?){1000}x"} : (tensor<1x!tf_type.string>) -> tensor<1xi1>
  return %y : tensor<1xi1>
}
