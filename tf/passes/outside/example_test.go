package outside_test

import (
	"fmt"
	"log"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/passes/outside"
)

// XLA has no strings.
func ExampleCompilable() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%x: tensor<4xf32>) -> tensor<4x!tf_type.string> {
  %y = "tf.Square"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %text = "tf.AsString"(%y) : (tensor<4xf32>) -> tensor<4x!tf_type.string>
  return %text : tensor<4x!tf_type.string>
}`))
	if err != nil {
		log.Fatal(err)
	}
	for op := range ir.Walk(module) {
		if op.Info().Dialect() == "tf" {
			fmt.Println(op.OpName(), outside.Compilable(op))
		}
	}
	// Output:
	// tf.Square true
	// tf.AsString false
}
