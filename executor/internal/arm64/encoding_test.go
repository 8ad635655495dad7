package arm64

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/arch/arm64/arm64asm"

	"github.com/tfir/tfir/executor/internal/codegen"
	"github.com/tfir/tfir/executor/internal/codegen/codegentest"
	"github.com/tfir/tfir/executor/internal/regalloc"
)

// assertEncodes checks the code of write by Go's disassembler, which is made from Arm's manual.
func assertEncodes(t *testing.T, want string, write func(a *assembler)) {
	t.Helper()
	var a assembler
	write(&a)
	var lines []string
	for code := a.code; len(code) > 0; code = code[4:] {
		in, err := arm64asm.Decode(code)
		require.NoError(t, err, "% x should be in %s", code[:4], want)
		lines = append(lines, strings.TrimSpace(arm64asm.GNUSyntax(in)))
	}
	assert.Equal(t, want, strings.Join(lines, "; "))
}

func TestEveryInstructionIsChecked(t *testing.T) {
	codegentest.AssertNamed(t, "encoding_test.go", "vector.go", "vectorOp")
	codegentest.AssertNamed(t, "encoding_test.go", "memory.go", "memoryOp", "laneOp")
}

func TestVectorInstructions(t *testing.T) {
	const three, bytes, two = " vD.4s, vX.4s, vY.4s", " vD.16b, vX.16b, vY.16b", " vD.4s, vX.4s"
	forms := map[vectorOp]string{
		and: "and" + bytes, orr: "orr" + bytes, eor: "eor" + bytes,
		bsl: "bsl" + bytes, bit: "bit" + bytes, bif: "bif" + bytes, ext8: "ext" + bytes + ", #8",
		mul: "mul" + three, smax: "smax" + three, smin: "smin" + three, rev64: "rev64" + two,
		shl(32, 1): "shl" + two + ", #1", shl(64, 63): "shl vD.2d, vX.2d, #63",
		sshr(32, 31): "sshr" + two + ", #31", sshr(64, 1): "sshr vD.2d, vX.2d, #1",
		widenBytes: "uxtl vD.8h, vX.8b", widenHalves: "uxtl vD.4s, vX.4h", widenWords: "uxtl vD.2d, vX.2s",
		narrowToBytes: "xtn vD.8b, vX.8h", narrowToHalves: "xtn vD.4h, vX.4s", narrowToWords: "xtn vD.2s, vX.2d",
		fcvtl: "fcvtl vD.4s, vX.4h", fcvtl | long: "fcvtl vD.2d, vX.2s",
		fcvtn: "fcvtn vD.4h, vX.4s", fcvtn | long: "fcvtn vD.2s, vX.2d",
		dupFirstLane(4): "dup vD.4s, vX.s[0]", dupFirstLane(8): "dup vD.2d, vX.d[0]",
		dupGeneral(4): "dup vD.4s, wX", dupGeneral(8): "dup vD.2d, xX",
		umov(0): "mov wD, vX.s[0]", umov(3): "mov wD, vX.s[3]", umull: "umull vD.2d, vX.2s, vY.2s",
	}
	for op, text := range map[vectorOp]string{
		fadd: "fadd" + three, fsub: "fsub" + three, fmul: "fmul" + three, fdiv: "fdiv" + three,
		fmax: "fmax" + three, fmin: "fmin" + three, fmla: "fmla" + three, fmls: "fmls" + three,
		fcmeq: "fcmeq" + three, fcmge: "fcmge" + three, fcmgt: "fcmgt" + three,
		add: "add" + three, sub: "sub" + three, ushl: "ushl" + three, zip1: "zip1" + three, zip2: "zip2" + three,
		cmeq: "cmeq" + three, cmgt: "cmgt" + three, cmhi: "cmhi" + three,
		byFirstLane[fmul]: "fmul" + two + ", vY.s[0]",
		byFirstLane[fmla]: "fmla" + two + ", vY.s[0]",
		byFirstLane[fmls]: "fmls" + two + ", vY.s[0]",

		fneg: "fneg" + two, neg: "neg" + two, fsqrt: "fsqrt" + two, scvtf: "scvtf" + two, fcvtzs: "fcvtzs" + two,
		frintn: "frintn" + two, frintm: "frintm" + two, frintp: "frintp" + two, frintz: "frintz" + two,
	} {
		forms[op], forms[op|long] = text, strings.NewReplacer(".4s", ".2d", ".s[", ".d[").Replace(text)
	}
	for op, text := range forms {
		for _, r := range [][3]register{{0, 30, 21}, {30, 1, 10}, {1, 0, 31}} {
			if !strings.Contains(text, "Y") {
				r[2] = unused
			}
			want := strings.NewReplacer("D", fmt.Sprint(r[0]), "X", fmt.Sprint(r[1]), "Y", fmt.Sprint(r[2])).Replace(text)
			assertEncodes(t, want, func(a *assembler) { a.vector(op, r[0], r[1], r[2]) })
		}
	}
	assertEncodes(t, "mov v31.16b, v2.16b", func(a *assembler) { a.move(31, 2) })
}

