package executor

import (
	"sync/atomic"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
)

// budget counts the bytes of a program's tensors against [Options.MaxMemory]. Go ends the
// process when an allocation fails, so memory is taken from it before it is allocated.
type budget struct {
	limit int64
	used  atomic.Int64
}

// take counts size, which may be negative, unless that is past the limit.
func (b *budget) take(what string, size int64) error {
	if size == 0 {
		return nil
	}
	if used := b.used.Add(size); size > 0 && used > b.limit {
		b.give(size)
		return fault.Errorf(fault.ErrLimit, "%s would take %d bytes, and %d are in use, of the limit of %d", what, size, used-size, b.limit)
	}
	return nil
}

func (b *budget) give(size int64) {
	if size != 0 {
		b.used.Add(-size)
	}
}

// admits reports a need that is past the limit, whatever else holds memory.
func (b *budget) admits(need int64) error {
	if need > b.limit {
		return fault.Errorf(fault.ErrLimit, "a run would take %d bytes, which is past the limit of %d", need, b.limit)
	}
	return nil
}

// admitsWork reports results that an Eval cannot be trusted with. Many compute in 64
// bits whatever the dtype. That is not counted, but the machine must have room for it.
func (b *budget) admitsWork(elements int64) error {
	if elements > max(b.limit, ir.DefaultMaxMemory())/8 {
		return fault.Errorf(fault.ErrLimit, "%d elements are too many for an op without a kernel", elements)
	}
	return nil
}

func (b *budget) left() int64 { return b.limit - b.used.Load() }

// sizeOfWeights returns the bytes that the constants in root store.
func sizeOfWeights(root ir.Op) (size int64) {
	met := map[*ir.DenseAttr]bool{}
	for op := range ir.Walk(root) {
		if op.NumResults() != 1 {
			continue
		}
		if value, ok := ir.DenseValue(op.ResultAt(0)); ok && !met[value] {
			if _, splat := value.Splat(); !splat {
				size, met[value] = size+value.Tensor().Size(), true
			}
		}
	}
	return size
}

// frameSize returns the bytes of the arenas that one run needs.
func (p *plan) frameSize() int64 {
	size := int64(p.arenaSize)
	for _, inner := range p.inner {
		size += inner.frameSize()
	}
	return size
}

// countedFrameSize leaves out arenas so small that counting them would slow concurrent runs.
func (p *plan) countedFrameSize() int64 {
	if size := p.frameSize(); size > p.budget.limit>>16 {
		return size
	}
	return 0
}

// peak returns the most bytes that a run holds at once, as far as shapes tell.
func (p *plan) peak() int64 {
	var held, most int64
	live := make([]bool, len(p.slots))
	for i := range p.steps {
		for _, n := range p.steps[i].writes {
			if s := &p.slots[n]; !live[n] && (s.home == inHeap || s.home == inResult) {
				held, live[n] = held+int64(s.size), true
			}
		}
		most = max(most, held)
		for _, n := range p.steps[i].dead {
			if live[n] {
				held, live[n] = held-int64(p.slots[n].size), false
			}
		}
	}
	return most + p.frameSize()
}

// charge makes size the bytes that the frame counts for an evaluated slot, unless they are
// so few that counting them would slow runs.
func (f *frame) charge(slot int, size int64) error {
	if size <= f.plan.budget.limit>>20 && f.charged[slot] == 0 {
		return nil
	}
	err := f.plan.budget.take("its result", size-f.charged[slot])
	if err == nil {
		f.charged[slot] = size
	}
	return err
}

// drop lets go of a slot that is not the plan's own memory.
func (f *frame) drop(slot int) {
	f.plan.budget.give(f.charged[slot])
	f.tensors[slot], f.addresses[slot], f.charged[slot] = nil, nil, 0
}
