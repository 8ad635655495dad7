!n = tensor<i64>
!text = tensor<!tf_type.string>
!table = tensor<!tf_type.resource>
!variable = tensor<!tf_type.resource<tensor<i64>>>

func.func @main(%word: !text) -> (!n, !n) {
  %words = "tf.HashTableV2"() {key_dtype = !tf_type.string, value_dtype = i64} : () -> !table loc("words")
  %total = "tf.VarHandleOp"() : () -> !variable loc("total")
  %zero = "tf.Const"() {value = dense<0> : !n} : () -> !n
  %limit = "tf.LookupTableFindV2"(%words, %word, %zero) : (!table, !text, !n) -> !n
  %count = "tf.WhileRegion"(%zero) ({
  ^bb0(%i: !n):
    %more = "tf.Less"(%i, %limit) : (!n, !n) -> tensor<i1>
    "tf.Yield"(%more) : (tensor<i1>) -> ()
  }, {
  ^bb0(%i: !n):
    %next = func.call @Add(%total, %i) : (!variable, !n) -> !n
    %again = "tf.Identity"(%next) : (!n) -> !n
    "tf.Yield"(%again) : (!n) -> ()
  }) {is_stateless = false} : (!n) -> !n
  %sum = "tf.ReadVariableOp"(%total) : (!variable) -> !n
  return %sum, %count : !n, !n
}

func.func private @Add(%total: !variable, %i: !n) -> !n {
  "tf.AssignAddVariableOp"(%total, %i) : (!variable, !n) -> ()
  %one = "tf.Const"() {value = dense<1> : !n} : () -> !n
  %next = "tf.AddV2"(%i, %one) : (!n, !n) -> !n
  return %next : !n
}

func.func @init() {
  %words = "tf.HashTableV2"() {key_dtype = !tf_type.string, value_dtype = i64} : () -> !table loc("words")
  %path = "tf.Const"() {value = dense<"assets/words"> : !text} : () -> !text
  "tf.InitializeTableFromTextFileV2"(%words, %path) {key_index = -2, value_index = -1} : (!table, !text) -> ()
  %total = "tf.VarHandleOp"() : () -> !variable loc("total")
  %ten = "tf.Const"() {value = dense<10> : !n} : () -> !n
  "tf.AssignVariableOp"(%total, %ten) : (!variable, !n) -> ()
  return
}
