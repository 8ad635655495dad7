package executor

import (
	"context"
	"strings"
	"time"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// StepProfile is what one step of a run cost.
type StepProfile struct {
	// Name is that of the step's main op, without the dialect, such as "convolution".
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

// Profile runs the function once and returns the cost of each step, in order.
func (p *Program) Profile(ctx context.Context, args ...*tensor.Tensor) ([]StepProfile, error) {
	plan, err := p.planFor(ctx, args)
	if err != nil {
		return nil, err
	}
	times := make([]time.Duration, len(plan.steps))
	if _, err := plan.runFresh(ctx, args, times); err != nil {
		return nil, err
	}
	profile := make([]StepProfile, len(plan.steps))
	for i, s := range plan.steps {
		profile[i] = StepProfile{
			Name:   strings.TrimPrefix(s.op.OpName(), s.op.Info().Dialect()+"."),
			Source: s.op.Loc(), Native: s.evaluation == nil && !s.portable,
			Duration: times[i], Flops: s.flops, Bytes: s.bytes,
		}
	}
	return profile, nil
}
