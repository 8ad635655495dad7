package optimize

import (
	"context"
	"errors"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// ErrAssumption ends a run whose plan assumed too much. Nothing that others can notice
// has happened by then, so the run starts again in a plan that assumes nothing.
var ErrAssumption = errors.New("an assumption of the plan does not hold")

// Check is an op without results whose only effect is to fail on bad operands.
type Check interface {
	ir.Evaluator
	// Passes builds bools that are all true only if Eval would succeed.
	Passes(b *builder.Builder) *ir.Value
}

// assumeOp fails with [ErrAssumption] unless its scalar operand is true.
type assumeOp struct {
	ir.Operation
	Holds *ir.Value
}

var _ = ir.Define[assumeOp]("executor.assume")

// Run implements [fuse.Serial].
func (*assumeOp) Run(buffers [][]byte) error {
	if buffers[0][0] == 0 {
		return ErrAssumption
	}
	return nil
}

// assume makes the run go on only if all of the bools are true.
func assume(b *builder.Builder, bools *ir.Value) {
	if rank := bools.Type().Rank(); rank > 0 {
		bools = mhlo.Reduce(b, bools, mhlo.Constant(b, tensor.Scalar(true)), mhlo.And, intlist.Span(0, rank)...)
	}
	builder.Create(b, &assumeOp{Holds: bools})
}

// Speculate returns the pass that rewrites fn for the usual case, as far as its first
// lasting effect. It assumes that checks pass, which kernels can tell faster than the ops
// that explain a failure, that convolutions meet only finite numbers, and that screening
// rules out most items of a search. inPlan says which ops have their regions compiled with fn.
func Speculate(fn *ir.FuncOp, inPlan func(ir.Op) bool) rewrite.Pass {
	return rewrite.NewPass("speculate", func(context.Context, ir.Op) error {
		b := builder.New(nil)
		speculate(b, fn.Body.Entry(), inPlan)
		return b.Err()
	})
}

func speculate(b *builder.Builder, block *ir.Block, inPlan func(ir.Op) bool) {
	for op := range block.Ops() {
		if !isRepeatable(op) {
			return
		}
		b.SetBefore(op)
		b.SetLoc(op.Loc())
		switch op := op.(type) {
		case Check:
			if fuse.HasNativeOperands(op) {
				assume(b, op.Passes(b))
				ir.Erase(op)
			}
		case *mhlo.ConvolutionOp:
			if result := winograd(b, op); result != nil {
				op.Result.ReplaceAllUsesWith(result)
				ir.Erase(op)
			}
		case *mhlo.TopKOp:
			if results := screen(b, op); results != nil {
				op.Values.ReplaceAllUsesWith(results[0])
				op.Indices.ReplaceAllUsesWith(results[1])
				ir.Erase(op)
			}
		default:
			for i := 0; i < len(op.AllRegions()) && inPlan(op); i++ {
				speculate(b, op.AllRegions()[i].Entry(), inPlan)
			}
		}
	}
}

// isRepeatable reports whether running op twice is as good as running it once.
func isRepeatable(op ir.Op) bool {
	for inner := range ir.Walk(op) {
		_, checks := inner.(Check)
		if !checks && !inner.Info().Has(ir.Terminator) && !inner.Info().Has(ir.PureIfRegionsAre) && ir.EffectsOf(inner)&^ir.Reads != 0 {
			return false
		}
	}
	return true
}
