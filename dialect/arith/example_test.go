package arith_test

import (
	"context"
	"fmt"
	"log"

	_ "github.com/tfir/tfir/dialect/arith"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

func Example() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%x: i32) -> i32 {
  %three = arith.constant 3 : i32
  %product = arith.muli %x, %three : i32
  return %product : i32
}`))
	if err != nil {
		log.Fatal(err)
	}
	fn, _ := module.Func("main")
	program, err := executor.Compile(fn, executor.Options{})
	if err != nil {
		log.Fatal(err)
	}
	out, err := program.Run(context.Background(), tensor.Scalar[int32](14))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(out[0].IntAt(0))
	// Output: 42
}
