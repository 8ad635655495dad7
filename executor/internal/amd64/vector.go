package amd64

// vectorOp is an instruction with a VEX or an EVEX prefix.
type vectorOp struct {
	prefix byte // the legacy prefix that it stands for, and the W bit
	table  byte // the opcode map
	opcode byte
	memory int // bytes that the EVEX form touches in memory, if not a whole vector
}

const (
	noPrefix, p66, pF3, pF2 = 0, 1, 2, 3
	w1, evexW1              = 0x80, 0x40 // W is 1: always, or in the EVEX form alone
	map0F, map0F38, map0F3A = 1, 2, 3
)

// Instructions that AVX2 and AVX-512 encode alike. In the latter, comparisons
// write a mask register.
var (
	vmovups      = vectorOp{noPrefix, map0F, 0x10, 0}
	vmovupsStore = vectorOp{noPrefix, map0F, 0x11, 0}
	vmovssStore  = vectorOp{pF3, map0F, 0x11, 4}
	vmovdStore   = vectorOp{p66, map0F, 0x7e, 4}
	vbroadcastss = vectorOp{p66, map0F38, 0x18, 4}
	vgatherdps   = vectorOp{p66, map0F38, 0x92, 4}

	vsqrtps     = vectorOp{noPrefix, map0F, 0x51, 0}
	vandps      = vectorOp{noPrefix, map0F, 0x54, 0}
	vorps       = vectorOp{noPrefix, map0F, 0x56, 0}
	vxorps      = vectorOp{noPrefix, map0F, 0x57, 0}
	vaddps      = vectorOp{noPrefix, map0F, 0x58, 0}
	vmulps      = vectorOp{noPrefix, map0F, 0x59, 0}
	vsubps      = vectorOp{noPrefix, map0F, 0x5c, 0}
	vminps      = vectorOp{noPrefix, map0F, 0x5d, 0}
	vdivps      = vectorOp{noPrefix, map0F, 0x5e, 0}
	vmaxps      = vectorOp{noPrefix, map0F, 0x5f, 0}
	vcmpps      = vectorOp{noPrefix, map0F, 0xc2, 0}
	vcvtdq2ps   = vectorOp{noPrefix, map0F, 0x5b, 0}
	vcvttps2dq  = vectorOp{pF3, map0F, 0x5b, 0}
	vroundps    = vectorOp{p66, map0F3A, 0x08, 0} // vrndscaleps in AVX-512
	vfmadd132ps = vectorOp{p66, map0F38, 0x98, 0}
	vfmadd213ps = vectorOp{p66, map0F38, 0xa8, 0}
	vfmadd231ps = vectorOp{p66, map0F38, 0xb8, 0}
	vpermps     = vectorOp{p66, map0F38, 0x16, 0}
	vpermilps   = vectorOp{p66, map0F3A, 0x04, 0}

	vpaddd   = vectorOp{p66, map0F, 0xfe, 0}
	vpsubd   = vectorOp{p66, map0F, 0xfa, 0}
	vpmulld  = vectorOp{p66, map0F38, 0x40, 0}
	vpmaxsd  = vectorOp{p66, map0F38, 0x3d, 0}
	vpminsd  = vectorOp{p66, map0F38, 0x39, 0}
	vpcmpeqd = vectorOp{p66, map0F, 0x76, 0}
	vpcmpgtd = vectorOp{p66, map0F, 0x66, 0}
	vpshiftd = vectorOp{p66, map0F, 0x72, 0} // the register field says which way
	vpsllvd  = vectorOp{p66, map0F38, 0x47, 0}
	vpsrlvd  = vectorOp{p66, map0F38, 0x45, 0}
	vpmuludq = vectorOp{p66 | evexW1, map0F, 0xf4, 0}
	vpshiftq = vectorOp{p66 | evexW1, map0F, 0x73, 0} // to the left; the sign is kept by the long form of vpshiftd

	vcvtph2ps = vectorOp{p66, map0F38, 0x13, 32}
	vcvtps2ph = vectorOp{p66, map0F3A, 0x1d, 32} // its result is the last operand
	vcvtpd2ps = vectorOp{p66 | evexW1, map0F, 0x5a, 0}
)

const shiftLeft, shiftRight register = 6, 4

// The predicates of vcmpps. None signals on a quiet NaN.
const equal, unordered, less, lessEqual = 0x00, 0x03, 0x11, 0x12

// Instructions of AVX2 alone.
var (
	vmaskmovps      = vectorOp{p66, map0F38, 0x2c, 32} // its size alone tells it from vscalefps
	vmaskmovpsStore = vectorOp{p66, map0F38, 0x2e, 0}
	vblendps        = vectorOp{p66, map0F3A, 0x0c, 0}
	vblendvps       = vectorOp{p66, map0F3A, 0x4a, 0}
	vunpcklps       = vectorOp{noPrefix, map0F, 0x14, 0}
	vunpckhps       = vectorOp{noPrefix, map0F, 0x15, 0}
	vperm2f128      = vectorOp{p66, map0F3A, 0x06, 0}
	vpshufb         = vectorOp{p66, map0F38, 0x00, 0}
	vmovqStore      = vectorOp{p66, map0F, 0xd6, 0}
)

