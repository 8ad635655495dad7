package amd64

import (
	"encoding/binary"

	"github.com/tfir/tfir/executor/internal/loop"
)

// Elements that lie a few apart are moved as whole vectors and permuted, which takes a
// fraction of a gather's time. All of this counts in words of 32 bits, whatever the lanes.

const word = 4 // bytes

// window is a vector of memory that holds some of an access's elements.
type window struct {
	start int         // in words from the access's first element
	words map[int]int // for each word of the register that is here, its place
}

// isSpaced reports whether windows can cover an access without reaching past its ends.
func (c *compiler) isSpaced(a *loop.Access) bool {
	step := max(a.Stride, -a.Stride)
	return step <= c.lanes/2 && (a.Lanes-1)*step+1 >= c.lanes
}

func (c *compiler) windows(a *loop.Access) []window {
	each := c.laneSize / word
	length, span := c.lanes*each, (a.Lanes-1)*a.Stride*each
	low, end := min(span, 0), max(span, 0)+each
	windows := make([]window, (end-low+length-1)/length)
	for n := range windows {
		windows[n] = window{min(low+n*length, end-length), map[int]int{}}
	}
	for i := range a.Lanes * each {
		at := i/each*a.Stride*each + i%each
		w := &windows[(at-low)/length]
		w.words[i] = at - w.start
	}
	return windows
}

// permutation loads the indexes that give each word the one that sources names, and returns
// a bit for each of those words.
func (c *compiler) permutation(into register, sources map[int]int) (chosen int) {
	indexes := make([]byte, c.lanes*c.laneSize)
	for to, from := range sources {
		binary.LittleEndian.PutUint32(indexes[word*to:], 1<<31|uint32(from)) // AVX2 takes the sign for a mask
		chosen |= 1 << to
	}
	c.move(into, inSlot(c.Constant(indexes)))
	return chosen
}

func (c *compiler) loadSpaced(o *operation, from operand) {
	t := o.temps[0]
	c.scalar(leaQ, rax, from)
	for n, w := range c.windows(o.Access) {
		chosen, memory := c.permutation(t, w.words), at(rax, word*w.start)
		switch {
		case n == 0:
			c.vector(vpermps, o.dst, t, memory)
		case c.wide:
			c.vex(kmovw, xmm, k1, unused, c.splat(chosen))
			c.masked(vpermps, merging, o.dst, t, memory)
		default:
			c.vector(vpermps, t, t, memory)
			c.vector(vblendps, o.dst, o.dst, inRegister(t), byte(chosen))
		}
	}
}

func (c *compiler) storeSpaced(o *operation, to operand) {
	t := o.temps
	c.scalar(leaQ, rax, to)
	for _, w := range c.windows(o.Access) {
		sources := map[int]int{}
		for from, to := range w.words {
			sources[to] = from
		}
		chosen, memory := c.permutation(t[0], sources), at(rax, word*w.start)
		if c.vector(vpermps, t[1], t[0], o.args[0]); c.wide {
			c.vex(kmovw, xmm, k1, unused, c.splat(chosen))
			c.evex(vmovupsStore, zmm, merging, t[1], unused, memory)
		} else {
			c.vex(vmaskmovpsStore, ymm, t[1], t[0], memory)
		}
	}
}
