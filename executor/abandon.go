package executor

import (
	"context"
	"unsafe"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/internal/aside"
	"github.com/tfir/tfir/internal/bulk"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// Passes and Eval methods look at a context seldom or never, and a kernel only between its
// points. So that a run ends with its context all the same, what may be slow is done on a
// goroutine that the run can abandon. The run's frames are then kept until that work has ended.
// The caller's tensors cannot be, so the work is given copies that stand in for them.

// abandonment is what a run needs for that.
type abandonment struct {
	callers    []*tensor.Tensor // the caller's tensors, and the members of tuples among them
	stragglers aside.Stragglers // unless the context has them already
}

// mayAbandon reports whether the caller can cancel the run. If only its replicas can, by
// failing, they wait for each other.
func mayAbandon(ctx context.Context) bool {
	w := workspaceOf(ctx)
	return w != nil && w.abandonment != nil
}

// specializeAside is [Program.specialize] that returns as soon as ctx ends.
func (p *Program) specializeAside(ctx context.Context, args []*tensor.Tensor) (_ *plan, err error) {
	args = slices.Clone(args)
	for i, key := range p.keys {
		if key == byValue {
			if args[i], err = bulk.Clone(ctx, args[i]); err != nil {
				return nil, err
			}
		}
	}
	return aside.Do(ctx, "the compiler", func() (*plan, error) { return p.specialize(ctx, args) })
}

// standIn replaces by copies those of the tensors that lie in the caller's memory. They count
// towards the limit until [frame.dropStandIns], so that abandoned work cannot pile up.
func (f *frame) standIn(ctx context.Context, tensors []*tensor.Tensor) error {
	w := workspaceOf(ctx)
	for i, t := range tensors {
		if !slices.ContainsFunc(w.callers, func(theirs *tensor.Tensor) bool { return refersTo(t, kernel.Memory(theirs)) }) {
			continue
		}
		size, err := bulk.Size(ctx, t)
		if err == nil {
			err = f.plan.budget.Take("a copy of its operand", size)
		}
		if err != nil {
			return err
		}
		f.standIns += size
		if tensors[i], err = bulk.Clone(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

func (f *frame) dropStandIns() {
	f.plan.budget.Give(f.standIns)
	f.standIns = 0
}

// appendFlattened appends the tensors and their members, but for those that are nil.
func appendFlattened(list, tensors []*tensor.Tensor) []*tensor.Tensor {
	for _, t := range tensors {
		if t == nil {
			continue
		}
		if list = append(list, t); bulk.HasMembers(t) {
			list = appendFlattened(list, tensor.Data[*tensor.Tensor](t))
		}
	}
	return list
}

// longestStretch is the most cycles for which a step that cannot be interrupted runs on its
// caller's goroutine.
const longestStretch = 4_000_000

// movable is an action that needs nothing of a frame but the addresses of its slots.
type movable interface {
	runAt(ctx context.Context, job *worker.Job, addresses []unsafe.Pointer) error
}

// runAside does a step that has a longer stretch, and is [movable].
func (f *frame) runAside(ctx context.Context, s *step) error {
	// Slots that are updated in place have one address, and so one copy.
	var originals []*tensor.Tensor
	place := func(slot int) int {
		return slices.IndexFunc(originals, func(t *tensor.Tensor) bool { return address(t) == f.addresses[slot] })
	}
	touched := slices.DeleteFunc(s.touched(), func(slot int) bool { return f.plan.slots[slot].home == inConstant })
	slices.SortFunc(touched, func(a, b int) int { return f.plan.slots[b].size - f.plan.slots[a].size })
	for _, slot := range touched {
		if size := f.plan.slots[slot].size; size > 0 && place(slot) < 0 {
			originals = append(originals, tensor.Vector(unsafe.Slice((*byte)(f.addresses[slot]), size)...))
		}
	}
	copies, addresses := slices.Clone(originals), slices.Clone(f.addresses)
	if err := f.standIn(ctx, copies); err != nil {
		return ir.Blame(s.op, err)
	}
	for _, slot := range touched {
		if at := place(slot); at >= 0 {
			addresses[slot] = address(copies[at])
		}
	}
	_, err := aside.DoInRun(ctx, "a kernel", func() (struct{}, error) {
		return struct{}{}, s.action.(movable).runAt(ctx, new(worker.Job), addresses)
	})
	for _, slot := range s.writes {
		if at := place(slot); err == nil && at >= 0 && copies[at] != originals[at] {
			err = bulk.Copy(ctx, originals[at].Bytes(), copies[at].Bytes())
		}
	}
	if err == nil {
		f.dropStandIns()
	}
	return err
}
