package amd64

import "github.com/tfir/tfir/executor/internal/loop"

// accessKind is how a load or store reaches its elements.
type accessKind uint8

const (
	whole      accessKind = iota // a full vector of neighbours
	partial                      // fewer, under a mask
	single                       // one element, which a load repeats
	gather                       // a strided or indexed load
	wholeBytes                   // a full vector of neighbouring bytes
	byLane                       // anything else, through the staging vector
)

func (c *compiler) accessKind(in *loop.Instr) accessKind {
	a := in.Access
	switch bytes := c.fn.Buffers[a.Buffer].Size == 1; {
	case bytes && a.Stride == 1 && a.Lanes == c.lanes:
		return wholeBytes
	case bytes:
		return byLane
	case in.Op == loop.Gather:
		return gather
	case a.Stride == 0 || a.Lanes == 1:
		return single
	case a.Stride == 1 && a.Lanes == c.lanes:
		return whole
	case a.Stride == 1:
		return partial
	case in.Op == loop.Load && fits[int32](a.Stride*(a.Lanes-1)):
		return gather
	}
	return byLane
}

func (c *compiler) accessTemps(in *loop.Instr) int {
	switch kind := c.accessKind(in); {
	case kind == gather, kind == wholeBytes && in.Op == loop.Store:
		return 2
	case kind == partial && !c.wide:
		return 1
	}
	return 0
}

// mask selects the first lanes: in k1 for AVX-512, and else in the vector t.
func (c *compiler) mask(lanes int, t register) {
	if c.wide {
		c.vex(kmovw, xmm, k1, unused, c.splat(1<<lanes-1))
	} else {
		c.move(t, c.table(func(i int) int { return (i - lanes) >> 31 }))
	}
}

func (c *compiler) load(o *operation) {
	a, t := o.Access, o.temps
	from := c.address(o.stream, a.Offset.Const)
	if o.Op == loop.Load && o.Args[0] != 0 {
		c.scalar(leaQ, rax, from)
		c.firstLane(vmovdStore, o.args[0].reg, inRegister(rcx))
		c.scalar(shiftQ, shiftLeftQ, inRegister(rcx), 2)
		c.scalar(addToQ, rcx, inRegister(rax))
		from = at(rax, 0)
	}
	switch c.accessKind(o.Instr) {
	case whole:
		c.move(o.dst, from)
	case single:
		c.vector(vbroadcastss, o.dst, unused, from)
	case wholeBytes:
		c.vector(vpmovzxbd, o.dst, unused, from)
	case partial:
		if c.mask(a.Lanes, t[0]); c.wide {
			c.evex(vmovups, zmm, zeroing, o.dst, unused, from)
		} else {
			c.vector(vmaskmovps, o.dst, t[0], from)
		}
	case gather:
		from.kind, from.index = gathered, t[1]
		if lanes := c.table(func(i int) int { return i * a.Stride }); o.Op == loop.Gather {
			c.vector(vpaddd, t[1], o.args[0].reg, lanes)
		} else {
			c.move(t[1], lanes)
		}
		c.vector(vxorps, o.dst, o.dst, inRegister(o.dst))
		if c.mask(a.Lanes, t[0]); c.wide {
			c.evex(vgatherdps, zmm, merging, o.dst, unused, from)
		} else {
			c.vector(vgatherdps, o.dst, t[0], from)
		}
	case byLane:
		c.loadByLane(o)
	}
}

// firstLane emits an instruction that moves the first lane of v.
func (c *compiler) firstLane(op vectorOp, v register, to operand) {
	if c.wide {
		c.evex(op, xmm, allLanes, v, unused, to)
	} else {
		c.vex(op, xmm, v, unused, to)
	}
}

func (c *compiler) loadByLane(o *operation) {
	a, read, spread := o.Access, loadL, vmovups
	if c.ElementSize(o.stream) == 1 {
		read = loadB
	}
	lanes := a.Lanes
	if a.Stride == 0 {
		lanes, spread = 1, vbroadcastss
	}
	for i := range lanes {
		c.scalar(read, rcx, c.address(o.stream, a.Offset.Const+i*a.Stride))
		c.scalar(storeL, rcx, at(rdi, int(c.staging.disp)+4*i))
	}
	c.vector(spread, o.dst, unused, c.staging)
}

func (c *compiler) store(o *operation) {
	a, v, t := o.Access, o.args[0].reg, o.temps
	to := c.address(o.stream, a.Offset.Const)
	switch kind := c.accessKind(o.Instr); {
	case kind == whole:
		c.vector(vmovupsStore, v, unused, to)
	case kind == single:
		c.firstLane(vmovssStore, v, to)
	case kind == partial && c.wide:
		c.mask(a.Lanes, unused)
		c.evex(vmovupsStore, zmm, merging, v, unused, to)
	case kind == partial:
		c.mask(a.Lanes, t[0])
		c.vector(vmaskmovpsStore, v, t[0], to)
	case kind == wholeBytes && c.wide:
		c.vector(vpmovdb, v, unused, to)
	case kind == wholeBytes:
		// Collect the low bytes within each half, then join the halves.
		c.vector(vpshufb, t[0], v, c.splat(0x0c080400))
		c.move(t[1], c.table(func(i int) int { return 4 * (i % 2) }))
		c.vector(vpermd, t[0], t[1], inRegister(t[0]))
		c.vex(vmovqStore, xmm, t[0], unused, to)
	default:
		c.storeByLane(o)
	}
}

func (c *compiler) storeByLane(o *operation) {
	a, write := o.Access, storeL
	if c.ElementSize(o.stream) == 1 {
		write = storeB
	}
	c.vector(vmovupsStore, o.args[0].reg, unused, c.staging)
	for i := range a.Lanes {
		to := c.address(o.stream, a.Offset.Const+i*a.Stride)
		c.scalar(loadL, rcx, at(rdi, int(c.staging.disp)+4*i))
		c.scalar(write, rcx, to)
	}
}
