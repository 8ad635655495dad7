package device_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/passes/device"
)

func ExampleClusterFormation() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Square"(%x) {device = "/device:TPU:0"} : (tensor<4xf32>) -> tensor<4xf32>
  %z = "tf.Tanh"(%y) {device = "/device:TPU:0"} : (tensor<4xf32>) -> tensor<4xf32>
  return %z : tensor<4xf32>
}`))
	if err != nil {
		log.Fatal(err)
	}
	if err := device.ClusterFormation().Run(context.Background(), module); err != nil {
		log.Fatal(err)
	}
	fmt.Print(ir.Text(module))
	// Output:
	// module {
	//   func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
	//     %0 = "tf_device.launch"() <{device = "/device:TPU:0"}> ({
	//       %1 = "tf.Square"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
	//       %2 = "tf.Tanh"(%1) : (tensor<4xf32>) -> tensor<4xf32>
	//       tf_device.return %2 : tensor<4xf32>
	//     }) : () -> tensor<4xf32>
	//     return %0 : tensor<4xf32>
	//   }
	// }
}
