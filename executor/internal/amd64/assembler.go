package amd64

import (
	"encoding/binary"
	"strings"

	"github.com/tfir/tfir/executor/internal/codegen"
	"github.com/tfir/tfir/executor/internal/loop"
)

// register is the number of a general, vector or mask register.
type register = int8

const (
	rax register = iota
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
)

// operand is what a ModRM byte can name: a register or a place in memory.
type operand struct {
	kind  operandKind
	reg   register // the register itself, or the base of the address
	index register // of a gather: the vector of element numbers
	shift uint8    // and the logarithm of their size
	disp  int32    // from the base, or into the constant pool
}

type operandKind uint8

const (
	direct operandKind = iota
	based
	gathered
	pooled
)

func inRegister(r register) operand { return operand{kind: direct, reg: r} }

func at(base register, disp int) operand { return operand{kind: based, reg: base, disp: int32(disp)} }

// assembler encodes instructions.
type assembler struct {
	code     []byte
	poolUses []int // where code has a displacement that is still relative to the pool
}

// leave clears the upper lanes, which would slow Go's SSE code, and returns.
func (a *assembler) leave() { a.bytes(0xc5, 0xf8, 0x77, 0xc3) }

// finish returns the code followed by its constants.
func (a *assembler) finish(pool []byte) []byte {
	a.Align(loop.Alignment)
	for _, use := range a.poolUses {
		disp := a.code[use:]
		binary.LittleEndian.PutUint32(disp, binary.LittleEndian.Uint32(disp)+uint32(len(a.code)-use-4))
	}
	return append(a.code, pool...)
}

func (a *assembler) bytes(b ...byte) { a.code = append(a.code, b...) }

func (a *assembler) int32(n int32) { a.code = binary.LittleEndian.AppendUint32(a.code, uint32(n)) }

func fits[T int8 | int32](n int) bool { return int(T(n)) == n }

// bit returns bit n of a register number.
func bit(r register, n int) byte { return byte(r) >> n & 1 }

// modRM encodes the operands and the immediate. A one-byte displacement counts
// in units of scale.
func (a *assembler) modRM(reg register, rm operand, scale int, immediate ...byte) {
	field, base, disp := byte(reg)&7<<3, byte(rm.reg)&7, int(rm.disp)
	switch rm.kind {
	case direct:
		a.bytes(0xc0 | field | base)
	case pooled:
		a.bytes(field | 5)
		a.poolUses = append(a.poolUses, len(a.code))
		a.int32(rm.disp - int32(len(immediate))) // it counts from the end of the instruction
	default:
		mode := byte(0x80)
		if disp == 0 && base != byte(rbp) {
			mode = 0
		} else if disp%scale == 0 && fits[int8](disp/scale) {
			mode = 0x40
		}
		switch {
		case rm.kind == gathered:
			a.bytes(mode|field|4, rm.shift<<6|byte(rm.index)&7<<3|base)
		case base == byte(rsp):
			a.bytes(mode|field|4, 0x24)
		default:
			a.bytes(mode | field | base)
		}
		switch mode {
		case 0x40:
			a.bytes(byte(disp / scale))
		case 0x80:
			a.int32(rm.disp)
		}
	}
	a.bytes(immediate...)
}

// scalarOp is an instruction on general registers.
type scalarOp struct {
	wide   bool // 64 bits rather than 32 or 8
	opcode string
}

var (
	loadQ  = scalarOp{true, "\x8b"}
	storeQ = scalarOp{true, "\x89"}
	loadL  = scalarOp{false, "\x8b"}
	storeL = scalarOp{false, "\x89"}
	loadB  = scalarOp{false, "\x0f\xb6"} // zero-extending
	loadW  = scalarOp{false, "\x0f\xb7"}
	storeW = scalarOp{false, "\x66\x89"}
	storeB = scalarOp{false, "\x88"}
	addToQ = scalarOp{true, "\x01"}
	mulQ   = scalarOp{true, "\x0f\xaf"}
	leaQ   = scalarOp{true, "\x8d"}
	shiftQ = scalarOp{true, "\xc1"} // the register field says which way
)

const shiftLeftQ register = 4

func (a *assembler) scalar(op scalarOp, reg register, rm operand, immediate ...byte) {
	rex := bit(reg, 3)<<2 | bit(rm.reg, 3)
	if op.wide {
		rex |= 8
	}
	opcode, halfWord := strings.CutPrefix(op.opcode, "\x66")
	if halfWord { // this prefix comes first
		a.bytes(0x66)
	}
	if rex != 0 {
		a.bytes(0x40 | rex)
	}
	a.code = append(a.code, opcode...)
	a.modRM(reg, rm, 1, immediate...)
}

// prefetch emits prefetchw, which older processors ignore, prefetcht0 or prefetcht1.
func (a *assembler) prefetch(need loop.Need, at operand) {
	if need == loop.ToStore {
		a.scalar(scalarOp{false, "\x0f\x0d"}, 1, at)
	} else {
		a.scalar(scalarOp{false, "\x0f\x18"}, register(need), at)
	}
}

// arithmetic is an operation with an immediate, by its ModRM register field.
type arithmetic register

const (
	addImm     arithmetic = 0
	subImm     arithmetic = 5
	compareImm arithmetic = 7
)

// withImmediate applies op to rm and n. It may change rcx.
func (a *assembler) withImmediate(op arithmetic, rm operand, n int) {
	switch {
	case fits[int8](n):
		a.scalar(scalarOp{true, "\x83"}, register(op), rm, byte(n))
	case fits[int32](n):
		a.scalar(scalarOp{true, "\x81"}, register(op), rm)
		a.int32(int32(n))
	default:
		a.set(inRegister(rcx), n)
		a.scalar(scalarOp{true, string(rune(op<<3 | 1))}, rcx, rm)
	}
}

// set stores n in rm. It may change rcx.
func (a *assembler) set(rm operand, n int) {
	if fits[int32](n) {
		a.scalar(scalarOp{true, "\xc7"}, 0, rm)
		a.int32(int32(n))
		return
	}
	a.code = binary.LittleEndian.AppendUint64(append(a.code, 0x48, 0xb8|byte(rcx)), uint64(n))
	a.scalar(storeQ, rcx, rm)
}

var jumps = [...]string{
	codegen.Always:     "\xe9",
	codegen.IfBelow:    "\x0f\x82",
	codegen.IfNotBelow: "\x0f\x83",
	codegen.IfZero:     "\x0f\x84",
	codegen.IfNotZero:  "\x0f\x85",
}

func (a *assembler) Here() codegen.Label { return codegen.Label(len(a.code)) }

func (a *assembler) Jump(when codegen.Condition) codegen.Label {
	a.code = append(a.code, jumps[when]...)
	a.int32(0)
	return a.Here()
}

func (a *assembler) Aim(jump, target codegen.Label) {
	binary.LittleEndian.PutUint32(a.code[jump-4:], uint32(target-jump))
}

func (a *assembler) Align(n int) {
	nops := [...]string{
		"\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00", "\x66\x0f\x1f\x44\x00\x00",
		"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00",
	}
	for len(a.code)%n != 0 {
		a.code = append(a.code, nops[min(n-len(a.code)%n, len(nops))-1]...)
	}
}
