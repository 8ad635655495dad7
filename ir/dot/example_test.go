package dot_test

import (
	"log"
	"os"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/ir/dot"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// Pipe the output to "dot -Tsvg" to see it.
func ExampleWrite() {
	b := builder.NewFunc("main")
	x := b.Arg(ir.Tensor(tensor.F32, 8))
	fn, err := b.Finish(mhlo.Multiply(b, x, mhlo.Tanh(b, x)))
	if err != nil {
		log.Fatal(err)
	}
	if err := dot.Write(os.Stdout, fn, dot.Options{Inputs: []string{"x"}, Outputs: []string{"y"}}); err != nil {
		log.Fatal(err)
	}
}
