package executor

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/executor/internal/loans"
	"github.com/tfir/tfir/executor/internal/pages"
	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/aside"
	"github.com/tfir/tfir/internal/bulk"
	"github.com/tfir/tfir/internal/clock"
	"github.com/tfir/tfir/internal/preempt"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// newResults returns tensors for the results that kernels write, and nil for the others.
// The caller gives their size back to the budget.
func (p *plan) newResults(ctx context.Context, from *ir.Env) (results []*tensor.Tensor, size int64, err error) {
	for i, result := range p.results {
		if p.writes(i) {
			size += int64(sizeOf(result.typ))
		}
	}
	if err := p.budget.Take("the results", size); err != nil {
		return nil, 0, err
	}
	switch {
	case size < pages.Huge:
		return p.allocateResults(from), size, nil
	case from != &blank && size <= loans.Most:
		results = p.allocateResults(from)
		err = p.touchIfNew(ctx, results)
	default:
		results, err = p.allocateLargeResults(ctx, size)
	}
	if err != nil {
		p.budget.Give(size)
	}
	return results, size, err
}

func (p *plan) allocateLargeResults(ctx context.Context, size int64) (results []*tensor.Tensor, err error) {
	if !bulk.IsLarge(ctx, size) {
		results = p.allocateResults(&blank)
	} else {
		results, err = aside.Do(ctx, "an allocation", func() ([]*tensor.Tensor, error) { return p.allocateResults(&blank), nil })
	}
	for i := 0; err == nil && i < len(results); i++ {
		if p.writes(i) {
			err = pages.Touch(ctx, p.workers, results[i].Bytes())
		}
	}
	return results, err
}

// touchIfNew gets the pages of results whose memory is a lender's or the caller's.
func (p *plan) touchIfNew(ctx context.Context, results []*tensor.Tensor) (err error) {
	for i := 0; err == nil && i < len(results); i++ {
		if p.writes(i) {
			err = pages.TouchIfNew(ctx, results[i].Bytes())
		}
	}
	return err
}

func (p *plan) allocateResults(from *ir.Env) []*tensor.Tensor {
	results := make([]*tensor.Tensor, len(p.results))
	for i, result := range p.results {
		if p.writes(i) {
			results[i] = from.NewResult(result.typ.DType(), result.typ.Dims()...)
		}
	}
	return results
}

// unshare replaces by copies the results that no kernel wrote.
func (p *plan) unshare(ctx context.Context, results []*tensor.Tensor) error {
	var taken int64
	defer func() { p.budget.Give(taken) }()
	for i, t := range results {
		if p.writes(i) {
			continue
		}
		size, err := bulk.Size(ctx, t)
		if err == nil {
			err = p.budget.Take("the results", size)
		}
		if err != nil {
			return err
		}
		taken += size
		if results[i], err = bulk.Clone(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// runFresh is run into new tensors, which come from an environment.
func (p *plan) runFresh(ctx context.Context, from *ir.Env, args []*tensor.Tensor) ([]*tensor.Tensor, error) {
	results, size, err := p.newResults(ctx, from)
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
	f, err := p.acquire(ctx)
	if err != nil {
		return err
	}
	defer p.release(ctx, f)
	if err = f.call(ctx, results, args); !p.mustRepeat(err) {
		return err
	}
	exact, err := p.exact.evaluate(blank.WithContext(p.exact.ensureWorkspace(ctx, args, results)), args)
	for i := 0; err == nil && i < len(exact); i++ {
		err = deliver(ctx, results, i, exact[i])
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
	err = f.runSteps(ctx)
	for i := 0; err == nil && i < len(results); i++ {
		switch result := p.results[i]; {
		case p.writes(i):
		case results[i] != nil && (result.reshaped || f.tensors[result.slot] == nil):
			err = bulk.Copy(ctx, results[i].Bytes(), f.bytes(result))
		default:
			err = deliver(ctx, results, i, f.tensor(result))
		}
	}
	f.finished = err == nil
	return err
}

// deliver makes t result i, by copying it if there is a tensor for that.
func deliver(ctx context.Context, results []*tensor.Tensor, i int, t *tensor.Tensor) error {
	if results[i] == nil {
		results[i] = t
	} else if err := bulk.CopyTensor(ctx, results[i], t); err != nil {
		return cmp.Or(ctx.Err(), fault.Errorf(fault.ErrBadInput, "result %d: %w", i, err))
	}
	return nil
}

func (f *frame) runSteps(ctx context.Context) error {
	var start time.Duration
	for i := range f.plan.steps {
		s := &f.plan.steps[i]
		if f.timings != nil {
			start = clock.Now()
		}
		var err error
		if s.long && mayAbandon(ctx) {
			err = f.runAside(ctx, s)
		} else {
			err = s.run(ctx, f)
		}
		if err != nil {
			return err
		}
		for _, slot := range s.dead {
			f.drop(slot)
		}
		if f.timings != nil {
			f.timings[i] = timing{f.timings[i].runs + 1, f.timings[i].total + clock.Now() - start}
		}
	}
	return nil
}
