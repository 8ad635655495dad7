package arm64

import (
	"math/bits"

	"github.com/tfir/tfir/executor/internal/codegen"
	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/regalloc"
)

// address is a number of bytes from a pointer.
type address struct {
	base   codegen.Integer
	offset int
}

func at(base register, offset int) address { return address{codegen.Integer{Register: base}, offset} }

func (a address) plus(n int) address { return address{a.base, a.offset + n} }

// memoryOp is a load or a store, in the form that takes any displacement from -256 to 255.
type memoryOp struct {
	bits uint32
	size int // of what it moves, in bytes
}

const loadBit = 1 << 22

var (
	loadGeneral  = memoryOp{0xf8000000 | loadBit, 8}
	storeGeneral = memoryOp{0xf8000000, 8}
	prfm         = memoryOp{0xf8800000, 8} // the register field is one of prefetches
)

func log2(size int) int { return bits.TrailingZeros(uint(size)) }

// storeLow stores the first 1, 2, 4, 8 or 16 bytes of a vector register.
func storeLow(size int) memoryOp {
	return memoryOp{0x3c000000 | uint32(log2(size)&3<<30|log2(size)>>2<<23), size}
}

// loadLow loads as many, and clears the rest.
func loadLow(size int) memoryOp { return memoryOp{storeLow(size).bits | loadBit, size} }

// scales reports whether the form that counts in units of the size can take a displacement.
func (op memoryOp) scales(disp int) bool {
	return disp >= 0 && disp%op.size == 0 && disp/op.size <= shortMask
}

func (op memoryOp) takes(disp int) bool { return op.scales(disp) || -256 <= disp && disp < 256 }

// transfer is a memoryOp with its operands.
type transfer struct {
	op        memoryOp
	reg, base register
	disp      int
}

// transfer emits op. Neighbouring vectors that are moved one after the other make one instruction.
func (a *assembler) transfer(op memoryOp, reg register, to address) {
	base, disp := a.reach(to, op.takes)
	const pair, pairReach = 0xad000000, 64 * vectorSize
	switch first := a.last; {
	case op.size == vectorSize && first == transfer{op, first.reg, base, disp - vectorSize} && first.reg != reg &&
		disp%vectorSize == 0 && -pairReach <= first.disp && first.disp < pairReach:
		a.code = a.code[:len(a.code)-4]
		a.emit(pair|op.bits&loadBit|uint32(first.disp/vectorSize)&127<<15|uint32(reg)<<10, first.reg, base, 0)
		return
	case op.scales(disp):
		a.emit(op.bits|1<<24|uint32(disp/op.size)<<10, reg, base, 0)
	default:
		a.emit(op.bits|uint32(disp)&511<<12, reg, base, 0)
	}
	a.last = transfer{op, reg, base, disp}
}

// laneOp is a load or a store that takes no displacement.
type laneOp uint32

// ld1r loads 4 or 8 bytes into every lane.
func ld1r(size int) laneOp { return laneOp(0x4d40c000 | log2(size)<<10) }

// st1 stores 1, 2, 4 or 8 bytes of a register, from the given one.
func st1(size, first int) laneOp {
	return laneOp(0x0d000000 | first>>3<<30 | min(log2(size), 2)<<14 | (first&7|size/8)<<10)
}

// ld1 loads as many, and leaves the rest as it is.
func ld1(size, first int) laneOp { return st1(size, first) | loadBit }

func (a *assembler) transferLane(op laneOp, v register, to address) {
	a.emit(uint32(op), v, a.pointer(to), 0)
}

// pointer returns a register that holds an address.
func (a *assembler) pointer(to address) register {
	base, _ := a.reach(to, func(disp int) bool { return disp == 0 })
	return base
}

// reach returns an address as a register and a displacement that an instruction takes. It
// moves the anchor only if neither that nor the address's own base is near enough.
func (a *assembler) reach(to address, takes func(disp int) bool) (base register, disp int) {
	base = to.base.Register
	if base != regalloc.InMemory && takes(to.offset) {
		return base, to.offset
	}
	if near := a.anchored; near != nil && near.base == to.base && takes(to.offset-near.offset) {
		return anchor, to.offset - near.offset
	}
	if takes(to.offset) {
		disp = to.offset
	} else if low := to.offset & shortMask; takes(low) {
		disp = low // the rest takes one addition
	}
	a.add(anchor, a.read(to.base, anchor), to.offset-disp)
	a.anchored = new(to.plus(-disp))
	return anchor, disp
}

// read returns the register of an integer, which is spare if it had to be loaded.
func (a *assembler) read(n codegen.Integer, spare register) register {
	if n.Register != regalloc.InMemory {
		return n.Register
	}
	a.transfer(loadGeneral, spare, at(scratch, n.Offset))
	return spare
}

// prefetches are pstl1keep, pldl1keep and pldl2keep.
var prefetches = [...]register{loop.ToStore: 16, loop.ToLoad: 0, loop.ToLoadLater: 2}
