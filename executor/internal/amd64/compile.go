// Package amd64 turns loop functions into x86-64 machine code, for AVX2 with FMA
// or for AVX-512.
//
// A kernel is entered with its buffer addresses at rax and its scratch memory at
// rdi. It does not touch the stack, rbp or rsp, and may change any other register.
package amd64

import (
	"cmp"

	"github.com/tfir/tfir/executor/internal/codegen"
	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/regalloc"
)

// The targets. AVX2 needs FMA and F16C, and AVX512 needs the F and DQ extensions.
var (
	AVX2   = loop.Target{Name: "avx2", Lanes: 8, Registers: 16, Cache: 512 << 10, HasPermute: true}
	AVX512 = loop.Target{Name: "avx512", Lanes: 16, Registers: 32, Cache: 1 << 20, HasPermute: true, HasScale: true, HasLongs: true}
)

// compiler is the [codegen.Emitter] of one function.
type compiler struct {
	assembler
	*codegen.Unit
	fn       *loop.Func
	lanes    int
	laneSize int     // in bytes
	wide     bool    // AVX-512
	staging  operand // one vector of scratch memory, for moving lanes one at a time
}

// Compile returns the machine code of f for one of this package's targets.
func Compile(f *loop.Func, target loop.Target) loop.Object {
	wide := target == AVX512
	if f.Long {
		target = target.WithLongLanes()
	}
	c := &compiler{Unit: codegen.NewUnit(f, target), fn: f, lanes: target.Lanes, laneSize: target.LaneSize(), wide: wide}
	c.code = make([]byte, 0, 8*len(f.Code)+256)
	c.staging = at(rdi, c.Reserve(loop.Alignment))
	c.Translate(c, generalRegisters)
	c.leave()
	return loop.Object{Code: c.finish(c.Pool), Scratch: c.Scratch}
}

func (c *compiler) Operation(in *codegen.Operation) {
	o := operation{Instr: in.Instr, stream: in.Stream, dst: in.Step.Dst, temps: in.Step.Temps}
	for n, r := range in.Step.Args {
		if o.args[n] = inRegister(r); r == regalloc.InMemory {
			o.args[n] = inSlot(c.SlotOf(in.Args[n]))
		}
	}
	c.operation(&o)
}

func (c *compiler) Reload(v register, from codegen.Slot) { c.move(v, inSlot(from)) }

func (c *compiler) Spill(v register, to codegen.Slot) { c.vector(vmovupsStore, v, unused, inSlot(to)) }

func inSlot(s codegen.Slot) operand {
	if s.Pooled {
		return operand{kind: pooled, disp: int32(s.Offset)}
	}
	return at(rdi, s.Offset)
}

func (c *compiler) table(lane func(i int) int) operand { return inSlot(c.Table(lane)) }

func (c *compiler) splat(bits int) operand { return inSlot(c.Splat(bits)) }

// sized returns the form of op for the function's lanes.
func (c *compiler) sized(op vectorOp) vectorOp {
	if c.fn.Long {
		return cmp.Or(longForms[op], op)
	}
	return op
}

// masked emits op on the lanes that k1 selects.
func (c *compiler) masked(op vectorOp, mask masking, reg, second register, rm operand) {
	c.evex(c.sized(op), zmm, mask, reg, second, rm)
}

// vector emits op on whole vectors of the target.
func (c *compiler) vector(op vectorOp, reg, second register, rm operand, immediate ...byte) {
	if c.wide {
		c.evex(c.sized(op), zmm, allLanes, reg, second, rm, immediate...)
	} else {
		c.vex(c.sized(op), ymm, reg, second, rm, immediate...)
	}
}

func (c *compiler) move(dst register, from operand) {
	if from != inRegister(dst) {
		c.vector(vmovups, dst, unused, from)
	}
}
