package arm64

import (
	"github.com/tfir/tfir/executor/internal/codegen"
	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/regalloc"
)

// The operands, as [regalloc.Needs] names them.
const first, second = 1, 2

// simpleOps are the operations that are one instruction.
var simpleOps = map[loop.Op]vectorOp{
	loop.Add:      fadd,
	loop.Sub:      fsub,
	loop.Div:      fdiv,
	loop.Max:      fmax,
	loop.Min:      fmin,
	loop.Sqrt:     fsqrt,
	loop.And:      and,
	loop.Or:       orr,
	loop.Xor:      eor,
	loop.AddInt:   add,
	loop.SubInt:   sub,
	loop.MulInt:   mul,
	loop.MaxInt:   smax,
	loop.MinInt:   smin,
	loop.ToFloat:  scvtf,
	loop.ToInt:    fcvtzs,
	loop.Equal:    fcmeq,
	loop.EqualInt: cmeq,
	loop.ZipLow:   zip1,
	loop.ZipHigh:  zip2,
}

// mirroredOps are those that are one instruction with the operands exchanged.
var mirroredOps = map[loop.Op]vectorOp{loop.Less: fcmgt, loop.LessEqual: fcmge, loop.LessInt: cmgt}

var roundings = [...]vectorOp{loop.ToEven: frintn, loop.Down: frintm, loop.Up: frintp, loop.TowardZero: frintz}

func (c *compiler) Needs(in *loop.Instr) regalloc.Needs {
	switch in.Op {
	case loop.Load, loop.Gather, loop.Store:
		return c.accessNeeds(in)
	case loop.MulAdd, loop.MulSub, loop.SubMul:
		return regalloc.Needs{Apart: first | second} // the result starts as the addend
	case loop.ShiftLeftBy, loop.ShiftRightBy, loop.MulHalves:
		return regalloc.Needs{Temps: 2}
	}
	return regalloc.Needs{}
}

func (c *compiler) Operation(o *codegen.Operation) {
	dst, x, y, z := o.Step.Dst, o.Step.Args[0], o.Step.Args[1], o.Step.Args[2]
	switch o.Op {
	case loop.Load, loop.Gather:
		c.load(o)
	case loop.Store:
		c.store(o)
	case loop.Prefetch:
		c.transfer(prfm, prefetches[o.Imm], c.element(o, 0))
	case loop.Const:
		c.constant(dst, o.Imm)
	case loop.Lane:
		c.Reload(dst, c.Table(func(i int) int { return i }))
	case loop.Index:
		c.vector(dupGeneral(c.laneSize), dst, c.read(c.Homes[o.Stream], passing), unused)
	case loop.Copy, loop.Assign:
		c.move(dst, x)
	case loop.Mul:
		c.product(fmul, o)
	case loop.MulAdd:
		c.move(dst, z)
		c.product(fmla, o)
	case loop.MulSub:
		c.lanewise(fneg, dst, z, unused)
		c.product(fmla, o)
	case loop.SubMul:
		c.move(dst, z)
		c.product(fmls, o)
	case loop.Round:
		c.lanewise(roundings[o.Imm], dst, x, unused)
	case loop.ShiftLeft:
		c.shift(shl, dst, x, o.Imm)
	case loop.ShiftRight:
		c.shift(sshr, dst, x, o.Imm)
	case loop.ShiftLeftBy, loop.ShiftRightBy:
		c.shiftBy(o)
	case loop.MulHalves:
		t := o.Step.Temps
		c.vector(narrowToWords, t[0], x, unused)
		c.vector(narrowToWords, t[1], y, unused)
		c.vector(umull, dst, t[0], t[1])
	case loop.Widen:
		c.vector(narrowings[c.laneSize/2], dst, x, unused)
		c.lanewise(fcvtl, dst, dst, unused)
	case loop.Narrow:
		c.lanewise(fcvtn, dst, x, unused)
		c.vector(widenings[c.laneSize/2], dst, dst, unused)
	case loop.Select:
		c.choose(dst, x, y, z)
	case loop.Swap:
		c.swap(dst, x, o.Imm)
	default:
		if op, ok := simpleOps[o.Op]; ok {
			c.lanewise(op, dst, x, y) // a missing operand has the register that is unused
		} else if op, ok := mirroredOps[o.Op]; ok {
			c.lanewise(op, dst, y, x)
		} else {
			panic("arm64: no instruction for " + o.Op.String())
		}
	}
}

// lanewise emits op for the function's lanes.
func (c *compiler) lanewise(op vectorOp, dst, x, y register) {
	if c.fn.Long && op != and && op != orr && op != eor {
		op |= long
	}
	c.vector(op, dst, x, y)
}

func (c *compiler) constant(dst register, bits int) {
	if op, ok := immediate(uint32(bits)); ok && (!c.fn.Long || bits == 0 || bits == -1) {
		c.vector(op, dst, unused, unused)
	} else {
		c.Reload(dst, c.Splat(bits))
	}
}

// product emits op on o's first two operands, of which one may be in its first lane only.
func (c *compiler) product(op vectorOp, o *codegen.Operation) {
	x, y := o.Step.Args[0], o.Step.Args[1]
	if c.factors[o.Args[0]] {
		op, x, y = byFirstLane[op], y, x
	} else if c.factors[o.Args[1]] {
		op = byFirstLane[op]
	}
	c.lanewise(op, o.Step.Dst, x, y)
}

func (c *compiler) shift(by func(width, n int) vectorOp, dst, x register, n int) {
	if n == 0 {
		c.move(dst, x)
	} else {
		c.vector(by(8*c.laneSize, n), dst, x, unused)
	}
}

func (c *compiler) shiftBy(o *codegen.Operation) {
	dst, count, inRange := o.Step.Dst, o.Step.Args[1], o.Step.Temps[0]
	c.constant(inRange, 8*c.laneSize)
	c.lanewise(cmhi, inRange, inRange, count)
	if o.Op == loop.ShiftRightBy {
		c.lanewise(neg, o.Step.Temps[1], count, unused)
		count = o.Step.Temps[1]
	}
	c.lanewise(ushl, dst, o.Step.Args[0], count)
	c.vector(and, dst, dst, inRange)
}

func (c *compiler) choose(dst, mask, ifSet, ifClear register) {
	switch dst {
	case ifClear:
		c.vector(bit, dst, ifSet, mask)
	case ifSet:
		c.vector(bif, dst, ifClear, mask)
	default:
		c.move(dst, mask)
		c.vector(bsl, dst, ifSet, ifClear)
	}
}

func (c *compiler) swap(dst, x register, distance int) {
	if distance*c.laneSize == 4 {
		c.vector(rev64, dst, x, unused)
	} else {
		c.vector(ext8, dst, x, x)
	}
}
