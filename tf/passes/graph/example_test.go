package graph_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/passes/graph"
)

func ExampleFunctionalToExecutor() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Square"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}`))
	if err != nil {
		log.Fatal(err)
	}
	if err := graph.FunctionalToExecutor().Run(context.Background(), module); err != nil {
		log.Fatal(err)
	}
	fmt.Print(ir.Text(module))
	// Output:
	// module {
	//   func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
	//     %0 = tf_executor.graph {
	//       %1:2 = tf_executor.island wraps "tf.Square"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
	//       tf_executor.fetch %1#0 : tensor<4xf32>
	//     }
	//     return %0 : tensor<4xf32>
	//   }
	// }
}
