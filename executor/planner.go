package executor

import (
	"cmp"
	"context"
	"iter"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/internal/preempt"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// planner builds a plan.
type planner struct {
	*plan
	settings
	operands map[*ir.Value]operand
	kernels  kernels
	ctx      context.Context
	refusal  error // why a constant could not be spelled out
}

// newPlanner starts a plan for a block, with its arguments and then further ones.
func newPlanner(ctx context.Context, block *ir.Block, further []*ir.Value, s settings) *planner {
	s.depth++
	p := &planner{plan: &plan{budget: s.budget, workers: s.hostThreads}, settings: s, operands: map[*ir.Value]operand{}, ctx: ctx}
	p.kernels.target = s.targetFor(block)
	for _, param := range append(slices.Clip(block.Args()), further...) {
		p.define(param, slot{home: inArgument, size: max(sizeOf(param.Type()), 0)})
	}
	return p
}

func newPlan(ctx context.Context, fn *ir.FuncOp, s settings) (*plan, error) {
	body := fn.Body.Entry()
	p := newPlanner(ctx, body, nil, s)
	for _, s := range p.divide(body) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		preempt.Point()
		if err := p.add(s); err != nil {
			return nil, ir.Blame(s.Op, err)
		}
	}
	for _, v := range body.Last().AllOperands() {
		if err := p.checkSize(v); err != nil {
			return nil, ir.Blame(body.Last(), err)
		}
	}
	return p.finish(body.Last().AllOperands())
}

func (p *planner) finish(results []*ir.Value) (*plan, error) {
	for i, v := range results {
		result := p.operand(v)
		if s := &p.slots[result.slot]; s.home == inArena {
			s.home, s.result = inResult, i
		}
		p.results = append(p.results, result)
	}
	if err := cmp.Or(p.ctx.Err(), p.refusal); err != nil { // a loop may have been left to Eval because of ctx
		return nil, err
	}
	p.hasLong = p.hasLong || slices.ContainsFunc(p.steps, func(s step) bool { return s.long })
	p.shareOut()
	p.layOut()
	if err := p.plan.budget.admits(p.peak()); err != nil {
		return nil, err
	}
	return p.plan, p.load()
}

// divide returns the steps of a block: fused ones, or one for each op.
func (p *planner) divide(block *ir.Block) []fuse.Step {
	if p.backend != nil {
		return fuse.Steps(block)
	}
	var steps []fuse.Step
	for op := range block.Ops() {
		if !fuse.IsConstant(op) && op != block.Last() {
			steps = piecewise.Append(steps, fuse.Step{Op: op})
		}
	}
	return steps
}

func (p *planner) add(s fuse.Step) error {
	for _, v := range s.Op.AllResults() {
		if err := p.checkSize(v); err != nil {
			return err
		}
	}
	switch {
	case s.Alias != nil:
		p.alias(s.Op.ResultAt(0), s.Alias)
		return nil
	case s.Kernels != nil:
		output := p.reserve(s.Op.ResultAt(0))
		for _, kernel := range s.Kernels {
			if err := p.addKernel(kernel, output); err != nil {
				return err
			}
		}
		if fuse.IsDerivedConstant(s.Op.ResultAt(0)) {
			p.precompute(s.Op.ResultAt(0).Type())
		}
		return nil
	}
	for _, v := range ir.Inputs(s.Op) {
		if err := p.checkSize(v); err != nil {
			return err
		}
	}
	if op, ok := s.Op.(fuse.Serial); ok {
		p.addSerial(op)
		return nil
	}
	// A region that does not compile is an error only if it runs, which Eval finds out.
	if hasInnerPlans(s.Op) && p.addWithInnerPlans(s.Op) == nil {
		return nil
	}
	return p.addPortable(s.Op)
}

func (p *planner) addStep(s step) { p.steps = piecewise.Append(p.steps, s) }

// allSteps is for the loops of planning, which have no context.
func (p *plan) allSteps() iter.Seq2[int, *step] {
	return func(yield func(int, *step) bool) {
		for i := range p.steps {
			if preempt.Point(); !yield(i, &p.steps[i]) {
				return
			}
		}
	}
}

// checkSize refuses a value that must not be put in memory. Go ends the process
// when an allocation fails, and a small program can declare any size.
func (p *planner) checkSize(v *ir.Value) error { return ir.CheckSize(v.Type(), p.plan.budget.limit) }

func (p *planner) addSlot(s slot) int {
	p.slots = piecewise.Append(p.slots, s)
	return len(p.slots) - 1
}

func (p *planner) define(v *ir.Value, s slot) int {
	p.operands[v] = operand{slot: p.addSlot(s), typ: v.Type()}
	return p.operands[v].slot
}

// alias makes v the elements of another value, as they lie.
func (p *planner) alias(v, of *ir.Value) { p.operands[v] = operand{p.operand(of).slot, v.Type(), true} }

// reserve gives v, which has a static type, a slot in the arena.
func (p *planner) reserve(v *ir.Value) int {
	return p.define(v, slot{home: inArena, size: max(sizeOf(v.Type()), 1)})
}

// operandsOf is [planner.operand] for each of values.
func (p *planner) operandsOf(values []*ir.Value) []operand {
	operands := make([]operand, len(values))
	for i, v := range values {
		operands[i] = p.operand(v)
	}
	return operands
}

// operand returns where v is. A constant gets its slot only now, so that a splat
// which kernels hold in a register is never spelled out.
func (p *planner) operand(v *ir.Value) operand {
	if _, defined := p.operands[v]; !defined {
		p.define(v, slot{home: inConstant, constant: p.spellOut(v)})
	}
	return p.operands[v]
}

// spellOut returns the elements of a constant or, if there is no room for them, nil.
func (p *planner) spellOut(v *ir.Value) *tensor.Tensor {
	value, ok := ir.DenseValue(v)
	if !ok {
		return nil
	}
	if one, isSplat := value.Splat(); isSplat && value.Type().Len() > 1 {
		if err := p.holdConstant(int64(value.Type().Len()) * int64(one.DType().Size())); err != nil {
			p.refusal = ir.Blame(v.Def(), err)
			return nil
		}
	}
	return value.Tensor()
}
