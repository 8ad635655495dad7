package arm64

import (
	"github.com/tfir/tfir/executor/internal/codegen"
	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/regalloc"
)

// together returns how many of an access's first lanes one instruction can move. NEON has
// no masks and no gather, so the others go one at a time.
func (c *compiler) together(in *loop.Instr) int {
	switch a := in.Access; {
	case a.Stride != 1 || in.Op == loop.Gather:
		return 1
	case a.Lanes == c.lanes:
		return c.lanes
	case a.Lanes >= 2 && c.fn.Buffers[a.Buffer].Size == c.laneSize:
		return 2
	}
	return 1
}

func (c *compiler) accessNeeds(in *loop.Instr) regalloc.Needs {
	if in.Op == loop.Store && c.fn.Buffers[in.Access.Buffer].Size < c.laneSize && c.together(in) == c.lanes {
		return regalloc.Needs{Temps: 1}
	}
	return regalloc.Needs{Apart: first} // an index is read again for each lane
}

// element returns the address of one lane of an access. It holds until the next is asked for.
func (c *compiler) element(o *codegen.Operation, lane int) address {
	size := c.ElementSize(o.Stream)
	place := address{c.Homes[o.Stream], (o.Access.Offset.Const + lane*o.Access.Stride) * size}
	if o.Op == loop.Store || o.Args[0] == 0 {
		return place
	}
	if o.Op == loop.Load {
		lane = 0
	}
	c.vector(umov(lane*c.laneSize/4), passing, o.Step.Args[0], unused)
	c.addShifted(passing, c.pointer(place), passing, log2(size))
	return at(passing, 0)
}

func (c *compiler) load(o *codegen.Operation) {
	v, size, together := o.Step.Dst, c.ElementSize(o.Stream), c.together(o.Instr)
	repeats := o.Op == loop.Load && o.Access.Stride == 0
	if repeats && size == c.laneSize && !c.factors[o.Dst] {
		c.transferLane(ld1r(size), v, c.element(o, 0))
		return
	}
	c.transfer(loadLow(together*size), v, c.element(o, 0))
	switch {
	case repeats:
		if !c.factors[o.Dst] {
			c.vector(dupFirstLane(c.laneSize), v, v, unused)
		}
	case together == c.lanes:
		for ; size < c.laneSize; size *= 2 {
			c.vector(widenings[size], v, v, unused)
		}
	default:
		for lane := together; lane < o.Access.Lanes; lane++ {
			c.transferLane(ld1(size, lane*c.laneSize), v, c.element(o, lane))
		}
	}
}

// These double and halve the elements of a register, by the size of the shorter ones.
var (
	widenings  = [...]vectorOp{1: widenBytes, 2: widenHalves, 4: widenWords}
	narrowings = [...]vectorOp{1: narrowToBytes, 2: narrowToHalves, 4: narrowToWords}
)

func (c *compiler) store(o *codegen.Operation) {
	v, size, together := o.Step.Args[0], c.ElementSize(o.Stream), c.together(o.Instr)
	for narrow := c.laneSize / 2; together == c.lanes && narrow >= size; narrow /= 2 {
		c.vector(narrowings[narrow], o.Step.Temps[0], v, unused)
		v = o.Step.Temps[0]
	}
	c.transfer(storeLow(together*size), v, c.element(o, 0))
	for lane := together; lane < o.Access.Lanes; lane++ {
		c.transferLane(st1(size, lane*c.laneSize), v, c.element(o, lane))
	}
}
