package amd64

import (
	"cmp"
	"unsafe"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/loop"
)

// generalRegisters are those that hold streams and counters. rax and rcx are for
// passing use.
var generalRegisters = []register{rdx, rbx, rsi, 8, 9, 10, 11, 14, 15, 13, 12}

// pointers says where the integers of a function live.
type pointers struct {
	streams   loop.Streams
	homes     []operand // by stream
	counters  [loop.MaxVars]operand
	remaining operand // how many points the call has yet to compute
}

// opened is a loop or branch whose end is still to come.
type opened struct {
	start int     // its first instruction
	depth int     // of the loop, or of the loop around the branch
	label label   // a loop's top, or the jump over this part of a branch
	exits []label // the jumps that leave a loop early
}

// placePointers gives the registers to the most used integers and scratch memory
// to the rest, and starts each stream at its buffer.
func (c *compiler) placePointers() {
	type claim struct {
		home   *operand
		weight float64
	}
	c.streams = loop.FindStreams(c.fn)
	c.homes = make([]operand, len(c.streams.All))
	claims := []claim{{&c.remaining, float64(c.fn.Points()) / 2}}
	for n, stream := range c.streams.All {
		claims = append(claims, claim{&c.homes[n], stream.Weight})
	}
	var turns [loop.MaxVars]float64
	for i, place := range loop.Places(c.fn) {
		if place != nil && place.Start == i {
			turns[place.Depth] += place.Frequency()
		}
	}
	for depth, n := range turns {
		claims = append(claims, claim{&c.counters[depth], n})
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(b.weight, a.weight) })
	spare := c.reserve(8 * len(claims))
	for n, claim := range claims {
		if *claim.home = at(rdi, int(spare.disp)+8*n); n < len(generalRegisters) {
			*claim.home = inRegister(generalRegisters[n])
		}
	}
	c.startStreams()
	c.copyInteger(c.remaining, at(rdi, int(unsafe.Offsetof(loop.Header{}.Count))))
}

func (c *compiler) startStreams() {
	starts, passed := make([]operand, len(c.fn.Buffers)), 0
	for n, buffer := range c.fn.Buffers {
		if buffer.Role == loop.Scratch {
			starts[n] = c.reserve(buffer.Len * buffer.Size)
		} else {
			starts[n] = at(rax, 8*passed)
			passed++
		}
	}
	for n, stream := range c.streams.All {
		switch {
		case stream.Buffer < 0:
			c.set(c.homes[n], 0)
		case c.fn.Buffers[stream.Buffer].Role == loop.Scratch:
			c.scalar(leaQ, rcx, starts[stream.Buffer])
			c.scalar(storeQ, rcx, c.homes[n])
		default:
			c.copyInteger(c.homes[n], starts[stream.Buffer])
		}
	}
}

func (c *compiler) copyInteger(to, from operand) {
	c.scalar(loadQ, rcx, from)
	c.scalar(storeQ, rcx, to)
}

// elementSize returns how many bytes a stream moves for each element.
func (c *compiler) elementSize(stream int) int {
	if buffer := c.streams.All[stream].Buffer; buffer >= 0 {
		return c.fn.Buffers[buffer].Size
	}
	return 1
}

func (c *compiler) stride(stream, depth int) int {
	return c.streams.All[stream].Coef[depth] * c.elementSize(stream)
}

// address returns the element at an offset from a stream. It may use rax and rcx.
func (c *compiler) address(stream, offset int) operand {
	home, disp := c.homes[stream], offset*c.elementSize(stream)
	if home.kind == direct && fits[int32](disp) {
		return at(home.reg, disp)
	}
	c.scalar(loadQ, rax, home)
	if fits[int32](disp) {
		return at(rax, disp)
	}
	c.withImmediate(addImm, inRegister(rax), disp)
	return at(rax, 0)
}

// control emits the start or end of a loop or branch.
func (c *compiler) control(i int) {
	in, inner := &c.fn.Code[i], opened{depth: -1}
	if len(c.open) > 0 {
		inner = c.open[len(c.open)-1]
	}
	switch in.Op {
	case loop.For, loop.Parallel:
		c.startLoop(i, inner.depth+1)
	case loop.If:
		c.withImmediate(compareImm, c.counters[inner.depth], in.Imm)
		c.open = append(c.open, opened{start: i, depth: inner.depth, label: c.jump(ifNotBelow)})
	case loop.Else:
		c.open[len(c.open)-1].label = c.jump(always)
		c.aim(inner.label, c.here())
	default:
		if c.open = c.open[:len(c.open)-1]; c.fn.Code[inner.start].Op == loop.If {
			c.aim(inner.label, c.here())
		} else {
			c.endLoop(inner)
		}
	}
}

// startLoop sets the counter: down from the trip count for a plain loop, and for
// a parallel one up from the call's first point, or from zero once that is past.
func (c *compiler) startLoop(i, depth int) {
	if in := &c.fn.Code[i]; in.Op == loop.For {
		c.set(c.counters[depth], in.Imm)
	} else {
		first := at(rdi, int(unsafe.Offsetof(loop.Header{}.First))+8*depth)
		for _, stream := range c.streams.Moved[i] {
			c.set(inRegister(rcx), c.stride(stream, depth))
			c.scalar(mulQ, rcx, first)
			c.scalar(addToQ, rcx, c.homes[stream])
		}
		c.copyInteger(c.counters[depth], first)
		c.set(first, 0)
	}
	c.align(16)
	c.open = append(c.open, opened{start: i, depth: depth, label: c.here()})
}

func (c *compiler) leaveUnless(mask register) {
	c.firstLane(vmovdStore, mask, inRegister(rcx))
	c.withImmediate(compareImm, inRegister(rcx), 0)
	inner := &c.open[len(c.open)-1]
	inner.exits = append(inner.exits, c.jump(ifZero))
}

func (c *compiler) endLoop(l opened) {
	in, moved, counter := &c.fn.Code[l.start], c.streams.Moved[l.start], c.counters[l.depth]
	if in.Op == loop.Parallel && l.depth == len(c.fn.Grid)-1 {
		c.withImmediate(subImm, c.remaining, 1)
		c.exits = append(c.exits, c.jump(ifZero))
	}
	for _, stream := range moved {
		c.withImmediate(addImm, c.homes[stream], c.stride(stream, l.depth))
	}
	if in.Op == loop.For {
		c.withImmediate(subImm, counter, 1)
		c.aim(c.jump(ifNotZero), l.label)
	} else {
		c.withImmediate(addImm, counter, 1)
		c.withImmediate(compareImm, counter, in.Imm)
		c.aim(c.jump(ifBelow), l.label)
	}
	for _, exit := range l.exits {
		c.aim(exit, c.here())
	}
	for _, stream := range moved {
		c.withImmediate(subImm, c.homes[stream], in.Imm*c.stride(stream, l.depth))
	}
}
