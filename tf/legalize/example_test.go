package legalize_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/legalize"
)

func ExamplePass() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Square"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}`))
	if err != nil {
		log.Fatal(err)
	}
	if err := legalize.Pass().Run(context.Background(), module); err != nil {
		log.Fatal(err)
	}
	fmt.Print(ir.Text(module))
	// Output:
	// module {
	//   func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
	//     %0 = mhlo.multiply %arg0, %arg0 : tensor<4xf32>
	//     return %0 : tensor<4xf32>
	//   }
	// }
}
