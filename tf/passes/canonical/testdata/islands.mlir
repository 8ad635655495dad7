// PIPELINE: builtin.module(canonicalize)
// Constants stay in their islands, and nodes that order nothing go.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %r = tf_executor.graph {
    %idle = tf_executor.island {
      tf_executor.yield
    }
    %trigger = "tf_executor.ControlTrigger"() : () -> !tf_executor.control
    %a, %first = tf_executor.island(%idle, %trigger) {
      %two = "tf.Const"() {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
      %four = "tf.Square"(%two) : (tensor<f32>) -> tensor<f32>
      %sum = "tf.AddV2"(%x, %four) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      tf_executor.yield %sum : tensor<f32>
    }
    %relay = tf_executor.island(%first) {
      tf_executor.yield
    }
    %b, %unused = tf_executor.island {
      tf_executor.yield %a : tensor<f32>
    }
    %c, %last = tf_executor.island(%relay) wraps "tf.Sin"(%b) : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch %c : tensor<f32>
  }
  return %r : tensor<f32>
}
