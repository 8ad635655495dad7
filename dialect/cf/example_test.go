package cf_test

import (
	"context"
	"fmt"
	"log"

	_ "github.com/tfir/tfir/dialect/cf"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

func Example() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%first: i1, %x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  cf.cond_br %first, ^end(%x : tensor<f32>), ^end(%y : tensor<f32>)
^end(%chosen: tensor<f32>):
  return %chosen : tensor<f32>
}`))
	if err != nil {
		log.Fatal(err)
	}
	fn, _ := module.Func("main")
	program, err := executor.Compile(fn, executor.Options{})
	if err != nil {
		log.Fatal(err)
	}
	out, err := program.Run(context.Background(), tensor.Scalar(false), tensor.Scalar[float32](1), tensor.Scalar[float32](2))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(out[0].FloatAt(0))
	// Output: 2
}
