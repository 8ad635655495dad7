package amd64

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/arch/x86/x86asm"

	"github.com/tfir/tfir/executor/internal/codegen"
	"github.com/tfir/tfir/executor/internal/codegen/codegentest"
	"github.com/tfir/tfir/executor/internal/loop"
)

// assertEncodes checks the code of write by Go's disassembler, which is made from Intel's tables.
func assertEncodes(t *testing.T, want string, write func(a *assembler)) {
	t.Helper()
	var a assembler
	write(&a)
	var lines []string
	for code := a.code; len(code) > 0; {
		in, err := x86asm.Decode(code, 64)
		require.NoError(t, err, "% x should be in %s", code, want)
		lines, code = append(lines, text(in)), code[in.Len:]
	}
	assert.Equal(t, want, strings.Join(lines, "; "))
}

func text(in x86asm.Inst) string {
	words := []string{in.Op.String()}
	for _, arg := range in.Args {
		switch arg := arg.(type) {
		case nil:
		case x86asm.Mem:
			index := ""
			if arg.Index != 0 {
				index = fmt.Sprintf("+%v*%d", arg.Index, arg.Scale)
			}
			words = append(words, fmt.Sprintf("[%v%s%+d]", arg.Base, index, int32(arg.Disp)))
		default:
			words = append(words, arg.String())
		}
	}
	if in.Zeroing {
		words = append(words, "zeroing")
	}
	return strings.ToLower(strings.Join(words, " "))
}

func TestEveryInstructionIsChecked(t *testing.T) {
	codegentest.AssertNamed(t, "encoding_test.go", "vector.go", "vectorOp")
	codegentest.AssertNamed(t, "encoding_test.go", "assembler.go", "scalarOp", "arithmetic")
}

// form is a vector instruction as the manual has it. Each operand is a field: R or M of the
// ModRM byte, V of the prefix, or I for an immediate. A second letter says that it is not a
// whole vector but an xmm register (x), half a vector (h), a mask (k), a general register (d),
// or only ever in memory (m).
type form struct {
	name, longName string
	avx2, avx512   string // the operands, if the target uses it
}

func both(name, longName, operands string) form { return form{name, longName, operands, operands} }

var forms = map[vectorOp]form{
	vmovups:      both("vmovups", "vmovupd", "R M"),
	vmovupsStore: both("vmovups", "vmovupd", "Mm R"),
	vmovssStore:  both("vmovss", "vmovsd", "Mm Rx"),
	vmovdStore:   both("vmovd", "", "Md Rx"),
	vbroadcastss: both("vbroadcastss", "vbroadcastsd", "R Mm"),
	vsqrtps:      both("vsqrtps", "vsqrtpd", "R M"),
	vandps:       both("vandps", "", "R V M"),
	vorps:        both("vorps", "vorpd", "R V M"),
	vxorps:       both("vxorps", "", "R V M"),
	vaddps:       both("vaddps", "vaddpd", "R V M"),
	vmulps:       both("vmulps", "vmulpd", "R V M"),
	vsubps:       both("vsubps", "vsubpd", "R V M"),
	vminps:       both("vminps", "vminpd", "R V M"),
	vdivps:       both("vdivps", "vdivpd", "R V M"),
	vmaxps:       both("vmaxps", "vmaxpd", "R V M"),
	vcmpps:       {"vcmpps", "vcmppd", "R V M I", "Rk V M I"},
	vcvtdq2ps:    both("vcvtdq2ps", "vcvtqq2pd", "R M"),
	vcvttps2dq:   both("vcvttps2dq", "vcvttpd2qq", "R M"),
	vroundps:     both("vroundps", "vroundpd", "R M I"),
	vfmadd132ps:  both("vfmadd132ps", "vfmadd132pd", "R V M"),
	vfmadd213ps:  both("vfmadd213ps", "vfmadd213pd", "R V M"),
	vfmadd231ps:  both("vfmadd231ps", "vfmadd231pd", "R V M"),
	vpermps:      both("vpermps", "", "R V M"),
	vblendps:     {"vblendps", "", "R V M I", ""},
	vpermilps:    both("vpermilps", "", "R M I"),
	vpaddd:       both("vpaddd", "vpaddq", "R V M"),
	vpsubd:       both("vpsubd", "vpsubq", "R V M"),
	vpmulld:      both("vpmulld", "vpmullq", "R V M"),
	vpmaxsd:      both("vpmaxsd", "vpmaxsq", "R V M"),
	vpminsd:      both("vpminsd", "vpminsq", "R V M"),
	vpcmpeqd:     {"vpcmpeqd", "vpcmpeqq", "R V M", "Rk V M"},
	vpcmpgtd:     {"vpcmpgtd", "vpcmpgtq", "R V M", "Rk V M"},
	vpsllvd:      both("vpsllvd", "vpsllvq", "R V M"),
	vpsrlvd:      both("vpsrlvd", "vpsrlvq", "R V M"),
	vpmuludq:     both("vpmuludq", "", "R V M"),
	vcvtph2ps:    both("vcvtph2ps", "vcvtps2pd", "R Mh"),
	vcvtps2ph:    both("vcvtps2ph", "", "Mh R I"),
	vcvtpd2ps:    both("vcvtpd2ps", "", "Rh M"),

	vmaskmovps:      {name: "vmaskmovps", avx2: "R V Mm"},
	vmaskmovpsStore: {name: "vmaskmovps", avx2: "Mm V R"},
	vunpcklps:       {name: "vunpcklps", longName: "vunpcklpd", avx2: "R V M"},
	vunpckhps:       {name: "vunpckhps", longName: "vunpckhpd", avx2: "R V M"},
	vperm2f128:      {name: "vperm2f128", avx2: "R V M I"},
	vpshufb:         {name: "vpshufb", avx2: "R V M"},
	vmovqStore:      {name: "vmovq", avx2: "Mm Rx"},

	vpmovm2d:   {name: "vpmovm2d", longName: "vpmovm2q", avx512: "R Mk"},
	vpternlogd: {name: "vpternlogd", avx512: "R V M I"},
	vrangeps:   {name: "vrangeps", longName: "vrangepd", avx512: "R V M I"},
	vscalefps:  {name: "vscalefps", longName: "vscalefpd", avx512: "R V M"},
	vpermi2ps:  {name: "vpermi2ps", longName: "vpermi2pd", avx512: "R V M"},
	vshuff32x4: {name: "vshuff32x4", avx512: "R V M I"},
}

