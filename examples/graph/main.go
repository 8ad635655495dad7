// Graph builds a function that fits a line to points by gradient descent, compiles it
// once, and runs it on data sets of different sizes.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

const (
	steps        = 2000
	learningRate = 0.05
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

// fitLine returns a function from the x and y of some points to a slope and an intercept.
// The builder keeps the first error for Finish, so nothing before that needs a check.
func fitLine() (*ir.FuncOp, error) {
	b := builder.NewFunc("fit_line")
	x, y := b.Arg(ir.Tensor(tensor.F32, ir.Dynamic)), b.Arg(ir.Tensor(tensor.F32, ir.Dynamic))
	scalar := func(value float32) *ir.Value { return mhlo.Constant(b, tensor.Scalar(value)) }
	descend := func(weight, gradients *ir.Value) *ir.Value {
		return mhlo.Subtract(b, weight, mhlo.Multiply(b, scalar(learningRate), mhlo.ReduceMean(b, gradients, 0)))
	}

	fitted := mhlo.While(b, []*ir.Value{scalar(0), scalar(0), scalar(0)},
		func(state []*ir.Value) *ir.Value { return mhlo.Compare(b, state[0], scalar(steps), mhlo.LT) },
		func(state []*ir.Value) []*ir.Value {
			step, slope, intercept := state[0], state[1], state[2]
			line := mhlo.Add(b, mhlo.Multiply(b, mhlo.BroadcastLike(b, slope, x), x), mhlo.BroadcastLike(b, intercept, x))
			residual := mhlo.Subtract(b, line, y)
			return []*ir.Value{mhlo.Add(b, step, scalar(1)), descend(slope, mhlo.Multiply(b, residual, x)), descend(intercept, residual)}
		})
	return b.Finish(fitted[1:]...)
}

func run(ctx context.Context) error {
	fn, err := fitLine()
	if err != nil {
		return err
	}
	program, err := executor.Compile(fn, executor.Options{})
	if err != nil {
		return err
	}
	for _, points := range []struct{ x, y []float32 }{
		{x: []float32{0, 1, 2}, y: []float32{1, 3, 5}},
		{x: []float32{1, 2, 3, 4}, y: []float32{6, 5, 7, 10}},
	} {
		out, err := program.Run(ctx, tensor.Vector(points.x...), tensor.Vector(points.y...))
		if err != nil {
			return err
		}
		fmt.Printf("%d points: y = %.2f x + %.2f\n", len(points.x), out[0].FloatAt(0), out[1].FloatAt(0))
	}
	return nil
}
