package ir

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/tensor"
)

// Go ends the process when an allocation fails, so an evaluation asks for memory first.

// DefaultMaxMemory returns the bytes that a new [Env] allows: 16 GiB or, on Linux, half of the
// machine's or container's memory or a quarter of what `ulimit -v` allows, if that is less.
func DefaultMaxMemory() int64 { return hostmemory.Budget() }

// MemoryPool is a limit that concurrent evaluations share.
type MemoryPool interface {
	// Left returns the bytes that may be taken now.
	Left() int64
	// Take counts size for the named thing, or refuses with a [fault.ErrLimit].
	Take(what string, size int64) error
	// Give undoes Take.
	Give(size int64)
}

// Workspacer is an [Evaluator] that says how much memory to reserve for it. Any other gets
// room to widen its operands and results to 64 bits.
type Workspacer interface {
	// Workspace returns about the most bytes that Eval takes for in, but for results whose
	// shapes Infer tells and for what it asks [Env.Reserve] for.
	Workspace(in []*tensor.Tensor) int64
}

// SetMaxMemory sets the limit of [Env.CheckSize] and [Env.Reserve]. Nested environments
// inherit it, less the results that [Env.Run] holds around them.
func (e *Env) SetMaxMemory(limit int64) { e.limit = limit }

// ShareMemory sets the limit to what pool has left, and makes [Env.Reserve] take from that.
func (e *Env) ShareMemory(pool MemoryPool) { e.limit, e.pool = pool.Left(), pool }

// Reserve sets aside size bytes until the op that is being evaluated returns, or refuses with
// a [fault.ErrLimit]. An op calls it before it makes something whose size it reads from data.
func (e *Env) Reserve(size int64) error {
	if err := e.announceIfRepeatable(size); err != nil {
		return err
	}
	return e.reserve(size)
}

// reserveWorkspace is [Env.Reserve] before the op has begun.
func (e *Env) reserveWorkspace(size int64) error {
	if err := e.Announce(size); err != nil {
		return err
	}
	return e.reserve(size)
}

func (e *Env) reserve(size int64) error {
	const pettyPart = 64 // of what is left, for which small runs need not write to the pool
	switch {
	case size > max(e.limit, 0):
		return fault.Errorf(fault.ErrLimit, "it would take %d bytes, and the limit of memory leaves %d", size, max(e.limit, 0))
	case size <= max(e.limit, 0)/pettyPart:
		return nil
	case e.pool != nil:
		if err := e.pool.Take("its work", size); err != nil {
			return err
		}
	}
	e.limit, e.reserved = e.limit-size, e.reserved+size
	return nil
}

// ReserveFor is [Env.CheckSize] and then [Env.Reserve] for a tensor of a static type.
func (e *Env) ReserveFor(t *Type) error {
	if err := e.CheckSize(t); err != nil {
		return err
	}
	return e.Reserve(int64(t.Len()) * int64(t.DType().Size()))
}

func (e *Env) releaseTo(reserved int64) {
	size := e.reserved - reserved
	if size == 0 {
		return
	}
	if e.limit, e.reserved = e.limit+size, reserved; e.pool != nil {
		e.pool.Give(size)
	}
}

// CheckSize reports a static type whose tensors are too large for the run.
func (e *Env) CheckSize(t *Type) error {
	if err := CheckSize(t, e.limit); err != nil || e.haste == nil || !t.Static() {
		return err
	}
	return e.announceIfRepeatable(int64(t.Len()) * wide)
}

// CheckSize reports a static type whose tensors take more than limit bytes.
func CheckSize(t *Type, limit int64) error {
	if t.Static() && (t.Len() == Dynamic || int64(t.Len())*int64(max(t.DType().Size(), 1)) > limit) {
		return fault.Errorf(fault.ErrLimit, "a %v is larger than the %d bytes that the limit of memory leaves", t, max(limit, 0))
	}
	return nil
}

// workspaceOf returns the bytes to reserve for evaluating op.
func workspaceOf(op Op, in []*tensor.Tensor) (size int64) {
	if w, ok := op.(Workspacer); ok {
		return w.Workspace(in)
	}
	const negligible = 1 << 20
	o := op.base()
	for i := range o.results {
		size += widening(o.results[i].typ.dtype, o.results[i].typ.Len())
	}
	operands := int64(0)
	for _, t := range in {
		operands += wideningOf(t)
	}
	if size+operands <= negligible || Delegates(op) {
		return 0
	}
	for i, t := range in {
		if t.Len() == 0 || !isWeight(op.OperandAt(i)) { // which is mostly read in part, and is as large as its file
			size += wideningOf(t)
		}
	}
	return size
}

const wide = 8 // bytes

func widening(dtype tensor.DType, elements int) int64 {
	const beyondAnyLimit = 1 << 40 // and small enough to be added up
	return min(int64(max(elements, 0)), beyondAnyLimit) * int64(max(wide-dtype.Size(), 0))
}

// wideningOf takes an empty tensor for its longest dimension, since ops keep tables of rows.
func wideningOf(t *tensor.Tensor) int64 {
	if t.Len() > 0 {
		return widening(t.DType(), t.Len())
	}
	return widening(tensor.Bool, slices.Max(t.Shape()))
}

func isWeight(v *Value) bool {
	value, constant := DenseValue(v)
	return constant && value.splat == nil
}

// Delegates reports whether op leaves its work on arrays to the ops of its callee or of its
// regions, as a loop does and a reduction does not.
func Delegates(op Op) bool {
	isArray := func(v *Value) bool { return v.Type().Rank() != 0 }
	_, calls := op.(Caller)
	return calls || slices.ContainsFunc(op.AllRegions(), func(r *Region) bool {
		entry := r.Entry()
		return entry == nil || len(entry.Args()) == 0 || slices.ContainsFunc(entry.Args(), isArray)
	})
}
