package tfexecutor_test

import (
	"fmt"
	"log"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/tfexecutor"
)

func Example() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %result = tf_executor.graph {
    %done = tf_executor.island wraps "tf.NoOp"() : () -> ()
    %y, %control = tf_executor.island(%done) wraps "tf.Square"(%x) : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch %y : tensor<f32>
  }
  return %result : tensor<f32>
}`))
	if err != nil {
		log.Fatal(err)
	}
	for op := range ir.Walk(module) {
		if island, ok := op.(*tfexecutor.IslandOp); ok {
			fmt.Println(island.Body.Entry().First().OpName(), "waits for", len(island.Controls))
		}
	}
	// Output:
	// tf.NoOp waits for 0
	// tf.Square waits for 1
}
