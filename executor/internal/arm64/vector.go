package arm64

import "math/bits"

// vectorOp is an instruction on four 32-bit lanes, with its register fields clear.
type vectorOp uint32

// Instructions with two operands.
const (
	fadd  vectorOp = 0x4e20d400
	fsub  vectorOp = 0x4ea0d400
	fmul  vectorOp = 0x6e20dc00
	fdiv  vectorOp = 0x6e20fc00
	fmax  vectorOp = 0x4e20f400
	fmin  vectorOp = 0x4ea0f400
	fcmeq vectorOp = 0x4e20e400
	fcmge vectorOp = 0x6e20e400
	fcmgt vectorOp = 0x6ea0e400

	and   vectorOp = 0x4e201c00
	orr   vectorOp = 0x4ea01c00
	eor   vectorOp = 0x6e201c00
	add   vectorOp = 0x4ea08400
	sub   vectorOp = 0x6ea08400
	mul   vectorOp = 0x4ea09c00
	smax  vectorOp = 0x4ea06400
	smin  vectorOp = 0x4ea06c00
	cmeq  vectorOp = 0x6ea08c00
	cmgt  vectorOp = 0x4ea03400
	cmhi  vectorOp = 0x6ea03400
	ushl  vectorOp = 0x6ea04400 // by the lowest byte, and to the right if that is negative
	umull vectorOp = 0x2ea0c000

	zip1 vectorOp = 0x4e803800
	zip2 vectorOp = 0x4e807800
	ext8 vectorOp = 0x6e004000 // the upper half of one, and the lower half of the other
)

// Instructions that also read their result's register.
const (
	fmla vectorOp = 0x4e20cc00
	fmls vectorOp = 0x4ea0cc00
	bsl  vectorOp = 0x6e601c00 // which holds the mask
	bit  vectorOp = 0x6ea01c00 // which holds what is chosen where the mask is clear
	bif  vectorOp = 0x6ee01c00 // or where it is set
)

// byFirstLane has the products that repeat the first lane of their second operand.
var byFirstLane = map[vectorOp]vectorOp{fmul: 0x4f809000, fmla: 0x4f801000, fmls: 0x4f805000}

// Instructions with one operand.
const (
	fneg   vectorOp = 0x6ea0f800
	fsqrt  vectorOp = 0x6ea1f800
	frintn vectorOp = 0x4e218800
	frintm vectorOp = 0x4e219800
	frintp vectorOp = 0x4ea18800
	frintz vectorOp = 0x4ea19800
	scvtf  vectorOp = 0x4e21d800
	fcvtzs vectorOp = 0x4ea1b800
	neg    vectorOp = 0x6ea0b800
	fcvtl  vectorOp = 0x0e217800
	fcvtn  vectorOp = 0x0e216800
	rev64  vectorOp = 0x4ea00800

	widenBytes     vectorOp = 0x2f08a400
	widenHalves    vectorOp = 0x2f10a400
	widenWords     vectorOp = 0x2f20a400
	narrowToWords  vectorOp = 0x0ea12800
	narrowToHalves vectorOp = 0x0e612800
	narrowToBytes  vectorOp = 0x0e212800
)

// These fill lanes of the given size.
func dupFirstLane(size int) vectorOp { return 0x4e000400 | vectorOp(size)<<16 }
func dupGeneral(size int) vectorOp   { return 0x4e000c00 | vectorOp(size)<<16 }

// long makes arithmetic, comparisons and zips work on two lanes of 64 bits.
const long vectorOp = 1 << 22

// unused is the second operand of an instruction that has none.
const unused register = 0

// shl shifts left by less than the width of a lane.
func shl(width, n int) vectorOp { return 0x4f005400 | vectorOp(width+n)<<16 }

// sshr shifts right by 1 to that width, keeping the sign.
func sshr(width, n int) vectorOp { return 0x4f000400 | vectorOp(2*width-n)<<16 }

// umov moves a 32-bit lane to a general register.
func umov(lane int) vectorOp { return 0x0e043c00 | vectorOp(lane)<<19 }

// immediate returns an instruction without operands that puts these bits in every lane, if there is one.
func immediate(lane uint32) (vectorOp, bool) {
	const movi, mvni, fmov = 0x4f000400, 0x6f000400, 0x4f00f400
	with := func(op vectorOp, b uint32) vectorOp { return op | vectorOp(b>>5<<16|b&31<<5) }
	for shift := range vectorOp(4) {
		if b := bits.RotateLeft32(lane, -8*int(shift)); b < 256 {
			return with(movi|shift<<13, b), true
		} else if ^b < 256 {
			return with(mvni|shift<<13, ^b), true
		}
	}
	// A sign, three bits of exponent and four of fraction.
	exponent := lane >> 25 & 63
	return with(fmov, lane>>31<<7|lane>>19&127), lane<<13 == 0 && (exponent == 31 || exponent == 32)
}

func (a *assembler) vector(op vectorOp, dst, x, y register) { a.emit(uint32(op), dst, x, y) }

func (a *assembler) move(dst, from register) {
	if dst != from {
		a.vector(orr, dst, from, from)
	}
}
