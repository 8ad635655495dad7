package executor

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/arena"
	"github.com/tfir/tfir/executor/internal/loop"
)

// touched returns the slots that a step reads or writes.
func (s *step) touched() []int { return append(slices.Clip(s.writes), s.reads...) }

// lastUses returns, by slot, the last step that touches it.
func (p *plan) lastUses() []int {
	last := make([]int, len(p.slots))
	for i, s := range p.allSteps() {
		for _, n := range s.touched() {
			last[n] = i
		}
	}
	for _, result := range p.results {
		last[result.slot] = len(p.steps)
	}
	return last
}

// layOut gives each slot in the arena its offset, from the first step that writes
// it to the last that touches it, and tells each step which heap slots die with it.
func (p *plan) layOut() {
	last := p.lastUses()
	p.findUpdatesInPlace(last)

	l := layout{plan: p, last: last, tenancies: make([]tenancy, len(p.slots))}
	for _, s := range p.allSteps() {
		if s.isShared() {
			l.tenancies[s.writes[0]].shared = true
		}
	}
	var dying []int // in the present stage
	for i, s := range p.allSteps() {
		for _, n := range s.writes {
			if p.slots[n].home == inArena && !l.tenancies[n].live {
				l.place(n, i, s.inPlace)
			}
		}
		for _, n := range s.touched() {
			if last[n] == i {
				dying = append(dying, n)
			}
		}
		if i+1 < len(p.steps) && p.steps[i+1].alongside {
			continue
		}
		for _, n := range dying {
			if p.slots[n].home == inHeap {
				s.dead = append(s.dead, n)
			} else {
				l.free(n)
			}
		}
		dying = dying[:0]
	}
	l.finish()
}

func (s *step) isShared() bool {
	l, ok := s.action.(*launch)
	return ok && l.task.Shared()
}

// layout is the arena while it is being divided.
type layout struct {
	*plan
	last      []int     // by slot: the last step that touches it
	tenancies []tenancy // by slot
	packed    arena.Layout
	berths    arena.Berths
}

// tenancy is how a slot holds its place.
type tenancy struct {
	live   bool
	shared bool // several threads write it
	berth  int  // if it is shared
}

func (l *layout) size(n int) int { return 2 * loop.Align((l.slots[n].size+1)/2) } // so that a middle is aligned

func (l *layout) place(n, at int, inPlace []int) {
	s, t := &l.slots[n], &l.tenancies[n]
	for _, input := range inPlace {
		if old := &l.tenancies[input]; old.live && l.last[input] == at {
			s.offset, *t, old.live = l.slots[input].offset, *old, false
			return
		}
	}
	if t.live = true; t.shared {
		t.berth = l.berths.Take(l.size(n))
	} else {
		s.offset = l.packed.Allocate(l.size(n))
	}
}

func (l *layout) free(n int) {
	switch t := &l.tenancies[n]; {
	case !t.live:
	case t.shared:
		l.berths.Leave(t.berth)
	default:
		l.packed.Free(l.slots[n].offset, l.size(n))
	}
	l.tenancies[n].live = false
}

func (l *layout) finish() {
	var middles []int
	middles, l.arenaSize = l.berths.Place(l.packed.Size())
	for n, t := range l.tenancies {
		if t.shared && l.slots[n].home == inArena {
			l.slots[n].offset = middles[t.berth] - l.size(n)/2
		}
	}
}

// findUpdatesInPlace looks for a result whose first kernel may overwrite the argument
// with the same number, and is the last step to touch it.
func (p *plan) findUpdatesInPlace(last []int) {
	p.updatesInPlace = make([]bool, len(p.results))
	// What an Eval was given may live on in its results.
	evaluated, written := make([]bool, len(p.slots)), make([]bool, len(p.slots))
	for at, s := range p.allSteps() {
		if _, evaluates := s.action.(*evaluation); evaluates {
			for _, n := range s.touched() {
				evaluated[n] = true
			}
			continue
		}
		for _, out := range s.writes {
			if i := p.slots[out].result; p.slots[out].home == inResult && !written[out] && slices.Contains(s.inPlace, i) {
				p.updatesInPlace[i] = p.slots[i].home == inArgument && last[i] == at && !evaluated[i]
			}
			written[out] = true
		}
	}
}
