package fuse

import (
	"errors"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// ErrAssumption ends a run whose plan assumed too much. Nothing that others can notice
// has happened by then, so the run starts again in a plan that assumes nothing.
var ErrAssumption = errors.New("an assumption of the plan does not hold")

// AssumeOp fails with [ErrAssumption] unless its scalar operand is true.
type AssumeOp struct {
	ir.Operation
	Holds *ir.Value
}

var _ = ir.Define[AssumeOp]("executor.assume")

// Run implements [Serial].
func (*AssumeOp) Run(buffers [][]byte) error {
	if buffers[0][0] == 0 {
		return ErrAssumption
	}
	return nil
}

// MostCycles implements [Serial].
func (*AssumeOp) MostCycles() float64 { return 0 }

// Assume makes the run go on only if all of the bools are true.
func Assume(b *builder.Builder, bools *ir.Value) {
	if rank := bools.Type().Rank(); rank > 0 {
		bools = mhlo.Reduce(b, bools, mhlo.Constant(b, tensor.Scalar(true)), mhlo.And, intlist.Span(0, rank)...)
	}
	builder.Create(b, &AssumeOp{Holds: bools})
}

// IsAssumed reports whether op only serves to assume that all elements of its input are true.
func IsAssumed(op *mhlo.ReduceOp) bool {
	for use := range op.Results[0].Uses() {
		if _, assumes := use.User().(*AssumeOp); !assumes {
			return false
		}
	}
	combiner, _ := mhlo.Combiner(op.Body)
	_, all := combiner.(*mhlo.AndOp)
	return all
}
