package codegen

import (
	"unsafe"

	"github.com/tfir/tfir/executor/internal/loop"
)

// opened is a loop or branch whose end is still to come.
type opened struct {
	start int     // its first instruction
	depth int     // of the loop, or of the loop around the branch
	label Label   // a loop's top, or the jump over this part of a branch
	exits []Label // the jumps that leave a loop early
}

// control emits the start or end of a loop or branch.
func (u *Unit) control(i int) {
	in, inner := &u.fn.Code[i], opened{depth: -1}
	if len(u.open) > 0 {
		inner = u.open[len(u.open)-1]
	}
	switch in.Op {
	case loop.For, loop.Parallel:
		u.startLoop(i, inner.depth+1)
	case loop.If:
		u.emit.Compare(u.counters[inner.depth], in.Imm)
		u.open = append(u.open, opened{start: i, depth: inner.depth, label: u.emit.Jump(IfNotBelow)})
	case loop.Else:
		u.open[len(u.open)-1].label = u.emit.Jump(Always)
		u.land(inner.label)
	default:
		if u.open = u.open[:len(u.open)-1]; u.fn.Code[inner.start].Op == loop.If {
			u.land(inner.label)
		} else {
			u.endLoop(inner)
		}
	}
}

// land aims jumps at the end of the code.
func (u *Unit) land(jumps ...Label) {
	for _, jump := range jumps {
		u.emit.Aim(jump, u.emit.Here())
	}
}

// startLoop sets the counter: down from the trip count for a plain loop, and for
// a parallel one up from the call's first point, or from zero once that is past.
func (u *Unit) startLoop(i, depth int) {
	if in := &u.fn.Code[i]; in.Op == loop.For {
		u.emit.Set(u.counters[depth], in.Imm)
	} else {
		first := inScratch(int(unsafe.Offsetof(loop.Header{}.First)) + 8*depth)
		for _, stream := range u.streams.Moved[i] {
			u.emit.AddProduct(u.Homes[stream], first, u.stride(stream, depth))
		}
		u.emit.Copy(u.counters[depth], first)
		u.emit.Set(first, 0)
	}
	u.emit.Align(16)
	u.open = append(u.open, opened{start: i, depth: depth, label: u.emit.Here()})
}

func (u *Unit) leaveUnless(mask int8) {
	u.emit.TestFirstLane(mask)
	inner := &u.open[len(u.open)-1]
	inner.exits = append(inner.exits, u.emit.Jump(IfZero))
}

func (u *Unit) endLoop(l opened) {
	in, moved, counter := &u.fn.Code[l.start], u.streams.Moved[l.start], u.counters[l.depth]
	if in.Op == loop.Parallel && l.depth == len(u.fn.Grid)-1 {
		u.emit.CountDown(u.remaining)
		u.exits = append(u.exits, u.emit.Jump(IfZero))
	}
	for _, stream := range moved {
		u.emit.Add(u.Homes[stream], u.stride(stream, l.depth))
	}
	if in.Op == loop.For {
		u.emit.CountDown(counter)
		u.emit.Aim(u.emit.Jump(IfNotZero), l.label)
	} else {
		u.emit.Add(counter, 1)
		u.emit.Compare(counter, in.Imm)
		u.emit.Aim(u.emit.Jump(IfBelow), l.label)
	}
	u.land(l.exits...)
	for _, stream := range moved {
		u.emit.Add(u.Homes[stream], -in.Imm*u.stride(stream, l.depth))
	}
}
