package shape_test

import (
	"context"
	"fmt"
	"log"

	_ "github.com/tfir/tfir/dialect/shape"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

func Example() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%x: tensor<?x1xf32>, %y: tensor<?xf32>) -> tensor<2xindex> {
  %a = shape.shape_of %x : tensor<?x1xf32> -> tensor<2xindex>
  %b = shape.shape_of %y : tensor<?xf32> -> tensor<1xindex>
  %both = shape.broadcast %a, %b : tensor<2xindex>, tensor<1xindex> -> tensor<2xindex>
  return %both : tensor<2xindex>
}`))
	if err != nil {
		log.Fatal(err)
	}
	fn, _ := module.Func("main")
	program, err := executor.Compile(fn, executor.Options{})
	if err != nil {
		log.Fatal(err)
	}
	out, err := program.Run(context.Background(), tensor.Zeros(tensor.F32, 4, 1), tensor.Zeros(tensor.F32, 3))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(out[0].Ints())
	// Output: [4 3]
}
