// Prices with tax, rounded to cents by printing them, and their total.
module attributes {tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0"]} {
  func.func @main(%prices: tensor<3xf32>) -> (tensor<3x!tf_type.string>, tensor<f32>) {
    %labels, %total = "tf_device.cluster"() ({
      %tax = "tf.Const"() {value = dense<1.19> : tensor<f32>} : () -> tensor<f32>
      %gross = "tf.Mul"(%prices, %tax) : (tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
      %text = "tf.AsString"(%gross) {precision = 2} : (tensor<3xf32>) -> tensor<3x!tf_type.string>
      %rounded = "tf.StringToNumber"(%text) : (tensor<3x!tf_type.string>) -> tensor<3xf32>
      %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
      %sum = "tf.Sum"(%rounded, %axis) : (tensor<3xf32>, tensor<i32>) -> tensor<f32>
      tf_device.return %text, %sum : tensor<3x!tf_type.string>, tensor<f32>
    }) {allow_soft_placement = true} : () -> (tensor<3x!tf_type.string>, tensor<f32>)
    return %labels, %total : tensor<3x!tf_type.string>, tensor<f32>
  }
}
