package executor

import (
	"context"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// plan is a function compiled for one set of argument shapes: steps that read and
// write slots.
type plan struct {
	params     []*ir.Type       // those of the tensors that it was compiled for; slot i is argument i
	values     []*tensor.Tensor // if not nil: those among the tensors whose values count too
	steps      []step
	slots      []slot
	results    []operand
	arenaSize  int
	budget     *budget
	workers    *kernel.Threads
	evaluates  bool     // some step does, or one of an inner plan
	hasLong    bool     // some step is long, or one of an inner plan
	shared     bool     // some step is worth several cores
	maxBuffers int      // the most that a serial op takes
	views      int      // how many operands its evaluations have
	inner      []*plan  // those of its loops and branches
	exact      *Program // if it makes assumptions: the program to run when one fails

	keeps keeps

	// updatesInPlace says for each i whether result i may be given argument i's memory.
	updatesInPlace []bool

	// Idle frames go with the next garbage collections, but for one of a program's
	// latest plan: an arena kept for each set of shapes would add up.
	frames sync.Pool
	latest atomic.Bool
	_      cpu.CacheLinePad
	spare  atomic.Pointer[frame]
	_      cpu.CacheLinePad
}

// slot is the storage of a value, and of those that are reshapes of it.
type slot struct {
	home     home
	constant *tensor.Tensor
	recipe   *recipe // if the constant is made when the plan is loaded
	size     int     // in bytes, if that is known and it is no constant
	offset   int     // in the arena
	result   int     // which one it is
}

// home is where a slot's elements are.
type home uint8

const (
	inArgument home = iota
	inConstant
	inArena
	inResult // a kernel writes straight into the caller's tensor
	inHeap   // in a tensor that an Eval returned
)

// operand is a value: a slot, seen as a type.
type operand struct {
	slot     int
	typ      *ir.Type
	reshaped bool // the slot's own tensor may have another shape
}

// step is one action of a plan, and the slots that it touches.
type step struct {
	action
	op            ir.Op // the one that is evaluated, or a kernel's main one
	writes, reads []int
	inPlace       []int // those among reads that the first of writes may take the place of
	dead          []int // the heap slots that no later step reads
	alongside     bool  // it may start before the step before it has ended
	long          bool  // it has more than the [longestStretch], and is in no course
	flops, bytes  int64
}

// action is a [launch], a [serial], a [staticLoop], a [staticBranch] or an [evaluation].
type action interface {
	run(ctx context.Context, f *frame) error
}

// bytesAt returns the elements of a value with a static, plain type, given where the slots are.
func (o operand) bytesAt(addresses []unsafe.Pointer) []byte {
	return unsafe.Slice((*byte)(addresses[o.slot]), sizeOf(o.typ))
}

func isStatic(t *ir.Type) bool { return t.Len() != ir.Dynamic && t.DType() != tensor.Invalid }

func isPlain(t *ir.Type) bool { return isStatic(t) && t.DType().IsPlain() }

// sizeOf returns the bytes of a tensor of a static type.
func sizeOf(t *ir.Type) int { return t.Len() * t.DType().Size() }

func slotsOf(operands ...[]operand) []int {
	var slots []int
	for _, list := range operands {
		for _, o := range list {
			slots = append(slots, o.slot)
		}
	}
	return slots
}

// writes reports whether a kernel writes result i, which else is copied or shared.
func (p *plan) writes(i int) bool {
	s := &p.slots[p.results[i].slot]
	return s.home == inResult && s.result == i
}

// takes reports whether the plan was compiled for args.
func (p *plan) takes(args []*tensor.Tensor) bool {
	if len(args) != len(p.params) {
		return false
	}
	for i, arg := range args {
		if arg == nil || !p.params[i].Admits(arg) || p.values != nil && p.values[i] != nil && !p.values[i].Identical(arg) {
			return false
		}
	}
	return true
}

func (p *plan) checkResults(results []*tensor.Tensor) error {
	if len(results) != len(p.results) {
		return fault.Errorf(fault.ErrBadInput, "result count is %d, want %d", len(results), len(p.results))
	}
	for i, want := range p.results {
		if err := checkTensor(results[i], want.typ); err != nil {
			return fault.Errorf(fault.ErrBadInput, "result %d %w", i, err)
		}
	}
	return nil
}