func TestImmediates(t *testing.T) {
	for bits, want := range map[uint32]string{
		0:                       "movi v5.4s, #0x0",
		0xa500:                  "movi v5.4s, #0xa5, lsl #8",
		0x8000_0000:             "movi v5.4s, #0x80, lsl #24",
		0x7fff_ffff:             "mvni v5.4s, #0x80, lsl #24",
		0xff7f_ffff:             "mvni v5.4s, #0x80, lsl #16",
		math.Float32bits(1):     "fmov v5.4s, #1.000000000000000000e+00",
		math.Float32bits(-31):   "fmov v5.4s, #-3.100000000000000000e+01",
		math.Float32bits(0.375): "fmov v5.4s, #3.750000000000000000e-01",
	} {
		op, ok := immediate(bits)
		require.True(t, ok, want)
		assertEncodes(t, want, func(a *assembler) { a.vector(op, 5, unused, unused) })
	}
}

var inMemory = codegen.Integer{Register: regalloc.InMemory, Offset: 200}

func TestLoadsAndStores(t *testing.T) {
	for size, name := range map[int]string{1: "b", 2: "h", 4: "s", 8: "d", 16: "q"} {
		for op, mnemonic := range map[memoryOp]string{loadLow(size): "ld", storeLow(size): "st"} {
			for offset, want := range map[int]string{
				4095 * size: fmt.Sprintf("%sr %s31, [x27,#%d]", mnemonic, name, 4095*size),
				-256:        fmt.Sprintf("%sur %s31, [x27,#-256]", mnemonic, name),
			} {
				assertEncodes(t, want, func(a *assembler) { a.transfer(op, 31, at(27, offset)) })
			}
		}
	}
	for _, c := range []struct {
		op   memoryOp
		to   []address
		want string
	}{
		{loadGeneral, []address{at(3, 8), at(3, -8)}, "ldr x0, [x3,#8]; ldur x1, [x3,#-8]"},
		{storeGeneral, []address{at(3, 0), at(3, 8)}, "str x0, [x3]; str x1, [x3,#8]"},
		{prfm, []address{at(3, 64), at(3, 0), at(3, 4)}, "prfm pldl1keep, [x3,#64]; prfm pldl1strm, [x3]; prfum pldl2keep, [x3,#4]"},
		{loadLow(16), []address{at(3, -32), at(3, -16), at(3, 0)}, "ldp q0, q1, [x3,#-32]; ldr q2, [x3]"},
		{storeLow(16), []address{at(3, 1008), at(3, 1024)}, "stp q0, q1, [x3,#1008]"},
		{loadLow(16), []address{at(3, 1024), at(3, 1040)}, "ldr q0, [x3,#1024]; ldr q1, [x3,#1040]"},
		{loadLow(16), []address{at(3, 4), at(3, 20)}, "ldur q0, [x3,#4]; ldur q1, [x3,#20]"},
		{loadLow(16), []address{at(3, 0), at(4, 16)}, "ldr q0, [x3]; ldr q1, [x4,#16]"},
		{loadLow(16), []address{at(3, 260), at(3, 276)}, "add x16, x3, #0x104; ldp q0, q1, [x16]"},
		{loadLow(4), []address{at(3, 0x9008), at(3, 0xa000)}, "add x16, x3, #0x9, lsl #12; ldr s0, [x16,#8]; ldr s1, [x16,#4096]"},
		{loadLow(4), []address{{inMemory, 4}, {inMemory, 8}}, "ldr x16, [x1,#200]; ldr s0, [x16,#4]; ldr s1, [x16,#8]"},
	} {
		assertEncodes(t, c.want, func(a *assembler) {
			for reg, to := range c.to {
				a.transfer(c.op, register(reg), to)
			}
		})
	}
	assertEncodes(t, "prfm pstl1keep, [x3]; prfm pldl1keep, [x3]; prfm pldl2keep, [x3]", func(a *assembler) {
		for _, need := range prefetches {
			a.transfer(prfm, need, at(3, 0))
		}
	})
	assertEncodes(t, "ldr q0, [x3]; ldr q1, [x3,#16]", func(a *assembler) {
		a.transfer(loadLow(16), 0, at(3, 0))
		a.Here()
		a.transfer(loadLow(16), 1, at(3, 16))
	})
}

