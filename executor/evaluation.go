package executor

import (
	"context"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// evaluation is the action that calls an op's Eval.
type evaluation struct {
	op           ir.Op
	in, captured []operand
	captures     []*ir.Value
	out          []int
	regions      *regions
	elements     int64 // of the results that have static shapes
	pace         *pace // or nil
	threads      kernel.Threads
}

func (p *planner) addEvaluation(op ir.Op) error {
	if _, ok := op.(ir.Evaluator); !ok {
		return fault.Errorf(fault.ErrUnsupported, "the op cannot be run: it has no Eval method and was not lowered")
	}
	regions, err := newRegions(op, p.settings)
	if err != nil {
		return err
	}
	e := &evaluation{op: op, captures: ir.Captures(op), regions: regions, pace: paceOf(op), threads: worker.Threads(p.threads)}
	e.in, e.captured = p.operandsOf(op.AllOperands()), p.operandsOf(e.captures)
	for _, v := range op.AllResults() {
		e.out = append(e.out, p.define(v, slot{home: inHeap, size: max(sizeOf(v.Type()), 0)}))
		e.elements += int64(max(v.Type().Len(), 0))
	}
	p.steps = append(p.steps, step{action: e, op: op, writes: e.out, reads: slotsOf(e.in, e.captured)})
	return p.plan.budget.admitsWork(e.elements)
}

func (e *evaluation) run(ctx context.Context, f *frame) error {
	if f.counted { // the op may wait, or run a program that counts itself
		worker.Leave()
		defer worker.Enter()
	}
	env := ir.NewEnv(kernel.WithThreads(ctx, e.threads))
	env.SetMaxMemory(f.plan.budget.left())
	for _, n := range e.out {
		if err := f.charge(n, int64(f.plan.slots[n].size)); err != nil {
			return ir.Blame(e.op, err)
		}
	}
	if e.regions != nil {
		env = env.Nested(e.regions)
	}
	for i, v := range e.captures {
		env.Bind(v, f.tensor(e.captured[i]))
	}
	in := make([]*tensor.Tensor, len(e.in))
	for i, o := range e.in {
		in[i] = f.tensor(o)
	}
	out, err := e.eval(env, in, f.plan)
	if err != nil {
		return err
	}
	for i, t := range out {
		if err := f.charge(e.out[i], t.Size()); err != nil {
			return ir.Blame(e.op, err)
		}
		if refersTo(t, f.arena.Bytes()) { // which later steps will overwrite
			t = kernel.CloneDeep(t)
		}
		f.set(e.out[i], t)
	}
	return ctx.Err()
}

// serial is the action that runs a [fuse.Serial].
type serial struct {
	op      fuse.Serial
	buffers []operand
}

func (p *planner) addSerial(op fuse.Serial) {
	for _, v := range op.AllResults() {
		p.reserve(v)
	}
	out, in := p.operandsOf(op.AllResults()), p.operandsOf(op.AllOperands())
	s := &serial{op, append(out, in...)}
	p.steps = append(p.steps, step{action: s, op: op, writes: slotsOf(out), reads: slotsOf(in)})
	p.maxBuffers = max(p.maxBuffers, len(s.buffers))
}

func (s *serial) run(_ context.Context, f *frame) error {
	for i, o := range s.buffers {
		f.elements[i] = f.bytes(o)
	}
	return s.op.Run(f.elements)
}
