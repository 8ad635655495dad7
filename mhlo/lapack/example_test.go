package lapack_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	_ "github.com/tfir/tfir/mhlo/lapack"
	"github.com/tfir/tfir/tensor"
)

// The lower Cholesky factor of a matrix, as jax.numpy.linalg.cholesky asks for it.
func Example() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %l, %info = stablehlo.custom_call @lapack_spotrf_ffi(%a) {mhlo.backend_config = {uplo = 76 : ui8}}
    : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<i32>)
  return %l : tensor<2x2xf32>
}`))
	if err != nil {
		log.Fatal(err)
	}
	fn, _ := module.Func("main")
	program, err := executor.Compile(fn, executor.Options{})
	if err != nil {
		log.Fatal(err)
	}
	out, err := program.Run(context.Background(), tensor.Of([]float32{4, 0, 2, 10}, 2, 2))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(out[0])
	// Output: f32[2 2] [2 0 1 3]
}