// lackedByAVX2 are the long forms that package loop makes of others there.
var lackedByAVX2 = map[vectorOp]bool{vpmulld: true, vpmaxsd: true, vpminsd: true, vcvtdq2ps: true, vcvttps2dq: true}

func TestVectorInstructions(t *testing.T) {
	for op, f := range forms {
		f.check(t, op, f.name)
		if long, ok := longForms[op]; ok {
			if lackedByAVX2[op] {
				f.avx2 = ""
			}
			f.check(t, long, f.longName)
		}
		if strings.HasPrefix(f.name, "vfmadd") {
			for i, name := range []string{"vfmsub", "vfnmadd"} {
				for op, order := range map[vectorOp]string{op: f.name[6:], longForms[op]: f.longName[6:]} {
					op.opcode += byte(2 + 2*i)
					f.check(t, op, name+order)
				}
			}
		}
	}
}

func TestResizingMoves(t *testing.T) {
	for _, size := range [][2]int{{1, 4}, {2, 4}, {1, 8}, {2, 8}, {4, 8}} { // of an element and of a lane
		from, to, narrow := "bwdq"[log2(size[0]):][:1], "bwdq"[log2(size[1]):][:1], "Mx"
		if 2*size[0] == size[1] {
			narrow = "Mh"
		}
		c := compiler{fn: &loop.Func{Long: size[1] == 8}, lanes: 64 / size[1]}
		both("", "", "R "+narrow).check(t, c.resizing(extend, size[0]), "vpmovzx"+from+to)
		form{avx512: narrow + " R"}.check(t, c.resizing(cut, size[0]), "vpmov"+to+from)
	}
}

var generalNames = strings.Fields("rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15")

// places has bases that need a byte more, and displacements around what a byte holds at each scale.
var places = []operand{
	at(rax, 0), at(rbp, 0), at(12, 0), at(13, 0), at(rdi, 1), at(9, -128), at(rsi, 128), at(15, 127*64), at(rdx, 128*64), at(rbx, -1<<31),
}

func (o operand) text() string { return fmt.Sprintf("[%s%+d]", generalNames[o.reg], o.disp) }

