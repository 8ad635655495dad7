package amd64

import (
	"bytes"
	"math/bits"

	"github.com/tfir/tfir/executor/internal/loop"
)

// accessKind is how a load or store reaches its elements.
type accessKind uint8

const (
	whole   accessKind = iota // a full vector of neighbours
	partial                   // fewer, under a mask
	single                    // one element, which a load repeats
	spaced                    // a few elements apart
	gather                    // a strided or indexed load
	resized                   // neighbours that are narrower than lanes
	byLane                    // anything else, through the staging vector
)

func (c *compiler) accessKind(in *loop.Instr) accessKind {
	a := in.Access
	switch narrow := c.fn.Buffers[a.Buffer].Size < c.laneSize; {
	case narrow && in.Op != loop.Gather && a.Stride == 1 && (a.Lanes == c.lanes || c.wide):
		return resized
	case narrow:
		return byLane
	case in.Op == loop.Gather:
		return gather
	case a.Stride == 0 || a.Lanes == 1:
		return single
	case a.Stride == 1 && a.Lanes == c.lanes:
		return whole
	case a.Stride == 1:
		return partial
	case c.isSpaced(a):
		return spaced
	case in.Op == loop.Load && fits[int32](a.Stride*(a.Lanes-1)):
		return gather
	}
	return byLane
}

func (c *compiler) accessTemps(in *loop.Instr) int {
	switch kind := c.accessKind(in); {
	case kind == gather, kind == spaced && in.Op == loop.Store, kind == resized && in.Op == loop.Store && !c.wide:
		return 2
	case kind == spaced, kind == partial && !c.wide:
		return 1
	}
	return 0
}

func log2(size int) uint8 { return uint8(bits.TrailingZeros(uint(size))) }

// mask selects the first lanes: in k1 for AVX-512, and else in the vector t.
func (c *compiler) mask(lanes int, t register) {
	if c.wide {
		c.vex(kmovw, xmm, k1, unused, c.splat(1<<lanes-1))
	} else {
		c.move(t, c.table(func(i int) int { return (i - lanes) >> 31 }))
	}
}

