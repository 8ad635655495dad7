package executor

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/aside"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// Passes and Eval methods look at a context seldom or never. So that a run ends with its
// context all the same, those that may be slow work on a goroutine that it can abandon.

// specializeAside is [Program.specialize] that returns as soon as ctx ends.
func (p *Program) specializeAside(ctx context.Context, args []*tensor.Tensor) (*plan, error) {
	args = slices.Clone(args)
	for i, key := range p.keys {
		if key == byValue {
			args[i] = args[i].Clone()
		}
	}
	return aside.Do(ctx, "the compiler", func() (*plan, error) { return p.specialize(ctx, args) })
}

// pace knows for which sizes an op is too quick to be worth a goroutine and a copy of
// its operands.
type pace struct {
	quickUpTo atomic.Int64  // elements of the operands, the results and the workspace
	workspace ir.Workspacer // or nil
}

const (
	surelyQuick = 1 << 12 // elements, whatever is done with them
	quickEnough = 4 * time.Millisecond
	// copiesPerEval is how many times as long as the copy an op must take to pay for it.
	copiesPerEval = 4
)

// paceOf returns nil for an op that must not be abandoned, as others would notice its
// end, or need not be, as its time goes into regions that heed the context.
func paceOf(op ir.Op) *pace {
	_, onlyDraws := op.(*mhlo.RNGOp)
	if ir.EffectsOf(op)&ir.Writes != 0 && !onlyDraws || ir.Delegates(op) || len(ir.Captures(op)) > 0 {
		return nil
	}
	p := &pace{}
	p.workspace, _ = op.(ir.Workspacer)
	p.quickUpTo.Store(surelyQuick)
	return p
}

// eval is [ir.Env.Eval] that, for a slow op, returns as soon as the context ends. The
// results of open shapes take inferred bytes.
func (e *evaluation) eval(env *ir.Env, in []*tensor.Tensor, inferred int64, p *plan) ([]*tensor.Tensor, error) {
	if e.pace == nil {
		return e.call(env, in)
	}
	const bytesPerElement = 8
	elements := e.elements + inferred/bytesPerElement
	for _, t := range in {
		elements += int64(t.Len())
	}
	if e.pace.workspace != nil { // which tells of long text, for one
		elements += e.pace.workspace.Workspace(in) / bytesPerElement
	}
	if elements <= e.pace.quickUpTo.Load() || env.Context().Done() == nil {
		return e.call(env, in)
	}
	return e.evalAside(new(*env), slices.Clone(in), elements, p)
}

// evalAside takes an environment and a list that are its own, as it may outlast the run.
func (e *evaluation) evalAside(env *ir.Env, in []*tensor.Tensor, elements int64, p *plan) ([]*tensor.Tensor, error) {
	ctx := env.Context()
	start, copied := time.Now(), int64(0)
	for i, o := range e.in {
		if p.slots[o.slot].home != inConstant {
			in[i], copied = kernel.CloneUntil(ctx, in[i]), copied+in[i].Size()
		}
	}
	quick := max(quickEnough, copiesPerEval*time.Since(start))
	return aside.Do(ctx, "the op", func() ([]*tensor.Tensor, error) {
		if err := p.budget.Take("its operands", copied); err != nil { // abandoned ops must not pile up
			return nil, ir.Blame(e.op, err)
		}
		defer p.budget.Give(copied)
		defer runtime.KeepAlive(p) // for its constants
		start := time.Now()
		out, err := e.call(env, in)
		if err == nil && time.Since(start) < quick {
			e.pace.quickUpTo.Store(elements)
		}
		return out, err
	})
}
