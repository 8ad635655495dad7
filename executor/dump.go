package executor

import (
	"context"
	"fmt"
	"strings"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/executor/internal/schedule"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// Dump returns, for people to read, what the function is compiled to for the shapes of
// args: the ops as they are before fusion, and then each kernel as a nest and as loop IR.
// A loop's regions follow in the same way. Nothing is run.
func (p *Program) Dump(ctx context.Context, args ...*tensor.Tensor) (string, error) {
	if err := p.checkArgs(args); err != nil {
		return "", err
	}
	twin := p.twin()
	twin.listing, twin.keys = &listing{}, keysOf(p.fn, false)
	if _, err := twin.specializeAside(ctx, args); err != nil {
		return "", fault.Mark(fault.ErrRun, err)
	}
	return twin.listing.String(), nil
}

// listing is the text of a dump. A nil one ignores what it is told.
type listing struct{ strings.Builder }

// weightsOp stands in a listing for a constant that is too large to read.
type weightsOp struct {
	ir.Operation
	Result *ir.Value `ir:"result"`
}

var _ = ir.Define[weightsOp]("executor.weights", ir.ExplicitTypes)

func (l *listing) function(fn *ir.FuncOp) {
	const mostElements = 16
	if l == nil {
		return
	}
	fn, b := ir.Clone(fn, nil), builder.New(nil)
	var large []ir.Op
	for op := range ir.Walk(fn) {
		if op.NumResults() != 1 {
			continue
		}
		if value, ok := ir.DenseValue(op.ResultAt(0)); ok && value.Type().Len() > mostElements {
			if _, splat := value.Splat(); !splat {
				large = append(large, op)
			}
		}
	}
	for _, op := range large {
		b.SetBefore(op)
		op.ResultAt(0).ReplaceAllUsesWith(builder.Create(b, &weightsOp{}, op.ResultAt(0).Type()).Result)
		ir.Erase(op)
	}
	fmt.Fprintf(l, "%s\n", ir.Text(fn))
}

// kernel notes a step. lowered is nil if the step has the code of an earlier one.
func (l *listing) kernel(k *fuse.Kernel, number int, lowered *schedule.Kernel) {
	if l == nil {
		return
	}
	fmt.Fprintf(l, "// kernel %d for %s", number, k.Main.OpName())
	if at := k.Main.Loc(); at != nil {
		fmt.Fprintf(l, " at %q", at.String())
	}
	if lowered == nil {
		l.WriteString(", as above\n\n")
		return
	}
	fmt.Fprintf(l, ", about %.0f cycles\n%v\n%v\n", lowered.Cycles, k, lowered.Func)
	if lowered.Pack != nil {
		fmt.Fprintf(l, "// which packs b%d by\n%v\n", lowered.Pack.Input, lowered.Pack.Func)
	}
}
