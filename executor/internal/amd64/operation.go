package amd64

import (
	"math"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/regalloc"
)

// operation is an instruction with its registers. dst may be one of args, so a
// sequence writes it only when it has read them for the last time.
type operation struct {
	*loop.Instr
	stream int
	dst    register
	args   [3]operand
	temps  [2]register
}

// Which operands may be in memory.
const first, second, third = 1, 2, 4

// simpleOps are the operations that are one instruction on either target. Those
// that take either operand from memory are commutative.
var simpleOps = map[loop.Op]struct {
	vectorOp
	memory uint8
}{
	loop.Add:          {vaddps, first | second},
	loop.Sub:          {vsubps, second},
	loop.Mul:          {vmulps, first | second},
	loop.Div:          {vdivps, second},
	loop.Scale:        {vscalefps, second},
	loop.And:          {vandps, first | second},
	loop.Or:           {vorps, first | second},
	loop.Xor:          {vxorps, first | second},
	loop.AddInt:       {vpaddd, first | second},
	loop.SubInt:       {vpsubd, second},
	loop.MulInt:       {vpmulld, first | second},
	loop.MaxInt:       {vpmaxsd, first | second},
	loop.MinInt:       {vpminsd, first | second},
	loop.ShiftLeftBy:  {vpsllvd, second},
	loop.ShiftRightBy: {vpsrlvd, second},
	loop.MulHalves:    {vpmuludq, first | second},
	loop.Sqrt:         {vsqrtps, first},
	loop.ToFloat:      {vcvtdq2ps, first},
	loop.ToInt:        {vcvttps2dq, first},
}

func (c *compiler) Needs(in *loop.Instr) regalloc.Needs {
	switch in.Op {
	case loop.Load, loop.Gather, loop.Store:
		return regalloc.Needs{Temps: c.accessTemps(in)}
	case loop.Copy, loop.Assign, loop.Round:
		return regalloc.Needs{Memory: first}
	case loop.MulAdd, loop.MulSub, loop.SubMul:
		return regalloc.Needs{Memory: first | second | third}
	case loop.Equal, loop.Less, loop.LessEqual, loop.EqualInt, loop.Select:
		return regalloc.Needs{Memory: second}
	case loop.Max, loop.Min:
		if _, ok := c.bound(in); !ok && !c.wide {
			return regalloc.Needs{Temps: 2}
		}
	case loop.ZipLow, loop.ZipHigh:
		return regalloc.Needs{Temps: 1}
	case loop.Widen:
		return regalloc.Needs{Temps: 2}
	}
	return regalloc.Needs{Memory: simpleOps[in.Op].memory}
}

func (c *compiler) operation(o *operation) {
	x, y := o.args[0], o.args[1]
	switch o.Op {
	case loop.Load, loop.Gather:
		c.load(o)
	case loop.Store:
		c.store(o)
	case loop.Prefetch:
		c.prefetch(loop.Need(o.Imm), c.address(o.stream, o.Access.Offset.Const))
	case loop.Const:
		c.move(o.dst, c.splat(o.Imm))
	case loop.Lane:
		c.move(o.dst, c.table(func(i int) int { return i }))
	case loop.Index:
		c.copyInteger(c.staging, integer(c.Homes[o.stream]))
		c.vector(vbroadcastss, o.dst, unused, c.staging)
	case loop.Copy, loop.Assign:
		c.move(o.dst, x)
	case loop.MulAdd, loop.MulSub, loop.SubMul:
		c.mulAdd(o)
	case loop.Max, loop.Min:
		c.extreme(o)
	case loop.Round:
		const quiet = 8
		c.vector(vroundps, o.dst, unused, x, byte(o.Imm)|quiet)
	case loop.Root:
		c.vector(vpermps, o.dst, x.reg, c.table(func(k int) int { return int(math.Float32bits(float32(math.Exp2(float64(k)/16 + float64(o.Imm))))) }))
	case loop.ShiftLeft:
		op := vpshiftd
		if c.fn.Long {
			op = vpshiftq
		}
		c.vector(op, shiftLeft, o.dst, x, byte(o.Imm))
	case loop.ShiftRight:
		c.vector(vpshiftd, shiftRight, o.dst, x, byte(o.Imm))
	case loop.Widen:
		c.pack(o.temps, x.reg, c.laneSize/2)
		c.vector(vcvtph2ps, o.dst, unused, inRegister(o.temps[0]))
	case loop.Narrow:
		c.narrow(o.dst, x.reg)
	case loop.Equal:
		c.compare(vcmpps, o.dst, x, y, equal)
	case loop.Less:
		c.compare(vcmpps, o.dst, x, y, less)
	case loop.LessEqual:
		c.compare(vcmpps, o.dst, x, y, lessEqual)
	case loop.EqualInt:
		c.compare(vpcmpeqd, o.dst, x, y)
	case loop.LessInt:
		c.compare(vpcmpgtd, o.dst, y, x)
	case loop.Select:
		c.choose(o)
	case loop.ZipLow, loop.ZipHigh:
		c.zip(o)
	case loop.Swap:
		c.swap(o.dst, x, o.Imm*c.laneSize/4)
	default:
		if _, ok := simpleOps[o.Op]; !ok {
			panic("amd64: no instruction for " + o.Op.String())
		}
		if o.Args[1] == 0 {
			x, y = inRegister(unused), x
		} else if x.kind != direct {
			x, y = y, x
		}
		c.vector(simpleOps[o.Op].vectorOp, o.dst, x.reg, y)
	}
}

