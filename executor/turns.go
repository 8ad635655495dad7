package executor

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/bulk"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// turns runs the regions of a loop whose state is not in the arena. The loop has loans of its
// own, and after each turn those that the state does not refer to serve the next.
type turns struct {
	workspace
	*regions
	body *ir.Region
}

// evalLoop is the loop's Eval, with its regions run so.
func (r *regions) evalLoop(env *ir.Env, op *mhlo.WhileOp, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	outer := workspaceOf(env.Context())
	if outer == nil {
		return env.EvalFitted(op, in)
	}
	t := &turns{regions: r, body: op.Body}
	t.Context, t.threads, t.outer, t.abandonment = env.Context(), outer.threads, outer, outer.abandonment
	inner := env.Nested(t).WithContext(&t.workspace)
	inner.SetLender(&t.workspace)
	out, err := inner.EvalFitted(op, in)
	if err != nil { // an op that was abandoned may still be at work
		t.loans.Retire()
		return nil, err
	}
	out = slices.Clone(out)
	t.loans.Reclaim(func(loan []byte) bool {
		for i, x := range out {
			if err == nil && refersTo(x, loan) {
				out[i], err = bulk.Clone(env.Context(), x)
			}
		}
		return true
	})
	t.loans.Close()
	return out, err
}

// RunRegion implements [ir.RegionRunner].
func (t *turns) RunRegion(env *ir.Env, region *ir.Region, args []*tensor.Tensor) ([]*tensor.Tensor, error) {
	out, err := t.regions.RunRegion(env, region, args)
	if err == nil && region == t.body {
		t.loans.Reclaim(func(loan []byte) bool {
			return !slices.ContainsFunc(out, func(x *tensor.Tensor) bool { return refersTo(x, loan) })
		})
	}
	return out, err
}
