package executor

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/arena"
	"github.com/tfir/tfir/executor/internal/loop"
)

// touched returns the slots that a step reads or writes.
func (s *step) touched() []int { return append(slices.Clip(s.writes), s.reads...) }

// layOut gives each slot in the arena its offset, from the first step that writes
// it to the last that touches it, and tells each step which heap slots die with it.
func (p *plan) layOut() {
	last := make([]int, len(p.slots))
	for i := range p.steps {
		for _, n := range p.steps[i].touched() {
			last[n] = i
		}
	}
	for _, result := range p.results {
		last[result.slot] = len(p.steps)
	}
	p.findUpdatesInPlace(last)

	var layout arena.Layout
	live := make([]bool, len(p.slots)) // for a slot in the arena: whether it owns its place
	place := func(n, at int, inPlace []int) {
		live[n] = true
		for _, input := range inPlace {
			if live[input] && last[input] == at {
				p.slots[n].offset, live[input] = p.slots[input].offset, false
				return
			}
		}
		p.slots[n].offset = layout.Allocate(loop.Align(p.slots[n].size))
	}
	for i := range p.steps {
		s := &p.steps[i]
		for _, n := range s.writes {
			if p.slots[n].home == inArena && !live[n] {
				place(n, i, s.inPlace)
			}
		}
		for _, n := range s.touched() {
			switch slot := &p.slots[n]; {
			case last[n] != i:
			case slot.home == inHeap:
				s.dead = append(s.dead, n)
			case live[n]:
				layout.Free(slot.offset, loop.Align(slot.size))
				live[n] = false
			}
		}
	}
	p.arenaSize = layout.Size()
}

// findUpdatesInPlace looks for a result whose first kernel may overwrite the argument
// with the same number, and is the last step to touch it.
func (p *plan) findUpdatesInPlace(last []int) {
	p.updatesInPlace = make([]bool, len(p.results))
	// What an Eval was given may live on in its results.
	evaluated, written := make([]bool, len(p.slots)), make([]bool, len(p.slots))
	for at := range p.steps {
		s := &p.steps[at]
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
