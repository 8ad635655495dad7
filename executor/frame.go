package executor

import (
	"context"
	"unsafe"

	"github.com/tfir/tfir/executor/internal/pages"
	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/internal/aside"
	"github.com/tfir/tfir/internal/bulk"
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
	elements  [][]byte         // of the serial op that is running
	operands  []*tensor.Tensor // of the op that is being evaluated
	env       ir.Env           // of the run's evaluations
	abandons  bool             // see [mayAbandon]
	haste     ir.Haste         // of the op that is being evaluated
	standIns  int64            // the bytes taken from the budget for copies of the caller's tensors
	views     []*tensor.Tensor // of the arena, by the number of an evaluation's operand
	fits      map[string]int64 // the bytes of the results of open shapes, by an evaluation and its operands' shapes
	inner     []*frame         // for the plan's inner ones, once they have run
	parts     *parts           // in their place, if it runs in parts
	timings   []timing         // by step, while a profile is taken
	borrowed  []int            // the slots that refer to memory which is not the plan's
	counted   bool             // whether the run is one that the workers give way to
	finished  bool             // whether the run has gone to its end
	pooled    bool             // whether it was last idle in the pool
	job       *worker.Job      // is shared with the inner frames
}

// acquire returns an idle frame. Short runs on several cores write no memory in common for
// it: each but one finds its own in the pool.
func (p *plan) acquire(ctx context.Context) (_ *frame, err error) {
	if err := p.budget.Take("the buffers of a run", p.countedFrameSize()); err != nil {
		return nil, err
	}
	f, pooled := p.frames.Get().(*frame)
	if !pooled {
		if f = p.spare.Swap(nil); f == nil {
			if f, err = p.newFrame(ctx, new(worker.Job)); err != nil {
				p.budget.Give(p.countedFrameSize())
				return nil, err
			}
		}
	}
	f.pooled, f.finished = pooled, false
	return f, nil
}

func (p *plan) newFrame(ctx context.Context, job *worker.Job) (f *frame, err error) {
	if !bulk.IsLarge(ctx, int64(p.arenaSize)) {
		f = p.allocateFrame(job)
	} else {
		f, err = aside.Do(ctx, "an allocation", func() (*frame, error) { return p.allocateFrame(job), nil })
	}
	if err == nil && p.arenaSize >= pages.Huge {
		err = pages.Populate(ctx, p.workers, f.arena.Bytes())
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (p *plan) allocateFrame(job *worker.Job) *frame {
	f := &frame{
		plan:      p,
		job:       job,
		arena:     pages.New(p.arenaSize),
		tensors:   make([]*tensor.Tensor, len(p.slots)),
		addresses: make([]unsafe.Pointer, len(p.slots)),
		charged:   make([]int64, len(p.slots)),
		views:     make([]*tensor.Tensor, p.views),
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

// release makes f idle, once any work that its run has abandoned has ended.
func (p *plan) release(ctx context.Context, f *frame) {
	if f.finished {
		p.recycle(f)
	} else {
		aside.StragglersOf(ctx).After(func() { p.recycle(f) })
	}
}

func (p *plan) recycle(f *frame) {
	f.forget()
	p.budget.Give(p.countedFrameSize())
	if f.pooled || !p.latest.Load() || !p.spare.CompareAndSwap(nil, f) {
		p.frames.Put(f)
	}
}

// forget drops the frame's references to memory that is not its own.
func (f *frame) forget() {
	for _, n := range f.borrowed {
		f.drop(n)
	}
	f.dropStandIns()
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
func (f *frame) bytes(o operand) []byte { return o.bytesAt(f.addresses) }
