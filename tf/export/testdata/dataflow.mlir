// Doubles its argument until it reaches 10.
!n = tensor<i32>
func.func @main(%x: !n) -> !n {
  %y = tf_executor.graph {
    %next, %token, %c0 = tf_executor.NextIteration.Source : !n
    %entered, %c1 = tf_executor.Enter %x frame "loop" : !n
    %i, %which, %c2 = tf_executor.Merge %entered, %next : !n
    %ten, %c3 = tf_executor.island(%c2) wraps "tf.Const"() {value = dense<10> : !n} : () -> !n
    %less, %c4 = tf_executor.island wraps "tf.Less"(%i, %ten) : (!n, !n) -> tensor<i1>
    %more, %c5 = tf_executor.LoopCond %less : tensor<i1>
    %done, %going, %c6 = tf_executor.Switch %i, %more : !n
    %twice, %c7 = tf_executor.island wraps "tf.AddV2"(%going, %going) : (!n, !n) -> !n
    tf_executor.NextIteration.Sink [%token] %twice : !n
    %out, %c8 = tf_executor.Exit %done : !n
    tf_executor.fetch %out : !n
  }
  return %y : !n
}
