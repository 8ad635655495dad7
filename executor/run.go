package executor

import (
	"context"
	"errors"
	"time"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/internal/preempt"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// newResults returns tensors for the results that kernels write, and nil for the others.
// The caller gives their size back to the budget.
func (p *plan) newResults(from *ir.Env) (results []*tensor.Tensor, size int64, err error) {
	for i, result := range p.results {
		if p.writes(i) {
			size += int64(sizeOf(result.typ))
		}
	}
	if err := p.budget.Take("the results", size); err != nil {
		return nil, 0, err
	}
	results = make([]*tensor.Tensor, len(p.results))
	for i, result := range p.results {
		if p.writes(i) {
			results[i] = from.NewResult(result.typ.DType(), result.typ.Dims()...)
		}
	}
	return results, size, nil
}

// unshare replaces by copies the results that no kernel wrote.
func (p *plan) unshare(results []*tensor.Tensor) error {
	var size int64
	defer func() { p.budget.Give(size) }()
	for i, t := range results {
		if p.writes(i) {
			continue
		}
		if err := p.budget.Take("the results", t.Size()); err != nil {
			return err
		}
		results[i], size = kernel.CloneDeep(t), size+t.Size()
	}
	return nil
}

// runFresh is run into new tensors, which come from an environment.
func (p *plan) runFresh(ctx context.Context, from *ir.Env, args []*tensor.Tensor) ([]*tensor.Tensor, error) {
	results, size, err := p.newResults(from)
	if err != nil {
		return nil, err
	}
	defer p.budget.Give(size)
	if err := p.run(ctx, results, args); err != nil {
		return nil, err
	}
	return results, nil
}

// run computes results, which overlap neither args nor each other. One that no kernel
// writes may be nil, and is then set to the tensor that holds it.
func (p *plan) run(ctx context.Context, results, args []*tensor.Tensor) error {
	f, err := p.acquire()
	if err != nil {
		return err
	}
	defer p.release(f)
	err = f.call(ctx, results, args)
	if !p.mustRepeat(err) {
		return err
	}
	exact, err := p.exact.evaluate(blank.WithContext(ctx), args)
	for i := 0; err == nil && i < len(exact); i++ {
		err = deliver(results, i, exact[i])
	}
	return err
}

// mustRepeat reports whether err says that the plan's assumptions do not hold.
func (p *plan) mustRepeat(err error) bool {
	return err != nil && p.exact != nil && errors.Is(err, fuse.ErrAssumption)
}

// call is run in this frame, and as long as the plan's assumptions hold.
func (f *frame) call(ctx context.Context, results, args []*tensor.Tensor) (err error) {
	defer fault.Recover(&err, "a kernel")
	p, ctx := f.plan, preempt.Context(ctx)
	if err := ctx.Err(); err != nil {
		return err
	}
	if p.shared {
		worker.Enter()
		defer worker.Leave()
	}
	defer f.job.Stop()
	f.counted = p.shared
	for i, arg := range args {
		f.set(i, arg)
	}
	for i, result := range p.results {
		if p.writes(i) {
			f.addresses[result.slot] = address(results[i])
		}
	}
	if err := f.runSteps(ctx); err != nil {
		return err
	}
	for i, result := range p.results {
		switch {
		case p.writes(i):
		case results[i] != nil && (result.reshaped || f.tensors[result.slot] == nil):
			copy(results[i].Bytes(), f.bytes(result))
		default:
			if err := deliver(results, i, f.tensor(result)); err != nil {
				return err
			}
		}
	}
	return nil
}

// deliver makes t result i, by copying it if there is a tensor for that.
func deliver(results []*tensor.Tensor, i int, t *tensor.Tensor) error {
	if results[i] == nil {
		results[i] = t
	} else if err := results[i].CopyFrom(t); err != nil {
		return fault.Errorf(fault.ErrBadInput, "result %d: %w", i, err)
	}
	return nil
}

func (f *frame) runSteps(ctx context.Context) error {
	var start time.Time
	for i := range f.plan.steps {
		s := &f.plan.steps[i]
		if f.timings != nil {
			start = time.Now()
		}
		if err := s.run(ctx, f); err != nil {
			return err
		}
		for _, slot := range s.dead {
			f.drop(slot)
		}
		if f.timings != nil {
			f.timings[i] = timing{f.timings[i].runs + 1, f.timings[i].total + time.Since(start)}
		}
	}
	return nil
}
