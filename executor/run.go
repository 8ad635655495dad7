package executor

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unsafe"

	"github.com/tfir/tfir/executor/internal/optimize"
	"github.com/tfir/tfir/executor/internal/pages"
	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/internal/preempt"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// frame is the memory of one run at a time.
type frame struct {
	plan      *plan
	arena     *pages.Block
	tensors   []*tensor.Tensor // by slot, but for those that kernels write
	addresses []unsafe.Pointer // by slot
	charged   []int64          // by slot: the bytes taken from the budget for an evaluated result
	buffers   []unsafe.Pointer // of the kernel that is running
	elements  [][]byte         // of the serial op that is running
	operands  []*tensor.Tensor // of the op that is being evaluated
	env       ir.Env           // of the run's evaluations
	views     []*tensor.Tensor // of the arena, by the number of an evaluation's operand
	inner     []*frame         // for the plan's inner ones, once they have run
	timings   []timing         // by step, while a profile is taken
	borrowed  []int            // the slots that refer to memory which is not the plan's
	counted   bool             // whether the run is one that the workers give way to
	pooled    bool             // whether it was last idle in the pool
	job       worker.Job
}

// acquire returns an idle frame. Short runs on several cores write no memory in common for
// it: each but one finds its own in the pool.
func (p *plan) acquire() (*frame, error) {
	if err := p.budget.take("the buffers of a run", p.countedFrameSize()); err != nil {
		return nil, err
	}
	f, pooled := p.frames.Get().(*frame)
	if !pooled {
		if f = p.spare.Swap(nil); f == nil {
			f = p.newFrame()
		}
	}
	f.pooled = pooled
	return f, nil
}

func (p *plan) newFrame() *frame {
	f := &frame{
		plan:      p,
		arena:     pages.New(p.arenaSize),
		tensors:   make([]*tensor.Tensor, len(p.slots)),
		addresses: make([]unsafe.Pointer, len(p.slots)),
		charged:   make([]int64, len(p.slots)),
		views:     make([]*tensor.Tensor, p.views),
		buffers:   make([]unsafe.Pointer, p.maxBuffers),
		inner:     make([]*frame, len(p.inner)),
		elements:  make([][]byte, p.maxBuffers),
	}
	for n, s := range p.slots {
		switch {
		case s.home == inArena:
			f.addresses[n] = unsafe.Pointer(&f.arena.Bytes()[s.offset])
		case s.home != inConstant:
			f.borrowed = append(f.borrowed, n)
		case s.constant != nil:
			f.set(n, s.constant)
		}
	}
	return f
}

func (p *plan) release(f *frame) {
	f.forget()
	p.budget.give(p.countedFrameSize())
	if f.pooled || !p.latest.Load() || !p.spare.CompareAndSwap(nil, f) {
		p.frames.Put(f)
	}
}

// forget drops the frame's references to memory that is not its own.
func (f *frame) forget() {
	for _, n := range f.borrowed {
		f.drop(n)
	}
	clear(f.buffers)
	clear(f.elements)
	f.env = ir.Env{}
	for _, inner := range f.inner {
		if inner != nil {
			inner.forget()
		}
	}
}

// supersede makes p its program's latest plan in place of old, which may be nil.
func (p *plan) supersede(old *plan) {
	if old != nil {
		old.latest.Store(false)
		if f := old.spare.Swap(nil); f != nil {
			old.frames.Put(f)
		}
	}
	p.latest.Store(true)
}

func (f *frame) set(slot int, t *tensor.Tensor) { f.tensors[slot], f.addresses[slot] = t, address(t) }

func address(t *tensor.Tensor) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(t.Bytes())) }

// tensor returns a value. It shares the frame's memory.
func (f *frame) tensor(o operand) *tensor.Tensor {
	if t := f.tensors[o.slot]; t != nil && !o.reshaped {
		return t
	}
	t, _ := tensor.FromBytes(o.typ.DType(), f.bytes(o), o.typ.Dims()...)
	return t
}

// bytes returns the elements of a value with a static, plain type.
func (f *frame) bytes(o operand) []byte {
	return unsafe.Slice((*byte)(f.addresses[o.slot]), sizeOf(o.typ))
}

