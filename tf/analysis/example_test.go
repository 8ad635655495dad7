package analysis_test

import (
	"fmt"
	"log"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/analysis"
)

// A read must follow the write to its variable, and no other.
func Example() {
	module, err := ir.Parse("example.mlir", []byte(`
func.func @main(%a: tensor<!tf_type.resource>, %b: tensor<!tf_type.resource>, %x: tensor<f32>) -> tensor<f32> {
  "tf.AssignVariableOp"(%a, %x) : (tensor<!tf_type.resource>, tensor<f32>) -> () loc("write a")
  "tf.AssignVariableOp"(%b, %x) : (tensor<!tf_type.resource>, tensor<f32>) -> () loc("write b")
  %y = "tf.ReadVariableOp"(%a) : (tensor<!tf_type.resource>) -> tensor<f32> loc("read a")
  return %y : tensor<f32>
}`))
	if err != nil {
		log.Fatal(err)
	}
	fn, _ := module.Func("main")
	block := fn.Body.Entry()
	order := analysis.New().Order(block)
	for op := range block.Ops() {
		for _, earlier := range order.Predecessors(op) {
			fmt.Println(op.Loc(), "follows", earlier.Loc())
		}
	}
	// Output: read a follows write a
}
