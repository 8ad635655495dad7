package analysis

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/ordered"
)

// latest holds the ops, by number, that the next access to one resource may have to follow.
type latest struct {
	writes, reads []int // the last writes, and the reads since
	epoch         int
	// How many writes and reads of Unknown had been seen when the resource was last
	// accessed or written, which therefore follows them. Zero is for never.
	accessedAt, writtenAt, readsAtWrite int
}

// all returns the accesses that imply the others.
func (l latest) all() []int {
	if len(l.reads) > 0 {
		return slices.Clip(l.reads)
	}
	return slices.Clip(l.writes)
}

// appendWaits appends what a new access follows.
func (l latest) appendWaits(waits []int, writes bool) []int {
	if writes {
		return append(waits, l.all()...)
	}
	return append(waits, l.writes...)
}

// history is the latest accesses to each resource, part of the way through a block.
type history struct {
	analysis *Analysis
	// A write to Unknown empties state, and leaves the channels.
	state, channels             ordered.Map[Resource, latest]
	unknownWrites, unknownReads int // counted from 1

	groups []*group // the parallel groups that the block is in, outermost first
	epoch  int      // counts the changes of branch
}

func newHistory(a *Analysis) *history {
	return &history{analysis: a, unknownWrites: 1, unknownReads: 1}
}

func (h *history) tableOf(r Resource) *ordered.Map[Resource, latest] {
	if h.analysis.kindOf(r) == channel {
		return &h.channels
	}
	return &h.state
}

// get takes a read from before the last change of branch for a write, as TensorFlow does.
func (h *history) get(r Resource) latest {
	l := h.tableOf(r).Get(r)
	if l.epoch != h.epoch {
		return latest{writes: l.all(), epoch: h.epoch}
	}
	return l
}

// set can be undone when the current branch ends.
func (h *history) set(r Resource, l latest) {
	if n := len(h.groups); n > 0 {
		h.groups[n-1].remember(r, h.get(r))
	}
	h.put(r, l)
}

func (h *history) put(r Resource, l latest) { h.tableOf(r).Set(r, l) }

// record notes the accesses of an op, and appends the ops that it follows.
func (h *history) record(waits []int, op int, accesses []Access) []int {
	onUnknown := accesses[0].Resource == Unknown
	for i, access := range accesses {
		r := access.Resource
		switch {
		case h.analysis.kindOf(r) == channel:
			waits = h.get(r).appendWaits(waits, access.Writes)
		case i > 0 && onUnknown && (accesses[0].Writes || !access.Writes):
			continue // the access to Unknown covers it
		case r == Unknown:
			waits = h.waitsOfUnknown(waits, access.Writes)
			h.noteUnknown(access.Writes)
		default:
			waits = h.get(r).appendWaits(waits, access.Writes)
			if !h.followsUnknown(r, access.Writes) {
				waits = h.get(Unknown).appendWaits(waits, access.Writes)
			}
		}
		h.note(op, access)
	}
	return waits
}

// followsUnknown reports whether a new access to r follows the accesses to Unknown by
// following those to r.
func (h *history) followsUnknown(r Resource, writes bool) bool {
	l, unknown := h.get(r), h.get(Unknown)
	if !writes {
		return len(unknown.writes) == 0 || l.writtenAt == h.unknownWrites
	}
	return (len(unknown.writes) == 0 || l.accessedAt == h.unknownWrites) && (len(unknown.reads) == 0 || l.readsAtWrite == h.unknownReads)
}

func (h *history) waitsOfUnknown(waits []int, writes bool) []int {
	implied := false
	for r := range h.state.All() {
		if r != Unknown {
			waits, implied = h.get(r).appendWaits(waits, writes), implied || h.followsUnknown(r, writes)
		}
	}
	if implied {
		return waits
	}
	return h.get(Unknown).appendWaits(waits, writes)
}

func (h *history) noteUnknown(writes bool) {
	if !writes {
		h.unknownReads++
		return
	}
	h.unknownWrites++
	for r := range h.state.All() {
		h.set(r, latest{})
	}
	h.state = ordered.Map[Resource, latest]{}
}

func (h *history) note(op int, access Access) {
	l := h.get(access.Resource)
	if access.Writes {
		l = latest{writes: []int{op}, epoch: h.epoch, writtenAt: h.unknownWrites, readsAtWrite: h.unknownReads}
	} else {
		l.reads = append(l.reads, op)
	}
	l.accessedAt = h.unknownWrites
	h.set(access.Resource, l)
}

// lastAccesses appends the ops that imply all the others.
func (h *history) lastAccesses(waits []int) []int {
	for _, l := range h.channels.All() {
		waits = append(waits, l.all()...)
	}
	return h.waitsOfUnknown(waits, true)
}