func TestLoadsAndStoresOfOneLane(t *testing.T) {
	assertEncodes(t, "ld1r {v31.4s}, [x27]", func(a *assembler) { a.transferLane(ld1r(4), 31, at(27, 0)) })
	assertEncodes(t, "ld1r {v31.2d}, [x27]", func(a *assembler) { a.transferLane(ld1r(8), 31, at(27, 0)) })
	for size, name := range map[int]string{1: "b", 2: "h", 4: "s", 8: "d"} {
		for first := 0; first < vectorSize; first += size {
			for op, mnemonic := range map[laneOp]string{ld1(size, first): "ld1", st1(size, first): "st1"} {
				want := fmt.Sprintf("sub x16, x4, #0x8; %s {v9.%s}[%d], [x16]", mnemonic, name, first/size)
				assertEncodes(t, want, func(a *assembler) { a.transferLane(op, 9, at(4, -8)) })
			}
		}
	}
}

func TestIntegers(t *testing.T) {
	x27 := codegen.Integer{Register: 27}
	for want, write := range map[string]func(*assembler){
		"mov x27, #0xffff": func(a *assembler) { a.Set(x27, 0xffff) },
		"mov x27, #0x4; movk x27, #0x3, lsl #16; movk x27, #0x1, lsl #48": func(a *assembler) { a.Set(x27, 0x1_0000_0003_0004) },
		"mov x27, #0xfffffffffffffffe; movk x27, #0x0, lsl #16":           func(a *assembler) { a.Set(x27, -0xffff_0002) },
		"add x27, x27, #0xabc, lsl #12; add x27, x27, #0xdef":             func(a *assembler) { a.Add(x27, 0xabcdef) },
		"sub x27, x27, #0x1, lsl #12":                                     func(a *assembler) { a.Add(x27, -0x1000) },
		"mov x15, #0x0; movk x15, #0x100, lsl #16; add x27, x27, x15":     func(a *assembler) { a.Add(x27, 1<<24) },
		"ldr x17, [x1,#200]; subs x17, x17, #0x1; str x17, [x1,#200]":     func(a *assembler) { a.CountDown(inMemory) },
		"ldr x16, [x1,#200]; mov x15, #0x7; madd x27, x16, x15, x27":      func(a *assembler) { a.AddProduct(x27, inMemory, 7) },
		"ldr x27, [x1,#200]":              func(a *assembler) { a.Copy(x27, inMemory) },
		"ldr x27, [x0,#24]":               func(a *assembler) { a.PointToBuffer(x27, 3) },
		"add x27, x1, #0x40":              func(a *assembler) { a.PointToScratch(x27, 64) },
		"add x3, x4, x5, lsl #2":          func(a *assembler) { a.addShifted(3, 4, 5, 2) },
		"cmp x27, #0xfff":                 func(a *assembler) { a.Compare(x27, 0xfff) },
		"mov x15, #0x1000; cmp x27, x15":  func(a *assembler) { a.Compare(x27, 0x1000) },
		"mov w17, v9.s[0]; cmp x17, #0x0": func(a *assembler) { a.TestFirstLane(9) },
		"mov x15, #0x18; movk x15, #0x0, lsl #16; adr x2, .+0x0; add x2, x2, x15; ret; nop; nop; nop": func(a *assembler) {
			a.enter()
			a.finish(nil)
		},
	} {
		assertEncodes(t, want, write)
	}
}

func TestJumps(t *testing.T) {
	assertEncodes(t, "b .+0x7fffffc", func(a *assembler) { a.Aim(a.Jump(codegen.Always), 1<<27-4) })
	for when, names := range map[codegen.Condition][2]string{
		codegen.IfZero: {"eq", "ne"}, codegen.IfNotZero: {"ne", "eq"}, codegen.IfBelow: {"cc", "cs"}, codegen.IfNotBelow: {"cs", "cc"},
	} {
		assertEncodes(t, "b."+names[0]+" .+0xffffc", func(a *assembler) { a.Aim(a.Jump(when), jumpReach-4) })
		assertEncodes(t, "b."+names[0]+" .+0xfffffffffff00000", func(a *assembler) { a.Aim(a.Jump(when), -jumpReach) })
		assertEncodes(t, "b."+names[1]+" .+0x8; b .+0xfffffffffffffffc", func(a *assembler) {
			a.far = true
			a.Aim(a.Jump(when), 0)
		})
	}
}
