package shapes_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/passes/shapes"
)

func ExampleInference() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%x: tensor<?x3xf32>, %w: tensor<3x5xf32>) -> tensor<*xf32> {
  %y = "tf.MatMul"(%x, %w) : (tensor<?x3xf32>, tensor<3x5xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}`))
	if err != nil {
		log.Fatal(err)
	}
	if err := (shapes.Inference{Always: true}).Run(context.Background(), module); err != nil {
		log.Fatal(err)
	}
	fmt.Print(ir.Text(module))
	// Output:
	// module {
	//   func.func @main(%arg0: tensor<?x3xf32>, %arg1: tensor<3x5xf32>) -> tensor<?x5xf32> {
	//     %0 = "tf.MatMul"(%arg0, %arg1) : (tensor<?x3xf32>, tensor<3x5xf32>) -> tensor<?x5xf32>
	//     return %0 : tensor<?x5xf32>
	//   }
	// }
}
