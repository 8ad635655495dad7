package tfdevice_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	_ "github.com/tfir/tfir/tf/tfdevice"
)

// All devices are this process, so a launch runs where it stands.
func Example() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = "tf_device.launch"() ({
    %twice = mhlo.add %x, %x : tensor<2xf32>
    tf_device.return %twice : tensor<2xf32>
  }) {device = "/device:TPU:0"} : () -> tensor<2xf32>
  return %y : tensor<2xf32>
}`))
	if err != nil {
		log.Fatal(err)
	}
	fn, _ := module.Func("main")
	program, err := executor.Compile(fn, executor.Options{})
	if err != nil {
		log.Fatal(err)
	}
	out, err := program.Run(context.Background(), tensor.Vector[float32](1, 2))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(out[0])
	// Output: f32[2] [2 4]
}
