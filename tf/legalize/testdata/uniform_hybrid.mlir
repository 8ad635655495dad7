// With inputs that are whole numbers from 0 to 255, the CPU kernels round nothing.
func.func @dot(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %ws = "tf.Const"() {value = dense<0.25> : tensor<f32>} : () -> tensor<f32>
  %wz = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %w = "tf.Const"() {value = #tf_type<tensor_proto : "0x746674656E736F722464747970653A2044545F51494E54382074656E736F725F7368617065207B2064696D207B2073697A653A2032207D2064696D207B2073697A653A2032207D207D20696E745F76616C3A203120696E745F76616C3A202D3220696E745F76616C3A203320696E745F76616C3A2034"> : tensor<2x2x!tf_type.qint8>} : () -> tensor<2x2x!tf_type.qint8>
  %y = "tf.UniformQuantizedDotHybrid"(%x, %w, %ws, %wz) {rhs_quantization_axis = -1, rhs_quantization_min_val = -128, rhs_quantization_max_val = 127} : (tensor<?x2xf32>, tensor<2x2x!tf_type.qint8>, tensor<f32>, tensor<i32>) -> tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}

func.func @convolution(%x: tensor<1x?x2x1xf32>) -> tensor<1x?x1x2xf32> {
  %ws = "tf.Const"() {value = dense<[0.25, 2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %wz = "tf.Const"() {value = dense<0> : tensor<2xi32>} : () -> tensor<2xi32>
  %w = "tf.Const"() {value = #tf_type<tensor_proto : "0x746674656E736F722464747970653A2044545F51494E54382074656E736F725F7368617065207B2064696D207B2073697A653A2032207D2064696D207B2073697A653A2032207D2064696D207B2073697A653A2031207D2064696D207B2073697A653A2032207D207D20696E745F76616C3A203120696E745F76616C3A202D3220696E745F76616C3A203320696E745F76616C3A203420696E745F76616C3A202D3520696E745F76616C3A203620696E745F76616C3A203720696E745F76616C3A2038"> : tensor<2x2x1x2x!tf_type.qint8>} : () -> tensor<2x2x1x2x!tf_type.qint8>
  %y = "tf.UniformQuantizedConvolutionHybrid"(%x, %w, %ws, %wz) {window_strides = [1, 1], padding = "VALID", explicit_padding = [], lhs_dilation = [1, 1], rhs_dilation = [1, 1], batch_group_count = 1, feature_group_count = 1, dimension_numbers = "\10\03\1A\02\01\02\20\02\28\03\32\02\00\01\40\03\4A\02\01\02", rhs_quantization_axis = 3, rhs_quantization_min_val = -128, rhs_quantization_max_val = 127} : (tensor<1x?x2x1xf32>, tensor<2x2x1x2x!tf_type.qint8>, tensor<2xf32>, tensor<2xi32>) -> tensor<1x?x1x2xf32>
  return %y : tensor<1x?x1x2xf32>
}
