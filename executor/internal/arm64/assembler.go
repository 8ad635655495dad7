package arm64

import (
	"encoding/binary"

	"github.com/tfir/tfir/executor/internal/codegen"
)

// register is the number of a general or a vector register.
type register = int8

// The general registers that have a job. x18 is the platform's, and x28 to x30 are Go's.
const (
	buffers register = 0
	scratch register = 1
	pool    register = 2
	literal register = 15 // holds a number that is too long for an instruction
	anchor  register = 16 // holds an address that a displacement does not reach
	passing register = 17
	zero    register = 31
)

// generalRegisters are those that hold streams and counters.
var generalRegisters = []register{3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 19, 20, 21, 22, 23, 24, 25, 26, 27}

// assembler encodes instructions.
type assembler struct {
	code []byte
	far  bool // whether a conditional jump may have to go beyond its reach

	anchored *address // what the anchor holds, or nil
	last     transfer // the last instruction, if the next one may pair with it
}

// emit encodes an instruction whose registers are in the usual fields.
func (a *assembler) emit(op uint32, d, n, m register) {
	a.code = binary.LittleEndian.AppendUint32(a.code, op|uint32(m)<<16|uint32(n)<<5|uint32(d))
	a.last = transfer{}
}

// patch sets bits of the instruction at a place in the code.
func (a *assembler) patch(place int, bits uint32) {
	binary.LittleEndian.PutUint32(a.code[place:], binary.LittleEndian.Uint32(a.code[place:])|bits)
}

// Instructions on general registers, all 64 bits wide.
const (
	addImm  = 0x91000000
	subImm  = 0xd1000000
	subsImm = 0xf1000000
	addReg  = 0x8b000000
	subsReg = 0xeb000000
	madd    = 0x9b000000
	movz    = 0xd2800000
	movn    = 0x92800000
	movk    = 0xf2800000
	adr     = 0x10000000
	nop     = 0xd503201f
	ret     = 0xd65f03c0
)

// shortMask has the bits of an immediate to add or subtract, which may also be shifted up by as many.
const shortMask = 1<<12 - 1

// enter points the pool register to the constants, once [assembler.finish] has placed them.
func (a *assembler) enter() {
	a.emit(movz, literal, 0, 0)
	a.emit(movk|1<<21, literal, 0, 0)
	a.emit(adr, pool, 0, 0)
	a.emit(addReg, pool, pool, literal)
}

// finish returns, and gives the code followed by its constants.
func (a *assembler) finish(constants []byte) []byte {
	a.emit(ret, 0, 0, 0)
	a.Align(vectorSize)
	distance := uint32(len(a.code) - 8) // from the adr
	a.patch(0, distance&0xffff<<5)
	a.patch(4, distance>>16<<5)
	return append(a.code, constants...)
}

// set puts n in dst, 16 bits at a time.
func (a *assembler) set(dst register, n int) {
	part := func(n, i int) uint32 { return uint32(i<<21 | n>>(16*i)&0xffff<<5) }
	start := n & 0xffff
	if n < 0 {
		start |= -1 << 16
		a.emit(movn|part(^n, 0), dst, 0, 0)
	} else {
		a.emit(movz|part(n, 0), dst, 0, 0)
	}
	for i := 1; i < 4; i++ {
		if part(n, i) != part(start, i) {
			a.emit(movk|part(n, i), dst, 0, 0)
		}
	}
}

// add puts from + n in dst.
func (a *assembler) add(dst, from register, n int) {
	op, size := uint32(addImm), n
	if n < 0 {
		op, size = subImm, -n
	}
	if size >= 1<<24 {
		a.set(literal, n)
		a.emit(addReg, dst, from, literal)
		return
	}
	if high := uint32(size >> 12); high != 0 {
		a.emit(op|1<<22|high<<10, dst, from, 0)
		from = dst
	}
	if low := uint32(size & shortMask); low != 0 || from != dst {
		a.emit(op|low<<10, dst, from, 0)
	}
}

// subtract puts from - n in dst and sets the flags, for an n that is not negative.
func (a *assembler) subtract(dst, from register, n int) {
	if n <= shortMask {
		a.emit(subsImm|uint32(n)<<10, dst, from, 0)
	} else {
		a.set(literal, n)
		a.emit(subsReg, dst, from, literal)
	}
}

// addShifted puts x + y·2^shift in dst.
func (a *assembler) addShifted(dst, x, y register, shift int) {
	a.emit(addReg|uint32(shift)<<10, dst, x, y)
}

// addProduct puts x + y·z in dst.
func (a *assembler) addProduct(dst, x, y, z register) { a.emit(madd|uint32(x)<<10, dst, y, z) }

// The jumps, and how many bytes a conditional one can go either way.
const (
	jump      = 0x14000000
	jumpIf    = 0x54000000
	jumpReach = 1 << 20
)

// conditions has the code of each condition. The lowest bit negates one.
var conditions = [...]uint32{codegen.IfZero: 0, codegen.IfNotZero: 1, codegen.IfNotBelow: 2, codegen.IfBelow: 3}

// Here forgets what is known of the instructions before, since a jump may come from others.
func (a *assembler) Here() codegen.Label {
	a.anchored, a.last = nil, transfer{}
	return codegen.Label(len(a.code))
}

func (a *assembler) Jump(when codegen.Condition) codegen.Label {
	switch {
	case when == codegen.Always:
		a.emit(jump, 0, 0, 0)
	case a.far:
		const overNext = 2 << 5
		a.emit(jumpIf|overNext|(conditions[when]^1), 0, 0, 0)
		a.emit(jump, 0, 0, 0)
	default:
		a.emit(jumpIf|conditions[when], 0, 0, 0)
	}
	return codegen.Label(len(a.code))
}

func (a *assembler) Aim(from, target codegen.Label) {
	place := int(from) - 4
	words := uint32((int(target) - place) / 4)
	if binary.LittleEndian.Uint32(a.code[place:]) == jump {
		a.patch(place, words&(1<<26-1))
	} else {
		a.patch(place, words&(1<<19-1)<<5)
	}
}

func (a *assembler) Align(n int) {
	for len(a.code)%n != 0 {
		a.emit(nop, 0, 0, 0)
	}
}
