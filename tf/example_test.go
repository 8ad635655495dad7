package tf_test

import (
	"fmt"
	"log"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// TensorFlow's ops are built as any others are, and broadcast as they do in TensorFlow.
func Example() {
	b := builder.NewFunc("main")
	x, bias := b.Arg(ir.Tensor(tensor.F32, ir.Dynamic, 3)), b.Arg(ir.Tensor(tensor.F32, 3))
	sum := builder.Create(b, &tf.AddV2Op{Binary: tf.Binary{X: x, Y: bias}})
	fn, err := b.Finish(sum.Z)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(ir.Text(fn))
	// Output:
	// func.func @main(%arg0: tensor<?x3xf32>, %arg1: tensor<3xf32>) -> tensor<?x3xf32> {
	//   %0 = "tf.AddV2"(%arg0, %arg1) : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
	//   return %0 : tensor<?x3xf32>
	// }
}
