package tensor_test

import (
	"context"
	"fmt"
	"log"

	_ "github.com/tfir/tfir/dialect/tensor"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

func Example() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%x: tensor<f32>) -> tensor<2xf32> {
  %element = tensor.extract %x[] : tensor<f32>
  %pair = tensor.from_elements %element, %element : tensor<2xf32>
  return %pair : tensor<2xf32>
}`))
	if err != nil {
		log.Fatal(err)
	}
	fn, _ := module.Func("main")
	program, err := executor.Compile(fn, executor.Options{})
	if err != nil {
		log.Fatal(err)
	}
	out, err := program.Run(context.Background(), tensor.Scalar[float32](7))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(out[0])
	// Output: f32[2] [7 7]
}
