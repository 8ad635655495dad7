package quantize_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo/quantize"
)

func ExampleToInt() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%q: tensor<4x!quant.uniform<i8:f32, 0.5:3>>) -> tensor<4xf32> {
  %x = mhlo.uniform_dequantize %q : (tensor<4x!quant.uniform<i8:f32, 0.5:3>>) -> tensor<4xf32>
  return %x : tensor<4xf32>
}`))
	if err != nil {
		log.Fatal(err)
	}
	if err := quantize.ToInt().Run(context.Background(), module); err != nil {
		log.Fatal(err)
	}
	fmt.Print(ir.Text(module))
	// Output:
	// module {
	//   func.func @main(%arg0: tensor<4xi8>) -> tensor<4xf32> {
	//     %0 = mhlo.convert %arg0 : (tensor<4xi8>) -> tensor<4xf32>
	//     %1 = mhlo.constant dense<-3.000000e+00> : tensor<f32>
	//     %2 = chlo.broadcast_add %0, %1 : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
	//     %3 = mhlo.constant dense<5.000000e-01> : tensor<f32>
	//     %4 = chlo.broadcast_multiply %2, %3 : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
	//     return %4 : tensor<4xf32>
	//   }
	// }
}
