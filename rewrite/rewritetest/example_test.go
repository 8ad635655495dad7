package rewritetest_test

import (
	"fmt"
	"log"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/rewrite/rewritetest"
)

// A test says what a rewrite leaves by counting ops, where a golden file would say too much.
func ExampleOpCounts() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %t = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %y = stablehlo.transpose %t, dims = [1, 0] : (tensor<3x2xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}`))
	if err != nil {
		log.Fatal(err)
	}
	before := rewritetest.OpCounts(module)
	if err := rewrite.Apply(module, mhlo.MergeTransposes()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(before["mhlo.transpose"], rewritetest.OpCounts(module)["mhlo.transpose"])
	// Output: 2 0
}