// tie prepares for an instruction that overwrites the first of three operands and
// takes only the last from memory. It returns which of o's operands go where.
func (c *compiler) tie(o *operation) (order [3]int) {
	order = [3]int{2, 0, 1}
	for place, n := range order {
		if o.args[n].kind != direct {
			order[place], order[2] = order[2], n
			break
		}
	}
	for place, n := range order {
		if o.args[n] == inRegister(o.dst) {
			order[place], order[0] = order[0], n
			return order
		}
	}
	c.move(o.dst, o.args[order[0]])
	return order
}

func (c *compiler) mulAdd(o *operation) {
	const addend = 2
	order, op := c.tie(o), vfmadd213ps
	if order[0] == addend {
		op = vfmadd231ps
	} else if order[1] == addend {
		op = vfmadd132ps
	}
	op = c.sized(op)
	op.opcode += 2 * byte(o.Op-loop.MulAdd) // vfmsub and vfnmadd follow vfmadd
	c.vector(op, o.dst, o.args[order[1]].reg, o.args[order[2]])
}

func (c *compiler) choose(o *operation) {
	if !c.wide {
		c.vector(vblendvps, o.dst, o.args[2].reg, o.args[1], byte(o.args[0].reg)<<4)
		return
	}
	// The immediate is the truth table: the function, applied to these columns.
	var column [3]byte
	order := c.tie(o)
	column[order[0]], column[order[1]], column[order[2]] = 0xf0, 0xcc, 0xaa
	c.vector(vpternlogd, o.dst, o.args[order[1]].reg, o.args[order[2]], column[0]&column[1]|^column[0]&column[2])
}

func (c *compiler) compare(op vectorOp, dst register, x, y operand, predicate ...byte) {
	if !c.wide {
		c.vector(op, dst, x.reg, y, predicate...)
		return
	}
	c.vector(op, k1, x.reg, y, predicate...)
	c.vector(vpmovm2d, dst, unused, inRegister(k1))
}

// bound returns which operand of a Max or Min is a constant other than NaN and -0.
func (c *compiler) bound(in *loop.Instr) (int, bool) {
	for n, v := range in.Args[:2] {
		bits, constant := c.Constants[v]
		x := float64(math.Float32frombits(uint32(bits)))
		if c.fn.Long {
			x = math.Float64frombits(uint64(bits))
		}
		if constant && !math.IsNaN(x) && (x != 0 || bits == 0) {
			return n, true
		}
	}
	return 0, false
}

// extreme emits Max or Min. vmaxps and vminps give their second operand when
// either is NaN or both are zeros, which is right only against most constants.
func (c *compiler) extreme(o *operation) {
	x, y, t := o.args[0], o.args[1], o.temps
	op, rangeSelector := vminps, byte(4)
	if o.Op == loop.Max {
		op, rangeSelector = vmaxps, 5
	}
	switch n, bounded := c.bound(o.Instr); {
	case bounded:
		c.vector(op, o.dst, o.args[n].reg, o.args[1-n])
		if o.Op == loop.Max && c.Constants[o.Args[n]] == 0 {
			c.vector(vaddps, o.dst, o.dst, c.splat(0)) // turns -0 into +0
		}
	case c.wide:
		c.vector(vcmpps, k1, x.reg, y, unordered)
		c.vector(vrangeps, o.dst, x.reg, y, rangeSelector)
		c.masked(vorps, merging, o.dst, o.dst, c.splat(-1)) // which is a NaN
	default:
		c.vector(op, t[0], x.reg, y)
		c.vector(op, t[1], y.reg, x)
		if o.Op == loop.Max {
			c.vector(vandps, t[0], t[0], inRegister(t[1]))
			c.vector(vcmpps, t[1], x.reg, y, unordered)
		}
		c.vector(vorps, o.dst, t[0], inRegister(t[1]))
	}
}

func (c *compiler) zip(o *operation) {
	x, y, t := o.args[0], o.args[1], o.temps[0]
	half := int(o.Op - loop.ZipLow)
	if c.wide {
		c.move(t, c.table(func(i int) int { return i%2*c.lanes + half*c.lanes/2 + i/2 }))
		c.vector(vpermi2ps, t, x.reg, y)
		c.move(o.dst, inRegister(t))
		return
	}
	c.vector(vunpcklps, t, x.reg, y)
	c.vector(vunpckhps, o.dst, x.reg, y)
	c.vector(vperm2f128, o.dst, t, inRegister(o.dst), 0x20+0x11*byte(half))
}

func (c *compiler) narrow(dst, x register) {
	if c.fn.Long {
		c.vector(vcvtpd2ps, dst, unused, inRegister(x))
	} else {
		c.vector(vcvtps2ph, x, unused, inRegister(dst), byte(loop.ToEven))
	}
	c.vector(c.resizing(extend, c.laneSize/2), dst, unused, inRegister(dst))
}

// swap exchanges the parts of x that are so many 32-bit words apart.
func (c *compiler) swap(dst register, x operand, distance int) {
	const neighbours, pairs = 0b10_11_00_01, 0b01_00_11_10
	switch {
	case distance == 1:
		c.vector(vpermilps, dst, unused, x, neighbours)
	case distance == 2:
		c.vector(vpermilps, dst, unused, x, pairs)
	case !c.wide:
		c.vector(vperm2f128, dst, x.reg, x, 1)
	case distance == 4:
		c.vector(vshuff32x4, dst, x.reg, x, neighbours)
	default:
		c.vector(vshuff32x4, dst, x.reg, x, pairs)
	}
}
