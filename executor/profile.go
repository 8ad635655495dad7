package executor

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// StepProfile is what one step of a run cost.
type StepProfile struct {
	// Name is that of the step's main op, without the dialect, such as "convolution";
	// or "pack", for the copying of an operand into the order in which a product reads it.
	Name string
	// Source is where that op came from, or nil.
	Source ir.Location
	// Native says whether the step ran as machine code.
	Native bool
	// Duration is the time that the step took.
	Duration time.Duration
	// Flops counts a native step's arithmetic, an elementary function as one, and
	// Bytes the memory that it reads and writes.
	Flops, Bytes int64
}

// Profile runs the function once and returns the cost of each step, in order. In place of a
// branch, of a compiled segment, or of a loop with static shapes stand their own steps that ran,
// summed over all turns.
func (p *Program) Profile(ctx context.Context, args ...*tensor.Tensor) (steps []StepProfile, err error) {
	plan, err := p.planFor(ctx, args)
	if err == nil {
		err = p.within(ctx, plan, args, nil, func(ctx context.Context) error {
			nested := &profiles{}
			if w := workspaceOf(ctx); w != nil {
				w.profiles = nested
			}
			_, steps, err = nested.run(ctx, p, args)
			return err
		})
	}
	return steps, fault.Mark(fault.ErrRun, err)
}

// profiles holds, for the programs that a profiled run calls, the steps of their latest runs.
type profiles struct{ byProgram sync.Map }

// run is [Program.evaluate] that also returns the cost of each step.
func (ps *profiles) run(ctx context.Context, p *Program, args []*tensor.Tensor) ([]*tensor.Tensor, []StepProfile, error) {
	plan, err := p.planFor(ctx, args)
	if err != nil {
		return nil, nil, err
	}
	results, size, err := plan.newResults(ctx, &blank)
	if err != nil {
		return nil, nil, err
	}
	defer p.budget.Give(size)
	for _, t := range results {
		if t != nil {
			piecewise.Clear(t.Bytes()) // or a step would be charged for the page faults
		}
	}
	f, err := plan.acquire(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer plan.release(ctx, f)
	f.setTiming(true)
	defer f.setTiming(false)
	if err := f.call(ctx, results, args); plan.mustRepeat(err) {
		return ps.run(plan.exact.ensureWorkspace(ctx, args, nil), plan.exact, args)
	} else if err != nil {
		return nil, nil, err
	}
	return results, f.appendProfile(nil, ps), nil
}

// record is [Program.evaluate] that keeps the cost of each step.
func (ps *profiles) record(ctx context.Context, p *Program, args []*tensor.Tensor) ([]*tensor.Tensor, error) {
	results, steps, err := ps.run(ctx, p, args)
	ps.byProgram.Store(p, steps)
	return results, err
}

// inside returns the steps of the segment or branch that an evaluation ran, if they were recorded.
func (ps *profiles) inside(e *evaluation) (steps []StepProfile) {
	var programs []*Program
	switch op := e.op.(type) {
	case *segmentOp:
		programs = []*Program{op.program}
	case *mhlo.IfOp, *mhlo.CaseOp:
		programs = slices.Collect(maps.Values(e.regions.programs))
	}
	for _, p := range programs {
		if found, ok := ps.byProgram.LoadAndDelete(p); ok {
			steps = append(steps, found.([]StepProfile)...)
		}
	}
	return steps
}

// timing is how often a step ran, and for how long in all.
type timing struct {
	runs  int64
	total time.Duration
}

func (f *frame) setTiming(on bool) {
	if f.timings = nil; on {
		f.timings = make([]timing, len(f.plan.steps))
	}
	for _, inner := range f.inner {
		if inner != nil {
			inner.setTiming(on)
		}
	}
}

func (f *frame) appendProfile(profile []StepProfile, nested *profiles) []StepProfile {
	for i, s := range f.plan.steps {
		var regions []*frame
		switch a := s.action.(type) {
		case *staticLoop:
			regions = f.inner[a.cond:][:2]
		case *inParts:
			return f.parts.appendProfile(profile, nested)
		case *staticBranch:
			regions = f.inner[a.first:][:a.count]
		}
		for _, inner := range regions {
			if inner != nil {
				profile = inner.appendProfile(profile, nested)
			}
		}
		if regions != nil || f.timings[i].runs == 0 {
			continue
		}
		var steps []StepProfile
		if e, ok := s.action.(*evaluation); ok && f.timings[i].runs == 1 {
			steps = nested.inside(e)
		}
		if steps == nil {
			steps = []StepProfile{s.profile(f.timings[i])}
		}
		profile = append(profile, steps...)
	}
	return profile
}

// appendProfile gives each step the work of all parts, and the mean of the threads' times.
func (p *parts) appendProfile(profile []StepProfile, nested *profiles) []StepProfile {
	var all []StepProfile
	threads := 0
	for i := range p.benches {
		f := p.benches[i].frame
		if f == nil || f.timings == nil {
			continue
		}
		for n, step := range f.appendProfile(nil, nested) {
			if n == len(all) {
				all = append(all, step)
			} else {
				all[n].Duration, all[n].Flops, all[n].Bytes = all[n].Duration+step.Duration, all[n].Flops+step.Flops, all[n].Bytes+step.Bytes
			}
		}
		threads++
		f.setTiming(false)
	}
	for n := range all {
		all[n].Duration /= time.Duration(threads)
	}
	return append(profile, all...)
}

func (s *step) profile(t timing) StepProfile {
	p := StepProfile{
		Name: strings.TrimPrefix(s.op.OpName(), s.op.Info().Dialect()+"."), Source: s.op.Loc(),
		Duration: t.total, Flops: t.runs * s.flops, Bytes: t.runs * s.bytes,
	}
	if l, ok := s.action.(*launch); ok {
		if p.Native = !l.portable; l.packs {
			p.Name = "pack"
		}
	}
	return p
}