func (c *compiler) load(o *operation) {
	a, t, size := o.Access, o.temps, c.ElementSize(o.stream)
	from := c.address(o.stream, a.Offset.Const)
	if o.Op == loop.Load && o.Args[0] != 0 {
		c.scalar(leaQ, rax, from)
		c.firstLane(vmovdStore, o.args[0].reg, inRegister(rcx))
		c.scalar(shiftQ, shiftLeftQ, inRegister(rcx), log2(size))
		c.scalar(addToQ, rcx, inRegister(rax))
		from = at(rax, 0)
	}
	switch c.accessKind(o.Instr) {
	case whole:
		c.move(o.dst, from)
	case single:
		c.vector(vbroadcastss, o.dst, unused, from)
	case resized:
		if a.Lanes == c.lanes {
			c.vector(c.resizing(extend, size), o.dst, unused, from)
		} else {
			c.mask(a.Lanes, unused)
			c.masked(c.resizing(extend, size), zeroing, o.dst, unused, from)
		}
	case partial:
		if c.mask(a.Lanes, t[0]); c.wide {
			c.masked(vmovups, zeroing, o.dst, unused, from)
		} else {
			c.vector(vmaskmovps, o.dst, t[0], from)
		}
	case spaced:
		c.loadSpaced(o, from)
	case gather:
		from.kind, from.index, from.shift = gathered, t[1], log2(size)
		if lanes := c.table(func(i int) int { return i * a.Stride }); o.Op == loop.Gather {
			c.vector(vpaddd, t[1], o.args[0].reg, lanes)
		} else {
			c.move(t[1], lanes)
		}
		c.vector(vxorps, o.dst, o.dst, inRegister(o.dst))
		if c.mask(a.Lanes, t[0]); c.wide {
			c.masked(vgatherdps, merging, o.dst, unused, from)
		} else {
			c.vector(vgatherdps, o.dst, t[0], from)
		}
	case byLane:
		c.loadByLane(o, from)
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

// The instructions that move one element, by its size.
var (
	scalarLoads  = map[int]scalarOp{1: loadB, 2: loadW, 4: loadL, 8: loadQ}
	scalarStores = map[int]scalarOp{1: storeB, 2: storeW, 4: storeL, 8: storeQ}
)

// staged returns a lane of the staging vector.
func (c *compiler) staged(lane int) operand { return at(rdi, int(c.staging.disp)+c.laneSize*lane) }

// loadByLane loads elements of which the first is at from, but for a gather's index.
func (c *compiler) loadByLane(o *operation, from operand) {
	a, size, gathers := o.Access, c.ElementSize(o.stream), o.Op == loop.Gather
	lanes, spread := a.Lanes, vmovups
	if gathers {
		c.vector(vmovupsStore, o.args[0].reg, unused, c.staging)
	} else if a.Stride == 0 {
		lanes, spread = 1, vbroadcastss
	}
	c.scalar(leaQ, rax, from)
	for i := range lanes {
		element := at(rax, 0)
		if gathers {
			c.scalar(loadL, rcx, c.staged(i))
			c.scalar(shiftQ, shiftLeftQ, inRegister(rcx), log2(size))
			c.scalar(addToQ, rax, inRegister(rcx))
			element = at(rcx, 0)
		}
		c.scalar(scalarLoads[size], rcx, element)
		c.scalar(scalarStores[c.laneSize], rcx, c.staged(i))
		c.withImmediate(addImm, inRegister(rax), a.Stride*size)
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
		c.firstLane(c.sized(vmovssStore), v, to)
	case kind == partial && c.wide:
		c.mask(a.Lanes, unused)
		c.masked(vmovupsStore, merging, v, unused, to)
	case kind == partial:
		c.mask(a.Lanes, t[0])
		c.vector(vmaskmovpsStore, v, t[0], to)
	case kind == spaced:
		c.storeSpaced(o, to)
	case kind == resized:
		c.storeResized(o, to)
	default:
		c.storeByLane(o)
	}
}

func (c *compiler) storeResized(o *operation, to operand) {
	v, size := o.args[0].reg, c.ElementSize(o.stream)
	switch {
	case o.Access.Lanes < c.lanes:
		c.mask(o.Access.Lanes, unused)
		c.masked(c.resizing(cut, size), merging, v, unused, to)
	case c.wide:
		c.vector(c.resizing(cut, size), v, unused, to)
	default:
		c.pack(o.temps, v, size)
		c.vex(map[int]vectorOp{4: vmovdStore, 8: vmovqStore, 16: vmovupsStore}[size*c.lanes], xmm, o.temps[0], unused, to)
	}
}

func (c *compiler) storeByLane(o *operation) {
	a := o.Access
	c.vector(vmovupsStore, o.args[0].reg, unused, c.staging)
	for i := range a.Lanes {
		to := c.address(o.stream, a.Offset.Const+i*a.Stride)
		c.scalar(scalarLoads[c.laneSize], rcx, c.staged(i))
		c.scalar(scalarStores[c.ElementSize(o.stream)], rcx, to)
	}
}

// The prefixes of vpmovzx, and of AVX-512's vpmov, whose result is its last operand.
const extend, cut = p66, pF3

// resizing returns the instruction that moves between lanes and elements of a smaller size.
func (c *compiler) resizing(prefix byte, size int) vectorOp {
	opcode := 0x31 + 2*log2(size) // from bytes and from words, to doublewords and then to quadwords
	if c.fn.Long && size < 4 {
		opcode++
	}
	return vectorOp{prefix, map0F38, opcode, size * c.lanes}
}

// pack puts the first size bytes of each lane of v side by side in t[0].
func (c *compiler) pack(t [2]register, v register, size int) {
	if c.wide {
		c.vector(c.resizing(cut, size), v, unused, inRegister(t[0]))
		return
	}
	// Bytes move only within a half. Each half leaves zeros where the other's go.
	const half, zero = 16, 0x80
	order := bytes.Repeat([]byte{zero}, 2*half)
	for i := range size * c.lanes {
		from := i/size*c.laneSize + i%size
		order[from/half*half+i] = byte(from % half)
	}
	c.vector(vpshufb, t[0], v, inSlot(c.Constant(order)))
	c.vector(vperm2f128, t[1], t[0], inRegister(t[0]), 1)
	c.vector(vorps, t[0], t[0], inRegister(t[1]))
}
