package codegen

import (
	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/regalloc"
)

// Emitter is what an instruction set has to supply.
type Emitter interface {
	Vectors
	Integers
	Jumps
}

// Vectors emits what works on vector registers.
type Vectors interface {
	// Needs says what Operation relies on.
	Needs(*loop.Instr) regalloc.Needs
	// Operation emits an instruction that is not control flow. It panics if it has none for it.
	Operation(*Operation)
	Reload(register int8, from Slot)
	Spill(register int8, to Slot)
}

// Operation is an instruction with its registers. The result may be in the register
// of an operand, so a sequence writes it only when it has read them for the last time.
type Operation struct {
	*loop.Instr
	Step   regalloc.Step
	Stream int // of its access
}

// Slot is where a vector lives in memory: so many bytes into the scratch memory, or into the pool.
type Slot struct {
	Offset int
	Pooled bool
}

// Integer is where a pointer or a counter lives: in a general register or, if that is
// [regalloc.InMemory], so many bytes into the scratch memory.
type Integer struct {
	Register int8
	Offset   int
}

// Integers emits what works on pointers and counters.
type Integers interface {
	// PointToBuffer takes the nth of the addresses that the call was given. It is used only
	// before anything but Set and PointToScratch.
	PointToBuffer(to Integer, n int)
	PointToScratch(to Integer, offset int)
	Set(to Integer, n int)
	Copy(to, from Integer)
	Add(to Integer, n int)
	AddProduct(to, factor Integer, n int)
}

// Label is a place in the code. A jump is known by the label just after it.
type Label int

// Condition is when a jump is taken.
type Condition uint8

// The conditions. Integers are compared as unsigned.
const (
	Always Condition = iota
	IfZero
	IfNotZero
	IfBelow
	IfNotBelow
)

// Jumps emits control flow.
type Jumps interface {
	// These three set the condition for the Jump that follows.
	CountDown(counter Integer)
	Compare(counter Integer, n int)
	TestFirstLane(register int8)

	// Jump emits a jump that Aim has yet to give a target.
	Jump(when Condition) Label
	Aim(jump, target Label)
	// Here returns a target at the end of the code.
	Here() Label
	// Align pads the code with no-ops to a multiple of n bytes.
	Align(n int)
}
