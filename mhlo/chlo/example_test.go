package chlo_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo/chlo"
	"github.com/tfir/tfir/tensor"
)

// A row is added to each row of a matrix, as NumPy would.
func Example() {
	b := builder.NewFunc("add_row")
	matrix, row := b.Arg(ir.Tensor(tensor.F32, 2, 2)), b.Arg(ir.Tensor(tensor.F32, 2))
	fn, err := b.Finish(chlo.BroadcastAdd(b, matrix, row))
	if err != nil {
		log.Fatal(err)
	}
	program, err := executor.Compile(fn, executor.Options{Lower: chlo.LegalizeToHLO()})
	if err != nil {
		log.Fatal(err)
	}
	out, err := program.Run(context.Background(), tensor.Of([]float32{1, 2, 3, 4}, 2, 2), tensor.Vector[float32](10, 20))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(out[0])
	// Output: f32[2 2] [11 22 13 24]
}
