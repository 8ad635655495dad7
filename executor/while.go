package executor

import (
	"context"
	"unsafe"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/internal/bulk"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// hasStaticState reports whether op is a loop whose state keeps its shapes.
func hasStaticState(op ir.Op) bool {
	loop, ok := op.(*mhlo.WhileOp)
	if !ok || len(loop.Cond.Blocks()) != 1 || len(loop.Body.Blocks()) != 1 {
		return false
	}
	next := loop.Body.Entry().Last().AllOperands()
	for i, v := range loop.Operands {
		t := v.Type()
		if !isPlain(t) || next[i].Type() != t || loop.Results[i].Type() != t ||
			loop.Cond.Entry().Args()[i].Type() != t || loop.Body.Entry().Args()[i].Type() != t {
			return false
		}
	}
	return loop.Cond.Entry().Last().OperandAt(0).Type() == ir.Tensor(tensor.Bool)
}

// staticLoop is the action of a loop whose state lives in the arena. The body updates a
// part of the state in place if it can, and else writes to a second slot.
type staticLoop struct {
	cond              int // among the inner plans, with the body next; both take the state and then captured
	initial, captured []operand
	state             []operand // the loop's results
	second            []int     // for each part: a slot, which may be the part's own
	holds             int
}

func (p *planner) addLoop(op *mhlo.WhileOp) error {
	captures := variableCaptures(op)
	cond, err := p.planRegion(op.Cond, captures)
	if err != nil {
		return err
	}
	body, err := p.planBody(op, captures)
	if err != nil {
		return err
	}
	l := &staticLoop{
		cond: p.addInner(cond, body), holds: p.addSlot(slot{home: inArena, size: 1}),
		initial: p.operandsOf(op.Operands), captured: p.operandsOf(captures),
	}
	for i, v := range op.Results {
		second := p.reserve(v)
		if !body.passesOn(i) && !body.updatesInPlace[i] {
			second = p.addSlot(p.slots[second])
		}
		l.state, l.second = append(l.state, p.operand(v)), append(l.second, second)
	}
	writes := append(append(slotsOf(l.state), l.second...), l.holds)
	p.addStep(step{action: l, op: op, writes: writes, reads: slotsOf(l.initial, l.captured)})
	return nil
}

// planBody returns a plan for one or more turns of the loop.
func (p *planner) planBody(op *mhlo.WhileOp, captures []*ir.Value) (*plan, error) {
	if p.backend == nil {
		return p.planRegion(op.Body, captures)
	}
	kernel, ok := fuse.Recurrence(op)
	if !ok {
		return p.planRegion(op.Body, captures)
	}
	turns := newPlanner(p.ctx, op.Body.Entry(), captures, p.settings)
	var outputs []int
	for _, v := range op.Results {
		outputs = append(outputs, turns.reserve(v))
	}
	if err := turns.addKernel(kernel, outputs...); err != nil {
		return nil, err
	}
	return turns.finish(op.Results)
}

// passesOn reports whether result i is just argument i.
func (p *plan) passesOn(i int) bool { return p.results[i].slot == i }

func (l *staticLoop) run(ctx context.Context, f *frame) error {
	cond, body, err := l.begin(ctx, f)
	if err != nil {
		return err
	}
	// The body's first arguments say which of its two slots each part is in.
	current, verdict := body.addresses[:len(l.state)], cond.plan.results[0].slot
	if cond.plan.writes(0) {
		cond.addresses[verdict] = f.addresses[l.holds]
	}
	for {
		copy(cond.addresses, current)
		if err := cond.runSteps(ctx); err != nil {
			return err
		}
		if *(*byte)(cond.addresses[verdict]) == 0 {
			break
		}
		if err := l.turn(ctx, f, body); err != nil {
			return err
		}
	}
	for i, part := range l.state {
		if err == nil && current[i] != f.addresses[part.slot] {
			err = bulk.Copy(ctx, f.bytes(part), body.bytes(operand{slot: i, typ: part.typ}))
		}
	}
	return err
}

// begin gives the state its initial value.
func (l *staticLoop) begin(ctx context.Context, f *frame) (cond, body *frame, err error) {
	if cond, err = f.enter(ctx, l.cond, len(l.state), l.captured); err == nil {
		body, err = f.enter(ctx, l.cond+1, len(l.state), l.captured)
	}
	for i := 0; err == nil && i < len(l.state); i++ {
		body.addresses[i] = f.addresses[l.state[i].slot]
		err = bulk.Copy(ctx, f.bytes(l.state[i]), f.bytes(l.initial[i]))
	}
	return cond, body, err
}

// turn runs the body, and makes its results its arguments.
func (l *staticLoop) turn(ctx context.Context, f, body *frame) error {
	next := func(i int) unsafe.Pointer {
		if own := f.addresses[l.state[i].slot]; body.addresses[i] != own {
			return own
		}
		return f.addresses[l.second[i]]
	}
	if err := body.runInto(ctx, next); err != nil {
		return err
	}
	for i := range l.state {
		body.addresses[i] = next(i)
	}
	const leastCycles = 50
	return f.job.Poll(ctx, leastCycles)
}
