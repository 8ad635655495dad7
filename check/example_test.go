package check_test

import (
	"context"
	"fmt"

	"github.com/tfir/tfir/check"
	"github.com/tfir/tfir/executor"
)

func ExampleText() {
	err := check.Text(context.Background(), "sqrt.mlir", []byte(`
func.func @main() {
  %x = stablehlo.constant dense<[1.0, 4.0]> : tensor<2xf32>
  %y = stablehlo.sqrt %x : tensor<2xf32>
  check.expect_eq_const %y, dense<[1.0, 3.0]> : tensor<2xf32>
  return
}`), executor.Options{})
	fmt.Println(err)
	// Output: sqrt.mlir:5:3: check.expect_eq_const: 1 of 2 elements differ: element 1 is 2, want 3 (4194304 ulp)
}