// check tries op with registers that set each bit of each field, and with each of the places.
func (f form) check(t *testing.T, op vectorOp, name string) {
	if f.avx2 != "" {
		checkOperands(t, op, ymm, name, f.avx2)
	}
	if f.avx512 != "" {
		checkOperands(t, op, zmm, strings.Replace(name, "vround", "vrndscale", 1), f.avx512)
	}
}

func checkOperands(t *testing.T, op vectorOp, w width, name, operands string) {
	count := register(16 * w)
	for i := range 2 * len(places) {
		n := register(i)
		fields := map[byte]operand{'R': inRegister(5 * n % count), 'V': inRegister(unused), 'M': inRegister((3*n + 1) % count)}
		if strings.Contains(operands, "V") {
			fields['V'] = inRegister((31 - 2*n + n/4) & (count - 1))
		}
		if i%2 == 0 && !strings.Contains(operands, "Mk") || strings.Contains(operands, "Mm") {
			fields['M'] = places[i/2]
		}
		want, length, immediate := name, w, []byte(nil)
		for field := range strings.FieldsSeq(operands) {
			o, class := fields[field[0]], "xyz"[w:w+1]
			switch field[1:] {
			case "x":
				class = "x"
			case "h":
				class = "xyz"[w-1 : w]
			case "k":
				class, o.reg = "k", k1
			case "d":
				o = inRegister(rcx)
			}
			switch fields[field[0]] = o; {
			case field == "I":
				want, immediate = want+" 0x15", []byte{0x15}
			case field == "Md":
				want += " ecx"
			case o.kind == based:
				want += " " + o.text()
			default:
				want += fmt.Sprintf(" %s%d", class, o.reg)
			}
			if field == "Rx" {
				length = xmm
			}
		}
		assertEncodes(t, want, func(a *assembler) {
			if w == zmm {
				a.evex(op, length, allLanes, fields['R'].reg, fields['V'].reg, fields['M'], immediate...)
			} else {
				a.vex(op, length, fields['R'].reg, fields['V'].reg, fields['M'], immediate...)
			}
		})
	}
}

func TestVectorInstructionsWithFormsOfTheirOwn(t *testing.T) {
	indexed := func(base, index register, shift uint8) operand {
		return operand{kind: gathered, reg: base, index: index, shift: shift, disp: 64}
	}
	avx2 := func(op vectorOp, reg, second register, rm operand, immediate ...byte) func(*assembler) {
		return func(a *assembler) { a.vex(op, ymm, reg, second, rm, immediate...) }
	}
	avx512 := func(op vectorOp, mask masking, reg, second register, rm operand, immediate ...byte) func(*assembler) {
		return func(a *assembler) { a.evex(op, zmm, mask, reg, second, rm, immediate...) }
	}
	for want, write := range map[string]func(*assembler){
		"vpslld y9 y3 0x5":                avx2(vpshiftd, shiftLeft, 9, inRegister(3), 5),
		"vpsrad y3 y9 0x5":                avx2(vpshiftd, shiftRight, 3, inRegister(9), 5),
		"vpsllq y9 y3 0x5":                avx2(vpshiftq, shiftLeft, 9, inRegister(3), 5),
		"vpslld z25 z3 0x5":               avx512(vpshiftd, allLanes, shiftLeft, 25, inRegister(3), 5),
		"vpsrad z3 z25 0x5":               avx512(vpshiftd, allLanes, shiftRight, 3, inRegister(25), 5),
		"vpsllq z25 z3 0x5":               avx512(vpshiftq, allLanes, shiftLeft, 25, inRegister(3), 5),
		"vpsraq z3 z25 0x5":               avx512(longForms[vpshiftd], allLanes, shiftRight, 3, inRegister(25), 5),
		"vblendvps y1 y10 y3 y12":         avx2(vblendvps, 1, 10, inRegister(3), 12<<4),
		"vgatherdps y1 [r13+y10*4+64] y3": avx2(vgatherdps, 1, 3, indexed(13, 10, 2)),
		"vgatherqpd y9 [rax+y2*8+64] y11": avx2(longForms[vgatherdps], 9, 11, indexed(rax, 2, 3)),

		"vgatherdps z17 k1 [r12+z26*4+64]": avx512(vgatherdps, merging, 17, unused, indexed(12, 26, 2)),
		"vgatherqpd z1 k1 [rdx+z4*8+64]":   avx512(longForms[vgatherdps], merging, 1, unused, indexed(rdx, 4, 3)),
		"vmovups z20 k1 [rsi+4] zeroing":   avx512(vmovups, zeroing, 20, unused, at(rsi, 4)),
		"vmovups [rsi+64] k1 z20":          avx512(vmovupsStore, merging, 20, unused, at(rsi, 64)),
		"vorps z20 k1 z20 [rdi+128]":       avx512(vorps, merging, 20, 20, at(rdi, 128)),
		"kmovw k1 [rdi+64]":                func(a *assembler) { a.vex(kmovw, xmm, k1, unused, at(rdi, 64)) },
		"vmovups [rdi+64] x9":              func(a *assembler) { a.vex(vmovupsStore, xmm, 9, unused, at(rdi, 64)) },
		"vmovd [rdi+64] x9":                func(a *assembler) { a.vex(vmovdStore, xmm, 9, unused, at(rdi, 64)) },
	} {
		assertEncodes(t, want, write)
	}
}

