package executor

import (
	"context"

	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/executor/internal/vectors"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// CompileForEachBackend returns a program for each instruction set that works here. They share
// even the smallest kernels among threads.
func CompileForEachBackend(fn *ir.FuncOp, threads int) ([]*Program, error) {
	var programs []*Program
	for _, backend := range machine.Backends() {
		s := Options{Threads: threads}.settings()
		s.backend, s.hostThreads.Vectors, s.sharesAll = backend, vectors.For(backend), true
		program, err := compile(fn, s)
		if err != nil {
			return nil, err
		}
		programs = append(programs, program)
	}
	return programs, nil
}

// CompileWithLongSteps returns a program that does each of its kernels aside.
func CompileWithLongSteps(fn *ir.FuncOp, options Options) (*Program, error) {
	s := options.settings()
	s.stretch, s.sharesAll = -1, true
	return compile(fn, s)
}

// NewResults returns what a run's kernels would write, at the top level or in an op's evaluation.
func (p *Program) NewResults(ctx context.Context, lent bool, args ...*tensor.Tensor) ([]*tensor.Tensor, error) {
	plan, err := p.planFor(ctx, args)
	if err != nil {
		return nil, err
	}
	from := &blank
	if lent {
		ctx = p.newWorkspace(ctx, args, nil)
		from = new(envOf(ctx))
	}
	results, _, err := plan.newResults(ctx, from)
	return results, err
}

// Evicted returns how many constants only packed copies hold.
func (v *Vault) Evicted() (n int) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, o := range v.originals {
		if o.evicted {
			n++
		}
	}
	return n
}
