// Package codegen is the part of a back end that is the same for every instruction set.
// It lays out the scratch memory and the constants, gives pointers and counters their
// homes, spills vectors, and turns loops and branches into jumps. What is left for an
// [Emitter] is to select instructions and encode them.
package codegen

import (
	"encoding/binary"
	"unsafe"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/regalloc"
)

// Unit is one function's translation.
type Unit struct {
	Constants map[loop.Value]int // the bits of each [loop.Const]
	Homes     []Integer          // by stream
	Pool      []byte             // constant vectors, which the emitter places after its code
	Scratch   int                // bytes of scratch memory handed out so far

	fn      *loop.Func
	target  loop.Target
	emit    Emitter
	pooled  map[string]Slot
	slots   map[loop.Value]Slot // of the spilled values
	streams loop.Streams

	counters  [loop.MaxVars]Integer
	remaining Integer // how many points the call has yet to compute
	open      []opened
	exits     []Label
}

// NewUnit prepares the translation of f, for the target as f sees it.
func NewUnit(f *loop.Func, target loop.Target) *Unit {
	u := &Unit{
		Constants: map[loop.Value]int{}, Scratch: loop.Align(int(unsafe.Sizeof(loop.Header{}))),
		fn: f, target: target, pooled: map[string]Slot{}, slots: map[loop.Value]Slot{}, streams: loop.FindStreams(f),
	}
	for _, in := range f.Code {
		if in.Op == loop.Const {
			u.Constants[in.Dst] = in.Imm
		}
	}
	return u
}

// Translate emits the function up to its return. Pointers and counters get the given
// general registers, the most used first.
func (u *Unit) Translate(emit Emitter, general []int8) {
	u.emit = emit
	allocation := regalloc.Allocate(u.fn, u.target.Registers, emit.Needs)
	u.placeIntegers(general)
	u.startIntegers()
	var o Operation
	for i := range u.fn.Code {
		if in := &u.fn.Code[i]; in.Op <= loop.End {
			u.control(i)
		} else {
			o = Operation{Instr: in, Step: allocation.Steps[i], Stream: u.streams.Of[i]}
			u.operation(&o, allocation.Spilled)
		}
	}
	u.land(u.exits...)
}

// operation emits an operation, with the loads and the store of spilled values.
func (u *Unit) operation(o *Operation, spilled []bool) {
	if o.Op == loop.Const && spilled[o.Dst] {
		return
	}
	for n, v := range o.Args {
		if spilled[v] && o.Step.Args[n] != regalloc.InMemory {
			u.emit.Reload(o.Step.Args[n], u.SlotOf(v))
		}
	}
	if o.Op == loop.While {
		u.leaveUnless(o.Step.Args[0])
	} else {
		u.emit.Operation(o)
	}
	if spilled[o.Dst] {
		u.emit.Spill(o.Step.Dst, u.SlotOf(o.Dst))
	}
}

// Reserve returns the offset of a new part of the scratch memory.
func (u *Unit) Reserve(size int) int {
	start := u.Scratch
	u.Scratch += loop.Align(size)
	return start
}

// SlotOf returns where a spilled value lives. A constant needs no slot of its own.
func (u *Unit) SlotOf(v loop.Value) Slot {
	slot, ok := u.slots[v]
	if !ok {
		if bits, constant := u.Constants[v]; constant {
			slot = u.Splat(bits)
		} else {
			slot.Offset = u.Reserve(u.target.LaneSize() * u.target.Lanes)
		}
		u.slots[v] = slot
	}
	return slot
}

// Table returns a constant vector.
func (u *Unit) Table(lane func(i int) int) Slot {
	data := make([]byte, 0, loop.Alignment+8)
	for i := range u.target.Lanes {
		data = binary.LittleEndian.AppendUint64(data, uint64(lane(i)))[:len(data)+u.target.LaneSize()]
	}
	return u.Constant(data)
}

// Constant returns the vector of these bytes.
func (u *Unit) Constant(data []byte) Slot {
	slot, ok := u.pooled[string(data)]
	if !ok {
		slot = Slot{Offset: len(u.Pool), Pooled: true}
		u.pooled[string(data)], u.Pool = slot, append(u.Pool, data...)
	}
	return slot
}

// Splat returns a constant vector with these bits in every lane.
func (u *Unit) Splat(bits int) Slot { return u.Table(func(int) int { return bits }) }
