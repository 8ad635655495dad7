package load_test

import (
	"fmt"
	"log"

	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/load"
)

func ExamplePath() {
	model, err := load.Path("../../testdata/axpy.pbtxt", load.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for op := range model.Signatures[0].Func.Body.Entry().Ops() {
		if mul, ok := op.(*tf.MulOp); ok {
			fmt.Println(tf.NodeName(mul), "multiplies", mul.X.Type(), "by", mul.Y.Type())
		}
	}
	// Output: layer/scaled multiplies tensor<f32> by tensor<?x2xf32>
}
