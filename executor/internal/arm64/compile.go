// Package arm64 turns loop functions into AArch64 machine code, for NEON.
//
// A kernel is entered with its buffer addresses at x0 and its scratch memory at x1. It
// leaves alone the stack, x18, which is the platform's, and x28 to x30, where a signal
// handler expects Go's goroutine, frame and return address. It may change any other register.
package arm64

import (
	"github.com/tfir/tfir/executor/internal/codegen"
	"github.com/tfir/tfir/executor/internal/loop"
)

const vectorSize = 16

// NEON is the target. It needs nothing beyond ARMv8.0.
var NEON = loop.Target{Name: "neon", Lanes: vectorSize / 4, Registers: 32, Cache: 1 << 20}

// compiler is the [codegen.Emitter] of one function.
type compiler struct {
	assembler
	*codegen.Unit
	fn              *loop.Func
	lanes, laneSize int
	factors         []bool // by value: whether only its first lane is loaded
}

// Compile returns the machine code of f for [NEON].
func Compile(f *loop.Func, target loop.Target) loop.Object {
	if f.Long {
		target = target.WithLongLanes()
	}
	f = withPairedLoads(f, target)
	object := compile(f, target, false)
	if len(object.Code) >= jumpReach {
		object = compile(f, target, true)
	}
	return object
}

func compile(f *loop.Func, target loop.Target, far bool) loop.Object {
	c := &compiler{Unit: codegen.NewUnit(f, target), fn: f, lanes: target.Lanes, laneSize: target.LaneSize(), factors: findFactors(f)}
	c.code, c.far = make([]byte, 0, 8*len(f.Code)+256), far
	c.enter()
	c.Translate(c, generalRegisters)
	return loop.Object{Code: c.finish(c.Pool), Scratch: c.Scratch}
}

func (c *compiler) Reload(v register, from codegen.Slot) {
	c.transfer(loadLow(vectorSize), v, inSlot(from))
}

func (c *compiler) Spill(v register, to codegen.Slot) {
	c.transfer(storeLow(vectorSize), v, inSlot(to))
}

func inSlot(s codegen.Slot) address {
	if s.Pooled {
		return at(pool, s.Offset)
	}
	return at(scratch, s.Offset)
}
