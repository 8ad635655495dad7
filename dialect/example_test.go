package dialect_test

import (
	"context"
	"fmt"
	"log"

	_ "github.com/tfir/tfir/dialect"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

func Example() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%x: tensor<?xf32>) -> tensor<1xindex> {
  %first = arith.constant 0 : index
  %size = tensor.dim %x, %first : tensor<?xf32>
  %shape = tensor.from_elements %size : tensor<1xindex>
  return %shape : tensor<1xindex>
}`))
	if err != nil {
		log.Fatal(err)
	}
	fn, _ := module.Func("main")
	program, err := executor.Compile(fn, executor.Options{})
	if err != nil {
		log.Fatal(err)
	}
	out, err := program.Run(context.Background(), tensor.Zeros(tensor.F32, 5))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(out[0].Ints())
	// Output: [5]
}
