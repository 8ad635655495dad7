package executor

import (
	"cmp"
	"context"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/tfir/tfir/executor/internal/batch"
	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
)

// findDivision returns the way in which threads should run fn a part each, or nil.
func (s settings) findDivision(fn *ir.FuncOp) *batch.Division {
	switch {
	case s.backend == nil || s.depth > 0:
		return nil
	case s.sharesAll:
		return batch.Even(fn, 2*s.threads)
	}
	return batch.Best(fn, s.targetFor(fn.Body.Entry()))
}

// inParts is the action that runs a [batch.Division]. It is its plan's only one, and the
// inner plans are that of a part, once for each thread.
type inParts struct {
	count   int
	strides []int // for each argument: the bytes from one part to the next
	results []operand
}

func (s settings) planParts(ctx context.Context, fn *ir.FuncOp, d *batch.Division) (*plan, error) {
	body, a := fn.Body.Entry(), &inParts{count: d.Parts}
	p := newPlanner(ctx, body, nil, s)
	for i, v := range body.Last().AllOperands() {
		result := operand{slot: p.addSlot(slot{home: inResult, result: i, size: sizeOf(v.Type())}), typ: v.Type()}
		a.results = append(a.results, result)
	}
	for _, v := range body.Last().AllOperands() {
		if err := p.checkSize(v); err != nil {
			return nil, ir.Blame(cmp.Or(v.Def(), body.Last()), err)
		}
	}
	if err := d.Apply(); err != nil {
		return nil, err
	}
	for _, arg := range body.Args() {
		if a.strides = append(a.strides, 0); d.Divides(arg) {
			a.strides[arg.Index()] = sizeOf(arg.Type())
		}
	}
	s.threads, s.hostThreads = 1, new(kernel.Threads)
	part, err := s.planWhole(ctx, fn)
	if err != nil {
		return nil, err
	}
	for range min(d.Parts, p.threads) {
		p.addInner(part)
	}
	p.steps, p.results, p.shared = []step{{action: a, op: fn, writes: slotsOf(a.results)}}, a.results, p.threads > 1
	return p.plan, p.plan.budget.admits(p.peak())
}

// parts is what a frame needs to run them.
type parts struct {
	task    worker.Task
	ctx     context.Context
	benches []bench
}

// bench is where one part at a time runs.
type bench struct {
	taken atomic.Bool
	frame *frame // is made by the thread that first needs it, and has a job of its own
	err   error
	_     cpu.CacheLinePad
}

func (a *inParts) run(ctx context.Context, f *frame) error {
	if f.parts == nil {
		f.parts = a.newParts(f)
	}
	f.parts.ctx = ctx
	err := f.job.Run(ctx, &f.parts.task, nil, nil)
	f.parts.ctx = nil
	for i := range f.parts.benches {
		if b := &f.parts.benches[i]; b.err != nil {
			err, b.err = b.err, nil
		}
	}
	return err
}

func (a *inParts) newParts(f *frame) *parts {
	benches, threads := make([]bench, len(f.plan.inner)), len(f.plan.inner)
	if f.plan.evaluates { // a run's evaluations share its workspace
		threads = 1
	}
	run := func(_ []unsafe.Pointer, _ []byte, number, _ int) {
		at := number * len(benches) / a.count // which is in the cache of the thread whose share this is
		for !benches[at].taken.CompareAndSwap(false, true) {
			at = (at + 1) % len(benches)
		}
		b := &benches[at]
		defer b.taken.Store(false)
		if b.frame == nil {
			b.frame, b.err = f.plan.inner[at].newFrame(f.parts.ctx, new(worker.Job))
		}
		if b.err == nil {
			b.err = a.runPart(f, b.frame, number)
		}
	}
	return &parts{task: worker.Singly(machine.Portable(kernel.Routine{Points: a.count, Run: run}), threads), benches: benches}
}

func (a *inParts) runPart(f, part *frame, number int) error {
	defer part.forget()
	defer part.job.Stop()
	if timed := f.timings != nil; timed != (part.timings != nil) {
		part.setTiming(timed)
	}
	for i, stride := range a.strides {
		part.addresses[i] = unsafe.Add(f.addresses[i], number*stride)
	}
	return part.runInto(f.parts.ctx, func(i int) unsafe.Pointer {
		return unsafe.Add(f.addresses[a.results[i].slot], number*sizeOf(part.plan.results[i].typ))
	})
}
