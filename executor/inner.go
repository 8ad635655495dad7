package executor

import (
	"context"
	"unsafe"

	"github.com/tfir/tfir/internal/bulk"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
)

// The regions of loops and branches with static shapes are compiled with the plan around
// them, as its inner plans. Each frame has a frame for each.

// hasInnerPlans reports whether op's regions are compiled so.
func hasInnerPlans(op ir.Op) bool {
	return hasStaticState(op) && !ir.HasDynamicInputs(op) || isStaticBranch(op)
}

// addWithInnerPlans adds an op that [hasInnerPlans]. After an error the plan is as it was.
func (p *planner) addWithInnerPlans(op ir.Op) error {
	if loop, ok := op.(*mhlo.WhileOp); ok {
		return p.addLoop(loop)
	}
	return p.addBranch(op)
}

// planRegion returns the plan of a region. What it may assume was decided with the
// function around it, which is the one that can start again.
func (p *planner) planRegion(region *ir.Region, captures []*ir.Value) (*plan, error) {
	program, err := p.outlineRegion(region, captures)
	if err != nil {
		return nil, err
	}
	program.assumesNothing = true
	if err := program.prepare(p.ctx, program.fn); err != nil {
		return nil, err
	}
	return program.planPrepared(p.ctx, program.fn)
}

// addInner returns the number of the first of the plans.
func (p *planner) addInner(plans ...*plan) int {
	for _, inner := range plans {
		p.shared, p.evaluates, p.hasLong = p.shared || inner.shared, p.evaluates || inner.evaluates, p.hasLong || inner.hasLong
	}
	p.inner = append(p.inner, plans...)
	return len(p.inner) - len(plans)
}

// enter returns the frame of an inner plan, with captured as its arguments from the given one on.
func (f *frame) enter(ctx context.Context, number, first int, captured []operand) (_ *frame, err error) {
	inner := f.inner[number]
	if inner == nil { // a branch that is never taken needs no memory
		if inner, err = f.plan.inner[number].newFrame(ctx, f.job); err != nil {
			return nil, err
		}
		inner.setTiming(f.timings != nil)
		f.inner[number] = inner
	}
	inner.counted = f.counted
	for i, o := range captured {
		if inner.addresses[first+i] = f.addresses[o.slot]; !o.reshaped {
			inner.tensors[first+i] = f.tensors[o.slot]
		}
	}
	return inner, nil
}

// runInto runs an inner frame, and leaves its results where place says.
func (f *frame) runInto(ctx context.Context, place func(result int) unsafe.Pointer) error {
	p := f.plan
	for i, result := range p.results {
		if p.writes(i) {
			f.addresses[result.slot] = place(i)
		}
	}
	if err := f.runSteps(ctx); err != nil {
		return err
	}
	for i, result := range p.results {
		if !p.writes(i) {
			elements := f.bytes(result)
			if err := bulk.Copy(ctx, unsafe.Slice((*byte)(place(i)), len(elements)), elements); err != nil {
				return err
			}
		}
	}
	return nil
}
