// Outside compiles a cluster that holds string ops, which XLA lacks. It moves them to
// the host, lowers the rest to MHLO, and runs the two halves side by side.
package main

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/legalize"
	"github.com/tfir/tfir/tf/passes/outside"
	"github.com/tfir/tfir/tf/tfdevice"
)

//go:embed cluster.mlir
var text []byte

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	module, err := ir.Parse("cluster.mlir", text)
	if err != nil {
		return err
	}
	bridge := rewrite.Pipeline{outside.MarkOps(), outside.Extract(), legalize.Communication(), legalize.Pass()}
	if err := bridge.Run(ctx, module); err != nil {
		return err
	}
	fn, _ := module.Func("main")
	program, err := executor.Compile(fn, executor.Options{Lower: legalize.ForExecution()})
	if err != nil {
		return err
	}
	results, err := program.Run(ctx, tensor.Vector[float32](1.99, 10, 0.4))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%sprices: %q\ntotal:  %.2f\n", halves(module), tensor.Data[string](results[0]), results[1].FloatAt(0))
	return err
}

// halves lists the ops that each half has come to hold.
func halves(module *ir.ModuleOp) (lines string) {
	for op := range ir.Walk(module) {
		switch op := op.(type) {
		case *tfdevice.LaunchOp:
			lines += "host:   " + opNames(op.Body) + "\n"
		case *tfdevice.ClusterOp:
			lines += "device: " + opNames(op.Body) + "\n"
		}
	}
	return lines
}

func opNames(body *ir.Region) string {
	var names []string
	for op := range body.Entry().Ops() {
		if _, constant := op.(ir.Constant); !constant && !op.Info().Has(ir.Terminator) {
			names = append(names, op.OpName())
		}
	}
	return strings.Join(names, " ")
}