func TestConstantsAreFoundFromTheEndOfAnInstruction(t *testing.T) {
	var a assembler
	a.scalar(shiftQ, shiftLeftQ, inSlot(codegen.Slot{Offset: 32, Pooled: true}), 3)
	in, err := x86asm.Decode(a.finish(nil), 64)
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprintf("shl [rip+%d] 0x3", loop.Alignment+32-in.Len), text(in))
}

func TestScalarInstructions(t *testing.T) {
	for op, want := range map[scalarOp]string{
		loadQ: "mov rcx M", storeQ: "mov M rcx", loadL: "mov ecx M", storeL: "mov M ecx", storeW: "mov M cx", storeB: "mov M cl",
		loadW: "movzx ecx M", loadB: "movzx ecx M", addToQ: "add M rcx", mulQ: "imul rcx M", leaQ: "lea rcx M",
	} {
		for _, place := range places {
			assertEncodes(t, strings.Replace(want, "M", place.text(), 1), func(a *assembler) { a.scalar(op, rcx, place) })
		}
	}
	for op, size := range map[scalarOp]int{loadB: 1, loadW: 2} {
		var a assembler
		a.scalar(op, rcx, places[0])
		in, err := x86asm.Decode(a.code, 64)
		require.NoError(t, err)
		assert.Equal(t, size, in.MemBytes)
	}
	for op, name := range map[arithmetic]string{addImm: "add", subImm: "sub", compareImm: "cmp"} {
		for n, want := range map[int]string{-128: "%s r14 -0x80", 128: "%s r14 0x80", 1 << 31: "mov rcx 0x80000000; mov rcx rcx; %s r14 rcx"} {
			assertEncodes(t, fmt.Sprintf(want, name), func(a *assembler) { a.withImmediate(op, inRegister(14), n) })
		}
	}
	assertEncodes(t, "mov [rdi+8] -0x7", func(a *assembler) { a.set(at(rdi, 8), -7) })
	assertEncodes(t, "shl rcx 0x3", func(a *assembler) { a.scalar(shiftQ, shiftLeftQ, inRegister(rcx), 3) })
	assertEncodes(t, "prefetcht0 [r8+64]", func(a *assembler) { a.prefetch(loop.ToLoad, at(8, 64)) })
	assertEncodes(t, "prefetchw [r8+64]", func(a *assembler) { a.prefetch(loop.ToStore, at(8, 64)) })
	assertEncodes(t, "prefetcht1 [r8+64]", func(a *assembler) { a.prefetch(loop.ToLoadLater, at(8, 64)) })
}

func TestJumpsAndPadding(t *testing.T) {
	for when, name := range map[codegen.Condition]string{
		codegen.Always: "jmp", codegen.IfZero: "je", codegen.IfNotZero: "jne", codegen.IfBelow: "jb", codegen.IfNotBelow: "jae",
	} {
		assertEncodes(t, name+" .-1000", func(a *assembler) { a.Aim(a.Jump(when), a.Here()-1000) })
	}
	// The disassembler takes a byte too many for vzeroupper, so ret is read apart.
	assertEncodes(t, "vzeroupper", func(a *assembler) { a.leave() })
	assertEncodes(t, "ret", func(a *assembler) { a.leave(); a.code = a.code[3:] })
	for length := 1; length <= 8; length++ {
		a := assembler{code: make([]byte, 16-length)}
		a.Align(16)
		in, err := x86asm.Decode(a.code[16-length:], 64)
		require.NoError(t, err)
		assert.Equal(t, []any{x86asm.NOP, length}, []any{in.Op, in.Len})
	}
}
