package ir_test

import (
	"fmt"
	"log"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// Ops that nobody has defined are read, walked and printed like any other.
func Example() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%x: tensor<4xf32>) -> tensor<f32> {
  %sum = "acme.sum"(%x) : (tensor<4xf32>) -> tensor<f32>
  return %sum : tensor<f32>
}`))
	if err != nil {
		log.Fatal(err)
	}
	fn, _ := module.Func("main")
	for op := range fn.Body.Entry().Ops() {
		fmt.Println(ir.Place(op))
	}
	// Output:
	// acme.sum at example.mlir:3:10
	// func.return at example.mlir:4:3
}

func ExampleTensor() {
	rows := ir.Tensor(tensor.F32, ir.Dynamic, 3)
	fmt.Println(rows, rows.Admits(tensor.Zeros(tensor.F32, 8, 3)), rows.Admits(tensor.Zeros(tensor.F32, 3, 8)))
	// Output: tensor<?x3xf32> true false
}
