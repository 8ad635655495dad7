package executor

import (
	"runtime"
	"sync/atomic"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
)

// budget counts the bytes of a program's tensors against [Options.MaxMemory]. Go ends the
// process when an allocation fails, so memory is taken from it before it is allocated.
// It is an [ir.MemoryPool].
type budget struct {
	limit int64
	used  atomic.Int64
	state func() int64 // [Options.StateSize]

	planned atomic.Int64 // about the bytes of the plans themselves, which are bounded apart
}

// Left returns the bytes that nothing holds.
func (b *budget) Left() int64 { return b.limit - b.used.Load() - b.state() }

// Take counts size, which may be negative, unless that is past the limit.
func (b *budget) Take(what string, size int64) error {
	if size == 0 {
		return nil
	}
	if used := b.used.Add(size) + b.state(); size > 0 && used > b.limit {
		b.Give(size)
		return fault.Errorf(fault.ErrLimit, "%s would take %d bytes, and %d are in use, of the limit of %d", what, size, used-size, b.limit)
	}
	return nil
}

// Give undoes [budget.Take].
func (b *budget) Give(size int64) {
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

// sizeOfWeights returns the bytes that the constants in root store.
func sizeOfWeights(root ir.Op) (size int64) {
	for weight := range ir.Weights(root) {
		size += weight.Size()
	}
	return size
}

// holdConstant counts so many bytes for as long as the plan lives.
func (p *plan) holdConstant(size int64) error {
	err := p.budget.Take("a constant", size)
	if err == nil {
		runtime.AddCleanup(p, p.budget.Give, size)
	}
	return err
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
	err := f.plan.budget.Take("its result", size-f.charged[slot])
	if err == nil {
		f.charged[slot] = size
	}
	return err
}

// drop lets go of a slot that is not the plan's own memory.
func (f *frame) drop(slot int) {
	f.plan.budget.Give(f.charged[slot])
	f.tensors[slot], f.addresses[slot], f.charged[slot] = nil, nil, 0
}
