package executor

import (
	"context"
	"fmt"
	"unsafe"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/executor/internal/schedule"
	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// kernels is the machine code of a plan that is being built.
type kernels struct {
	target loop.Target
	byNest map[string]*compiled // the layers of a network are much alike
	all    []*machine.Kernel
}

// compiled is a nest's kernel, and the one that packs an input for it, if any.
type compiled struct {
	number         int
	nest           string
	task, packTask worker.Task
	scattered      bool
	pack           *schedule.Pack
}

// targetFor returns the machine as the kernels of a block will find it.
func (s settings) targetFor(block *ir.Block) loop.Target {
	if s.backend == nil {
		return loop.Target{}
	}
	constants := 0
	for op := range block.Ops() {
		if fuse.IsConstant(op) && isStatic(op.ResultAt(0).Type()) {
			constants += min(sizeOf(op.ResultAt(0).Type()), s.backend.Cache)
		}
	}
	target := s.backend.Target
	target.Threads, target.Resident = s.threads, constants < target.Cache
	target.Unfused = s.unfused
	return target
}

func (p *planner) compile(k *fuse.Kernel) (*compiled, error) {
	key := k.String()
	if c, ok := p.kernels.byNest[key]; ok {
		p.listing.kernel(k, c.number, nil)
		return c, nil
	}
	lowered, err := schedule.Lower(k.Nest, p.kernels.target)
	if err != nil {
		return nil, fmt.Errorf("compiling its kernel: %w", err)
	}
	task := func(k *schedule.Kernel) worker.Task {
		code := p.backend.Compile(k.Func)
		p.kernels.all = append(p.kernels.all, code)
		return worker.NewTask(code, k.Cycles, p.threads).ByColumns(k.Band)
	}
	p.listing.kernel(k, len(p.kernels.byNest), lowered)
	c := &compiled{number: len(p.kernels.byNest), nest: key, task: task(lowered), scattered: lowered.Scattered, pack: lowered.Pack}
	if c.pack != nil {
		c.packTask = task(&c.pack.Kernel)
		c.pack.Func = nil
	}
	if p.kernels.byNest == nil {
		p.kernels.byNest = map[string]*compiled{}
	}
	p.kernels.byNest[key] = c
	return c, nil
}

// launch is the action that runs a kernel.
type launch struct {
	task      worker.Task
	meaning   string // is the same for kernels that compute the same from the same inputs
	buffers   []int  // slots, the outputs first
	copies    bool   // the kernel only copies its input, which in place is nothing
	packs     bool   // the kernel copies an input of the next into panels
	permutes  int    // if it packs every element of its input: their bytes
	portable  bool   // the kernel is Go code
	apart     bool   // it stores one part of its output, and others the rest
	scattered bool   // see [schedule.Kernel]
	shift     *fuse.Shift
	starts    []operand // of the shift

	course *worker.Course // if it runs in one
	number int            // there
}

// addKernel adds the steps that run k into the slots outputs.
func (p *planner) addKernel(k *fuse.Kernel, outputs ...int) error {
	c, err := p.compile(k)
	if err != nil {
		return err
	}
	l := &launch{task: c.task, meaning: c.nest, copies: k.CopiesAll(), apart: k.Apart, scattered: c.scattered, shift: k.Shift}
	for _, border := range k.Borders {
		fill, err := p.compile(border)
		if err != nil {
			return err
		}
		extent, all := border.Extent(), float64(k.Buffers[0].Len)
		l.task = l.task.With(fill.task, float64(extent.First)/all, float64(extent.Last+1)/all)
	}
	l.buffers = append(slices.Clone(outputs), slotsOf(p.operandsOf(k.Inputs))...)
	s := step{action: l, op: k.Main, writes: outputs, flops: k.Flops(), bytes: k.Bytes()}
	stillNeeded := map[int]bool{}
	for i := len(outputs); i < len(l.buffers); i++ {
		stillNeeded[l.buffers[i]] = stillNeeded[l.buffers[i]] || k.Shift != nil || !k.Overwrites(i)
	}
	for _, input := range l.buffers[len(outputs):] {
		if !stillNeeded[input] {
			s.inPlace = append(s.inPlace, input)
		}
	}
	if c.pack != nil {
		input := k.Buffers[c.pack.Input]
		size := c.pack.Len * input.Size
		source, packed := l.buffers[c.pack.Input], p.addSlot(slot{home: inArena, size: size})
		packing := &launch{task: c.packTask, meaning: c.pack.Layout, buffers: []int{packed, source}, packs: true}
		if c.pack.Whole && input.Size >= 4 { // the vault numbers its words to undo it
			packing.permutes = input.Size * input.Len
		}
		p.addLaunch(step{action: packing, op: k.Main, writes: []int{packed}, bytes: 2 * int64(size)})
		p.precompute(nil)
		if l.buffers = append(l.buffers, packed); c.pack.Replaces {
			l.buffers[c.pack.Input] = packed
		}
	}
	if k.Shift != nil {
		l.starts = p.operandsOf(k.Shift.Starts)
	}
	p.addLaunch(s)
	return nil
}

func (p *planner) addLaunch(s step) {
	l := s.action.(*launch)
	s.reads = append(slotsOf(l.starts), l.buffers[len(s.writes):]...)
	s.long = l.task.Stretch() > p.stretch
	p.addStep(s)
}

func (l *launch) run(ctx context.Context, f *frame) error {
	if l.course != nil {
		return f.job.Step(ctx, l.course, l.number, f.addresses)
	}
	return l.runAt(ctx, f.job, f.addresses)
}

func (l *launch) runAt(ctx context.Context, job *worker.Job, addresses []unsafe.Pointer) error {
	return job.Run(ctx, &l.task, l, addresses)
}

// Bind implements [worker.Binder], for a frame's addresses.
func (l *launch) Bind(addresses, buffers []unsafe.Pointer) ([]unsafe.Pointer, bool) {
	for _, slot := range l.buffers {
		buffers = append(buffers, addresses[slot])
	}
	if l.copies && buffers[0] == buffers[1] {
		return buffers, false
	}
	for d, start := range l.starts {
		var first int64
		if at := addresses[start.slot]; start.typ.DType() == tensor.I32 {
			first = int64(*(*int32)(at))
		} else {
			first = *(*int64)(at)
		}
		buffers[l.shift.Buffer] = unsafe.Add(buffers[l.shift.Buffer], l.shift.Bytes(d, first))
	}
	return buffers, true
}
