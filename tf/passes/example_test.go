package passes_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/passes"
)

func ExampleFreezeVariables() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main() -> tensor<f32> {
  %handle = "tf.VarHandleOp"() {container = "", shared_name = "gain"} : () -> tensor<!tf_type.resource<tensor<f32>>>
  %gain = "tf.ReadVariableOp"(%handle) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
  return %gain : tensor<f32>
}`))
	if err != nil {
		log.Fatal(err)
	}
	freeze := passes.FreezeVariables(func(variables []*passes.Variable) error {
		variables[0].Value = ir.Dense(tensor.Scalar[float32](2))
		return nil
	})
	if err := freeze.Run(context.Background(), module); err != nil {
		log.Fatal(err)
	}
	fmt.Print(ir.Text(module))
	// Output:
	// module {
	//   func.func @main() -> tensor<f32> {
	//     %0 = "tf.Const"() <{value = dense<2.000000e+00> : tensor<f32>}> : () -> tensor<f32>
	//     return %0 : tensor<f32>
	//   }
	// }
}
