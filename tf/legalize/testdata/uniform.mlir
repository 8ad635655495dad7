// The scales are powers of two and nothing is rounded, so that both lowerings must agree.
func.func @dense(%x: tensor<2x3x!tf_type.qint8>) -> tensor<2x2xf32> {
  %xs = "tf.Const"() {value = dense<0.5> : tensor<f32>} : () -> tensor<f32>
  %xz = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> tensor<i32>
  %ws = "tf.Const"() {value = dense<0.25> : tensor<f32>} : () -> tensor<f32>
  %wz = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %ys = "tf.Const"() {value = dense<0.125> : tensor<f32>} : () -> tensor<f32>
  %yz = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %w = "tf.Const"() {value = #tf_type<tensor_proto : "0x746674656E736F722464747970653A2044545F51494E54382074656E736F725F7368617065207B2064696D207B2073697A653A2033207D2064696D207B2073697A653A2032207D207D20696E745F76616C3A203120696E745F76616C3A202D3220696E745F76616C3A203320696E745F76616C3A203420696E745F76616C3A202D3520696E745F76616C3A2036"> : tensor<3x2x!tf_type.qint8>} : () -> tensor<3x2x!tf_type.qint8>
  %b = "tf.Const"() {value = #tf_type<tensor_proto : "0x746674656E736F722464747970653A2044545F51494E5433322074656E736F725F7368617065207B2064696D207B2073697A653A2032207D207D20696E745F76616C3A2031303020696E745F76616C3A202D37"> : tensor<2x!tf_type.qint32>} : () -> tensor<2x!tf_type.qint32>
  %lo = "tf.Const"() {value = #tf_type<tensor_proto : "0x746674656E736F722464747970653A2044545F51494E5433322074656E736F725F7368617065207B20207D20696E745F76616C3A202D3230"> : tensor<!tf_type.qint32>} : () -> tensor<!tf_type.qint32>
  %hi = "tf.Const"() {value = #tf_type<tensor_proto : "0x746674656E736F722464747970653A2044545F51494E5433322074656E736F725F7368617065207B20207D20696E745F76616C3A20313130"> : tensor<!tf_type.qint32>} : () -> tensor<!tf_type.qint32>
  %p = "tf.UniformQuantizedDot"(%x, %w, %xs, %xz, %ws, %wz, %ys, %yz) {lhs_quantization_axis = -1, lhs_quantization_min_val = -128, lhs_quantization_max_val = 127, rhs_quantization_axis = -1, rhs_quantization_min_val = -128, rhs_quantization_max_val = 127, output_quantization_axis = -1, output_quantization_min_val = -2147483648, output_quantization_max_val = 2147483647} : (tensor<2x3x!tf_type.qint8>, tensor<3x2x!tf_type.qint8>, tensor<f32>, tensor<i32>, tensor<f32>, tensor<i32>, tensor<f32>, tensor<i32>) -> tensor<2x2x!tf_type.qint32>
  %a = "tf.UniformQuantizedAdd"(%p, %b, %ys, %yz, %ys, %yz, %ys, %yz) {lhs_quantization_axis = -1, lhs_quantization_min_val = -2147483648, lhs_quantization_max_val = 2147483647, rhs_quantization_axis = -1, rhs_quantization_min_val = -2147483648, rhs_quantization_max_val = 2147483647, output_quantization_axis = -1, output_quantization_min_val = -2147483648, output_quantization_max_val = 2147483647} : (tensor<2x2x!tf_type.qint32>, tensor<2x!tf_type.qint32>, tensor<f32>, tensor<i32>, tensor<f32>, tensor<i32>, tensor<f32>, tensor<i32>) -> tensor<2x2x!tf_type.qint32>
  %c = "tf.UniformQuantizedClipByValue"(%a, %lo, %hi, %ys, %yz) {quantization_axis = -1, quantization_min_val = -2147483648, quantization_max_val = 2147483647} : (tensor<2x2x!tf_type.qint32>, tensor<!tf_type.qint32>, tensor<!tf_type.qint32>, tensor<f32>, tensor<i32>) -> tensor<2x2x!tf_type.qint32>
  %r = "tf.UniformRequantize"(%c, %ys, %yz, %ys, %xz) {input_quantization_axis = -1, input_quantization_min_val = -2147483648, input_quantization_max_val = 2147483647, output_quantization_axis = -1, output_quantization_min_val = -128, output_quantization_max_val = 127} : (tensor<2x2x!tf_type.qint32>, tensor<f32>, tensor<i32>, tensor<f32>, tensor<i32>) -> tensor<2x2x!tf_type.qint8>
  %i = "tf.Identity"(%r) : (tensor<2x2x!tf_type.qint8>) -> tensor<2x2x!tf_type.qint8>
  %y = "tf.UniformDequantize"(%i, %ys, %xz) {quantization_axis = -1, quantization_min_val = -128, quantization_max_val = 127} : (tensor<2x2x!tf_type.qint8>, tensor<f32>, tensor<i32>) -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @convolution(%x: tensor<1x5x5x1xi8>) -> tensor<1x3x3x2xi32> {
  %xs = "tf.Const"() {value = dense<0.5> : tensor<f32>} : () -> tensor<f32>
  %xz = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %ws = "tf.Const"() {value = dense<[0.25, 2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %wz = "tf.Const"() {value = dense<0> : tensor<2xi32>} : () -> tensor<2xi32>
  %ys = "tf.Const"() {value = dense<[0.125, 1.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %yz = "tf.Const"() {value = dense<0> : tensor<2xi32>} : () -> tensor<2xi32>
  %w = "tf.Const"() {value = #tf_type<tensor_proto : "0x746674656E736F722464747970653A2044545F51494E54382074656E736F725F7368617065207B2064696D207B2073697A653A2032207D2064696D207B2073697A653A2032207D2064696D207B2073697A653A2031207D2064696D207B2073697A653A2032207D207D20696E745F76616C3A203120696E745F76616C3A202D3220696E745F76616C3A203320696E745F76616C3A203420696E745F76616C3A202D3520696E745F76616C3A203620696E745F76616C3A203720696E745F76616C3A2038"> : tensor<2x2x1x2x!tf_type.qint8>} : () -> tensor<2x2x1x2x!tf_type.qint8>
  %q = "tf.Cast"(%x) {Truncate = false} : (tensor<1x5x5x1xi8>) -> tensor<1x5x5x1x!tf_type.qint8>
  %p = "tf.UniformQuantizedConvolution"(%q, %w, %xs, %xz, %ws, %wz, %ys, %yz) {window_strides = [2, 2], padding = "SAME", explicit_padding = [], lhs_dilation = [1, 1], rhs_dilation = [1, 1], batch_group_count = 1, feature_group_count = 1, dimension_numbers = "\10\03\1A\02\01\02\20\02\28\03\32\02\00\01\40\03\4A\02\01\02", lhs_quantization_axis = -1, lhs_quantization_min_val = -128, lhs_quantization_max_val = 127, rhs_quantization_axis = 3, rhs_quantization_min_val = -128, rhs_quantization_max_val = 127, output_quantization_axis = 3, output_quantization_min_val = -2147483648, output_quantization_max_val = 2147483647} : (tensor<1x5x5x1x!tf_type.qint8>, tensor<2x2x1x2x!tf_type.qint8>, tensor<f32>, tensor<i32>, tensor<2xf32>, tensor<2xi32>, tensor<2xf32>, tensor<2xi32>) -> tensor<1x3x3x2x!tf_type.qint32>
  %y = "tf.Cast"(%p) {Truncate = false} : (tensor<1x3x3x2x!tf_type.qint32>) -> tensor<1x3x3x2xi32>
  return %y : tensor<1x3x3x2xi32>
}

func.func @clip_per_axis(%x: tensor<2x3x!tf_type.qint32>) -> tensor<2x3x!tf_type.qint32> {
  %xs = "tf.Const"() {value = dense<[0.5, 2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %xz = "tf.Const"() {value = dense<0> : tensor<2xi32>} : () -> tensor<2xi32>
  %lo = "tf.Const"() {value = #tf_type<tensor_proto : "0x746674656E736F722464747970653A2044545F51494E5433322074656E736F725F7368617065207B2064696D207B2073697A653A2032207D207D20696E745F76616C3A202D3120696E745F76616C3A2031"> : tensor<2x!tf_type.qint32>} : () -> tensor<2x!tf_type.qint32>
  %hi = "tf.Const"() {value = #tf_type<tensor_proto : "0x746674656E736F722464747970653A2044545F51494E5433322074656E736F725F7368617065207B2064696D207B2073697A653A2032207D207D20696E745F76616C3A203020696E745F76616C3A2032"> : tensor<2x!tf_type.qint32>} : () -> tensor<2x!tf_type.qint32>
  %y = "tf.UniformQuantizedClipByValue"(%x, %lo, %hi, %xs, %xz) {quantization_axis = 0, quantization_min_val = -2147483648, quantization_max_val = 2147483647} : (tensor<2x3x!tf_type.qint32>, tensor<2x!tf_type.qint32>, tensor<2x!tf_type.qint32>, tensor<2xf32>, tensor<2xi32>) -> tensor<2x3x!tf_type.qint32>
  return %y : tensor<2x3x!tf_type.qint32>
}
