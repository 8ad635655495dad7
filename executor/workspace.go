package executor

import (
	"cmp"
	"context"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/loans"
	"github.com/tfir/tfir/internal/aside"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// workspace is the context of a run in which ops are evaluated. It has their threads, and
// the memory of their large results, for the run's segments and regions too.
type workspace struct {
	context.Context //nolint:containedctx // it is one
	threads         *kernel.Threads
	loans           loans.Account
	profiles        *profiles  // or nil
	outer           *workspace // if this one is for the turns of a loop
	*abandonment               // if the run can be cancelled
}

type workspaceKey struct{}

// Value implements [context.Context].
func (w *workspace) Value(key any) any {
	switch key.(type) {
	case workspaceKey:
		return w
	case kernel.ThreadsKey:
		return w.threads
	case aside.StragglersKey:
		if w.abandonment != nil {
			return cmp.Or(aside.StragglersOf(w.Context), &w.stragglers)
		}
	}
	return w.Context.Value(key)
}

// Lend implements [ir.Lender]. Strings must last for the run, as lists hold them without a copy.
func (w *workspace) Lend(dtype tensor.DType, dims tensor.Shape) *tensor.Tensor {
	if dtype == tensor.String {
		w = w.outermost()
	}
	return w.loans.Lend(dtype, dims)
}

func (w *workspace) outermost() *workspace {
	for w.outer != nil {
		w = w.outer
	}
	return w
}

// workspaceOf returns nil in a run that has none.
func workspaceOf(ctx context.Context) *workspace {
	if w, ok := ctx.(*workspace); ok {
		return w
	}
	w, _ := ctx.Value(workspaceKey{}).(*workspace)
	return w
}

// newWorkspace returns one for a run on the caller's tensors, of which results may be nil.
func (s *settings) newWorkspace(ctx context.Context, args, results []*tensor.Tensor) *workspace {
	if ctx.Done() == nil {
		return &workspace{Context: ctx, threads: s.hostThreads}
	}
	w := new(struct { // in one allocation, which short runs notice
		workspace
		own  abandonment
		room [4]*tensor.Tensor
	})
	w.Context, w.threads, w.abandonment = ctx, s.hostThreads, &w.own
	w.callers = appendFlattened(appendFlattened(w.room[:0], args), results)
	return &w.workspace
}

// ensureWorkspace returns ctx or, for a run that began without a workspace, one that lends nothing.
func (s *settings) ensureWorkspace(ctx context.Context, args, results []*tensor.Tensor) context.Context {
	if workspaceOf(ctx) != nil {
		return ctx
	}
	w := s.newWorkspace(ctx, args, results)
	w.loans.Retire()
	return w
}

// within calls run in a workspace, if the plan has a use for one. What is borrowed from
// that is overwritten afterwards.
func (s *settings) within(ctx context.Context, p *plan, args, results []*tensor.Tensor, run func(context.Context) error) error {
	if !p.evaluates && (!p.hasLong || ctx.Done() == nil) {
		return run(ctx)
	}
	w := s.newWorkspace(ctx, args, results)
	err := run(w)
	if err != nil { // an op that was abandoned may still be at work
		w.loans.Retire()
	} else {
		w.loans.Close()
	}
	return err
}

// blank has no values, and no lender.
var blank ir.Env

// envOf returns the environment of evaluations in a run.
func envOf(ctx context.Context) ir.Env {
	env := *blank.WithContext(ctx)
	if w := workspaceOf(ctx); w != nil {
		env.SetLender(w)
	}
	return env
}

// mayKeep reports whether op itself may store an operand.
func mayKeep(op ir.Op) bool {
	_, segment := op.(*segmentOp)
	return !segment && len(op.AllRegions()) == 0 && ir.EffectsOf(op)&ir.Writes != 0
}

// retireFor is told the values that outlive a run. They are copied for that, but a copy of
// an opaque one, such as a list, shares what that holds.
func retireFor(ctx context.Context, values []*tensor.Tensor) {
	if slices.ContainsFunc(values, func(t *tensor.Tensor) bool { return t.DType() == tensor.Tuple }) {
		if w := workspaceOf(ctx); w != nil {
			w.outermost().loans.Retire()
		}
	}
}
