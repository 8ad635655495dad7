package executor

import (
	"context"
	"strings"
	"time"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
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

// Profile runs the function once and returns the cost of each step, in order. In place
// of a loop or branch with static shapes stand those of its regions that ran, summed over all turns.
func (p *Program) Profile(ctx context.Context, args ...*tensor.Tensor) (_ []StepProfile, err error) {
	defer func() { err = fault.Mark(fault.ErrRun, err) }()
	plan, err := p.planFor(ctx, args)
	if err != nil {
		return nil, err
	}
	results, size, err := plan.newResults(&blank)
	if err != nil {
		return nil, err
	}
	defer p.budget.give(size)
	for _, t := range results {
		if t != nil {
			clear(t.Bytes()) // or a step would be charged for the page faults
		}
	}
	f, err := plan.acquire()
	if err != nil {
		return nil, err
	}
	defer plan.release(f)
	f.setTiming(true)
	defer f.setTiming(false)
	err = p.within(ctx, plan, func(ctx context.Context) error { return f.call(ctx, results, args) })
	if plan.mustRepeat(err) {
		return plan.exact.Profile(ctx, args...)
	} else if err != nil {
		return nil, err
	}
	return f.appendProfile(nil), nil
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

func (f *frame) appendProfile(profile []StepProfile) []StepProfile {
	for i, s := range f.plan.steps {
		var regions []*frame
		switch a := s.action.(type) {
		case *staticLoop:
			regions = f.inner[a.cond:][:2]
		case *staticBranch:
			regions = f.inner[a.first:][:a.count]
		}
		for _, inner := range regions {
			if inner != nil {
				profile = inner.appendProfile(profile)
			}
		}
		if regions != nil || f.timings[i].runs == 0 {
			continue
		}
		profile = append(profile, s.profile(f.timings[i]))
	}
	return profile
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