// newResults returns tensors for the results that kernels write, and nil for the others.
// The caller gives their size back to the budget.
func (p *plan) newResults() (results []*tensor.Tensor, size int64, err error) {
	for i, result := range p.results {
		if p.writes(i) {
			size += int64(sizeOf(result.typ))
		}
	}
	if err := p.budget.take("the results", size); err != nil {
		return nil, 0, err
	}
	results = make([]*tensor.Tensor, len(p.results))
	for i, result := range p.results {
		if p.writes(i) {
			results[i] = tensor.Zeros(result.typ.DType(), result.typ.Dims()...)
		}
	}
	return results, size, nil
}

// unshare replaces by copies the results that no kernel wrote.
func (p *plan) unshare(results []*tensor.Tensor) error {
	var size int64
	defer func() { p.budget.give(size) }()
	for i, t := range results {
		if p.writes(i) {
			continue
		}
		if err := p.budget.take("the results", t.Size()); err != nil {
			return err
		}
		results[i], size = kernel.CloneDeep(t), size+t.Size()
	}
	return nil
}

// runFresh is run into new tensors.
func (p *plan) runFresh(ctx context.Context, args []*tensor.Tensor) ([]*tensor.Tensor, error) {
	results, size, err := p.newResults()
	if err != nil {
		return nil, err
	}
	defer p.budget.give(size)
	if err := p.run(ctx, results, args); err != nil {
		return nil, err
	}
	return results, nil
}

// run computes results, which overlap neither args nor each other. One that no kernel
// writes may be nil, and is then set to the tensor that holds it.
func (p *plan) run(ctx context.Context, results, args []*tensor.Tensor) error {
	f, err := p.acquire()
	if err != nil {
		return err
	}
	defer p.release(f)
	err = f.call(ctx, results, args)
	if !p.mustRepeat(err) {
		return err
	}
	exact, err := p.exact.evaluate(ctx, args)
	for i := 0; err == nil && i < len(exact); i++ {
		err = deliver(results, i, exact[i])
	}
	return err
}

// mustRepeat reports whether err says that the plan's assumptions do not hold.
func (p *plan) mustRepeat(err error) bool {
	return err != nil && p.exact != nil && errors.Is(err, optimize.ErrAssumption)
}

// call is run in this frame, and as long as the plan's assumptions hold.
func (f *frame) call(ctx context.Context, results, args []*tensor.Tensor) (err error) {
	defer fault.Recover(&err, "a kernel")
	p, ctx := f.plan, preempt.Context(ctx)
	if err := ctx.Err(); err != nil {
		return err
	}
	if p.shared {
		worker.Enter()
		defer worker.Leave()
	}
	f.counted = p.shared
	for i, arg := range args {
		f.set(i, arg)
	}
	for i, result := range p.results {
		if p.writes(i) {
			f.addresses[result.slot] = address(results[i])
		}
	}
	if err := f.runSteps(ctx); err != nil {
		return err
	}
	for i, result := range p.results {
		switch {
		case p.writes(i):
		case results[i] != nil && (result.reshaped || f.tensors[result.slot] == nil):
			copy(results[i].Bytes(), f.bytes(result))
		default:
			if err := deliver(results, i, f.tensor(result)); err != nil {
				return err
			}
		}
	}
	return nil
}

// deliver makes t result i, by copying it if there is a tensor for that.
func deliver(results []*tensor.Tensor, i int, t *tensor.Tensor) error {
	if results[i] == nil {
		results[i] = t
	} else if err := results[i].CopyFrom(t); err != nil {
		return fmt.Errorf("result %d: %w", i, err)
	}
	return nil
}

func (f *frame) runSteps(ctx context.Context) error {
	var start time.Time
	for i := range f.plan.steps {
		s := &f.plan.steps[i]
		if f.timings != nil {
			start = time.Now()
		}
		if err := s.run(ctx, f); err != nil {
			return err
		}
		for _, slot := range s.dead {
			f.drop(slot)
		}
		if f.timings != nil {
			f.timings[i] = timing{f.timings[i].runs + 1, f.timings[i].total + time.Since(start)}
		}
	}
	return nil
}