// Instructions of AVX-512 alone. kmovw has a VEX prefix.
var (
	kmovw      = vectorOp{noPrefix, map0F, 0x90, 0}
	vpmovm2d   = vectorOp{pF3, map0F38, 0x38, 0}
	vpternlogd = vectorOp{p66, map0F3A, 0x25, 0}
	vrangeps   = vectorOp{p66, map0F3A, 0x50, 0}
	vscalefps  = vectorOp{p66, map0F38, 0x2c, 0}
	vpermi2ps  = vectorOp{p66, map0F38, 0x77, 0}
	vshuff32x4 = vectorOp{p66, map0F3A, 0x23, 0}
)

// longForms has what takes the place of an instruction where lanes have 64 bits.
var longForms = func() map[vectorOp]vectorOp {
	forms := map[vectorOp]vectorOp{
		vmovssStore:  {pF2 | evexW1, map0F, 0x11, 8},
		vbroadcastss: {p66 | evexW1, map0F38, 0x19, 8},
		vgatherdps:   {p66 | w1, map0F38, 0x93, 8},
		vroundps:     {p66 | evexW1, map0F3A, 0x09, 0},
		vcvtdq2ps:    {pF3 | w1, map0F, 0xe6, 0},
		vcvttps2dq:   {p66 | w1, map0F, 0x7a, 0},
		vcvtph2ps:    {noPrefix, map0F, 0x5a, 32},
		vpaddd:       {p66 | evexW1, map0F, 0xd4, 0},
		vpsubd:       {p66 | evexW1, map0F, 0xfb, 0},
		vpcmpeqd:     {p66 | evexW1, map0F38, 0x29, 0},
		vpcmpgtd:     {p66 | evexW1, map0F38, 0x37, 0},
	}
	for _, op := range []vectorOp{
		vmovups, vmovupsStore, vsqrtps, vorps, vaddps, vmulps, vsubps, vminps, vdivps, vmaxps, vcmpps, vunpcklps, vunpckhps,
	} {
		forms[op] = vectorOp{p66 | evexW1, op.table, op.opcode, 0}
	}
	for _, op := range []vectorOp{
		vfmadd132ps, vfmadd213ps, vfmadd231ps, vpmulld, vpmaxsd, vpminsd, vpshiftd, vpsllvd, vpsrlvd, vpmovm2d, vrangeps, vscalefps, vpermi2ps,
	} {
		forms[op] = vectorOp{op.prefix | w1, op.table, op.opcode, 0}
	}
	return forms
}()

// unused is the second operand of an instruction that has none.
const unused register = 0

// width is the vector length field of a prefix.
type width byte

const xmm, ymm, zmm width = 0, 1, 2

// vex encodes op with a VEX prefix, for registers 0 to 15.
func (a *assembler) vex(op vectorOp, w width, reg, second register, rm operand, immediate ...byte) {
	r, x, b := bit(reg, 3), bit(rm.index, 3), bit(rm.reg, 3)
	last := ^byte(second)&15<<3 | byte(w)<<2 | op.prefix&^evexW1
	if op.table == map0F && x|b|op.prefix&w1 == 0 {
		a.bytes(0xc5, (r^1)<<7|last, op.opcode)
	} else {
		a.bytes(0xc4, (r<<7|x<<6|b<<5)^0xe0|op.table, last, op.opcode)
	}
	a.modRM(reg, rm, 1, immediate...)
}

// masking is the part of an EVEX prefix that selects lanes.
type masking byte

const (
	k1 register = 1

	allLanes masking = 0
	merging  masking = masking(k1)    // the lanes outside k1 keep their value
	zeroing  masking = merging | 0x80 // or are cleared
)

// evex encodes op with an EVEX prefix, for registers 0 to 31.
func (a *assembler) evex(op vectorOp, w width, mask masking, reg, second register, rm operand, immediate ...byte) {
	x, v := bit(rm.reg, 4), bit(second, 4)
	if rm.kind == gathered {
		x, v = bit(rm.index, 3), bit(rm.index, 4)
	}
	a.bytes(0x62,
		(bit(reg, 3)<<7|x<<6|bit(rm.reg, 3)<<5|bit(reg, 4)<<4)^0xf0|op.table,
		^byte(second)&15<<3|4|op.prefix&^evexW1|op.prefix&evexW1<<1,
		byte(mask)|byte(w)<<5|(v^1)<<3,
		op.opcode)
	scale := op.memory
	if scale == 0 {
		scale = 16 << w
	}
	a.modRM(reg, rm, scale, immediate...)
}
