package vhlo_test

import (
	"fmt"
	"log"
	"os"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/mhlo/vhlo"
)

func ExampleRead() {
	data, err := os.ReadFile("testdata/program-0.9.0.mlirbc")
	if err != nil {
		log.Fatal(err)
	}
	module, err := vhlo.Read(data)
	if err != nil {
		log.Fatal(err)
	}
	for op := range ir.Walk(module) {
		if product, ok := op.(*mhlo.DotGeneralOp); ok {
			fmt.Println(product.LHS.Type(), "×", product.RHS.Type())
		}
	}
	// Output: tensor<2x3xf32> × tensor<3x2xf32>
}
