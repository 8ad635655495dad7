package canonical_test

import (
	"fmt"
	"log"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf/passes/canonical"
)

func ExamplePatterns() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %minus = "tf.Neg"(%y) : (tensor<4xf32>) -> tensor<4xf32>
  %sum = "tf.AddV2"(%x, %minus) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %sum : tensor<4xf32>
}`))
	if err != nil {
		log.Fatal(err)
	}
	if err := rewrite.Apply(module, canonical.Patterns()...); err != nil {
		log.Fatal(err)
	}
	fmt.Print(ir.Text(module))
	// Output:
	// module {
	//   func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
	//     %0 = "tf.Sub"(%arg0, %arg1) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
	//     return %0 : tensor<4xf32>
	//   }
	// }
}
