package sdy_test

import (
	"fmt"
	"log"

	"github.com/tfir/tfir/dialect/sdy"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
)

func ExampleDropHints() {
	module, err := ir.Parse("example.mlir", []byte(`
sdy.mesh @mesh = <["rows"=2]>
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %spread = sdy.sharding_constraint %x <@mesh, [{"rows"}]> : tensor<4xf32>
  return %spread : tensor<4xf32>
}`))
	if err != nil {
		log.Fatal(err)
	}
	fn, _ := module.Func("main")
	if err := rewrite.Apply(fn, sdy.DropHints()); err != nil {
		log.Fatal(err)
	}
	fmt.Print(ir.Text(fn))
	// Output:
	// func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
	//   return %arg0 : tensor<4xf32>
	// }
}
