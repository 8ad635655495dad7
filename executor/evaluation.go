package executor

import (
	"context"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/bulk"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// evaluation is the action that calls an op's Eval, or what stands for that.
type evaluation struct {
	op           ir.Op
	call         evalFunc
	in, captured []operand
	firstView    int // among a frame's views, which has one for each of in
	captures     []*ir.Value
	out          []int
	regions      *regions
	elements     int64 // of the results that have static shapes
	pace         *pace // or nil
	open         bool  // whether its operands' shapes are checked only when it runs
	keeps        bool  // whether it may store an operand for later runs
}

type evalFunc func(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error)

func (p *planner) addEvaluation(op ir.Op) error {
	if _, ok := op.(ir.Evaluator); !ok {
		return fault.Errorf(fault.ErrUnsupported, "the op cannot be run: it has no Eval method and was not lowered")
	}
	return p.addEvaluationBy(op, func(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) { return env.EvalFitted(op, in) })
}

func (p *planner) addEvaluationBy(op ir.Op, call evalFunc) error {
	regions, err := newRegions(op, p.settings)
	if err != nil {
		return err
	}
	if loop, ok := op.(*mhlo.WhileOp); ok {
		call = func(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
			return regions.evalLoop(env, loop, in)
		}
	}
	e := &evaluation{op: op, call: call, captures: ir.Captures(op), regions: regions, pace: paceOf(op, regions)}
	e.open, e.keeps, p.evaluates = infersLate(op), mayKeep(op), true
	e.firstView, p.views = p.views, p.views+op.NumOperands()
	e.in, e.captured = p.operandsOf(op.AllOperands()), p.operandsOf(e.captures)
	for i, t := range resultTypes(op) {
		if err := ir.CheckSize(t, p.plan.budget.limit); err != nil {
			return err
		}
		e.out = append(e.out, p.define(op.ResultAt(i), slot{home: inHeap, size: max(sizeOf(t), 0)}))
		e.elements += int64(max(t.Len(), 0))
	}
	p.addStep(step{action: e, op: op, writes: e.out, reads: slotsOf(e.in, e.captured)})
	return nil
}

func (e *evaluation) run(ctx context.Context, f *frame) error {
	if f.counted { // the op may wait, or run a program that counts itself
		worker.Leave()
		defer worker.Enter()
	}
	env := e.environment(ctx, f)
	for _, n := range e.out {
		if err := f.charge(n, int64(f.plan.slots[n].size)); err != nil {
			return ir.Blame(e.op, err)
		}
	}
	in := e.operands(f)
	defer clear(in)
	inferred, err := f.fit(env, e, in)
	if err != nil {
		return err
	}
	if e.keeps {
		retireFor(ctx, in)
	}
	out, err := e.eval(env, in, inferred, f)
	if err != nil {
		return err
	}
	for i, t := range out {
		if err := f.keep(ctx, e.out[i], t); err != nil {
			return ir.Blame(e.op, err)
		}
	}
	const leastCycles = 500
	return f.job.Poll(ctx, leastCycles)
}

// keep puts an op's result in its slot.
func (f *frame) keep(ctx context.Context, slot int, t *tensor.Tensor) error {
	size, err := bulk.Size(ctx, t)
	if err == nil {
		err = f.charge(slot, size)
	}
	if err == nil && refersTo(t, f.arena.Bytes()) { // which later steps will overwrite
		t, err = bulk.Clone(ctx, t)
	}
	if err == nil {
		f.set(slot, t)
	}
	return err
}

// environment returns the frame's own, unless the op has regions.
func (e *evaluation) environment(ctx context.Context, f *frame) *ir.Env {
	if f.env.Context() == nil { // this is the run's first evaluation
		f.env, f.abandons = envOf(ctx), mayAbandon(ctx)
	}
	f.env.ShareMemory(f.plan.budget)
	if e.regions == nil {
		return &f.env
	}
	env := new(f.env).Nested(e.regions)
	for i, v := range e.captures {
		env.Bind(v, f.tensor(e.captured[i]))
	}
	return env
}

// operands returns a list that the next evaluation reuses. Tensors in the arena are made once.
func (e *evaluation) operands(f *frame) []*tensor.Tensor {
	f.operands = f.operands[:0]
	for i, o := range e.in {
		t := f.views[e.firstView+i]
		if t == nil {
			if t = f.tensor(o); f.plan.slots[o.slot].home == inArena {
				f.views[e.firstView+i] = t
			}
		}
		f.operands = append(f.operands, t)
	}
	return slices.Clip(f.operands)
}
