package executor

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/internal/preempt"
)

// stage is consecutive steps that may run at the same time: launches of which none
// depends on another, or any one step.
type stage struct {
	steps     []step
	cycles    float64
	divisible float64 // those in kernels that threads can share
	handed    int     // the bytes that it reads of what the stage before wrote
	scattered int     // those that it reads or writes out of step with its neighbours, if it is shared
}

// courseLaunch returns the step's action if that may be part of a course, and else nil.
func (s *step) courseLaunch() *launch {
	if l, ok := s.action.(*launch); ok && !s.long {
		return l
	}
	return nil
}

// stages divides the plan's steps.
func (p *planner) stages() []stage {
	var stages []stage
	writers, read := map[int]*launch{}, map[int]bool{} // in the latest stage
	for i, s := range p.allSteps() {
		l := s.courseLaunch()
		isWritten := func(n int) bool { return writers[n] != nil }
		collides := func(n int) bool { return read[n] || isWritten(n) && (!l.apart || !writers[n].apart) }
		isRead := func(n int) bool { return read[n] }
		if l == nil || len(writers) == 0 || len(stages[len(stages)-1].steps) == worker.MaxTasks/2 ||
			slices.ContainsFunc(s.reads, isWritten) || slices.ContainsFunc(s.writes, collides) || slices.ContainsFunc(s.inPlace, isRead) {
			stages = piecewise.Append(stages, stage{steps: p.steps[i:i]})
			clear(writers)
			clear(read)
		}
		last := &stages[len(stages)-1]
		if last.steps = last.steps[:len(last.steps)+1]; l == nil {
			continue
		}
		for _, n := range s.writes {
			writers[n] = l
		}
		for _, n := range s.reads {
			read[n] = true
		}
	}
	last := p.lastUses()
	for i, at := 0, 0; i < len(stages); i, at = i+1, at+len(stages[i].steps) {
		preempt.Point()
		p.weigh(stages, i, func(slot int) bool { return last[slot] < at+len(stages[i].steps) })
	}
	return stages
}

// weigh sets the costs of a stage, given which slots die with it.
func (p *planner) weigh(stages []stage, i int, dies func(slot int) bool) {
	s, handed := &stages[i], map[int]bool{}
	if i > 0 {
		for _, before := range stages[i-1].steps {
			for _, n := range before.writes {
				handed[n] = true
			}
		}
	}
	for _, step := range s.steps {
		l := step.courseLaunch()
		if l != nil && l.copies && len(step.inPlace) > 0 && dies(step.inPlace[0]) && p.mayOverwrite(step.inPlace[0], step.writes[0]) {
			continue // it will have nothing to do
		}
		for _, n := range step.reads {
			if handed[n] {
				s.handed, handed[n] = s.handed+p.slots[n].size, false
			}
		}
		if l == nil {
			continue
		}
		if s.cycles += l.task.Cycles(); l.task.Divisible() {
			s.divisible += l.task.Cycles()
		}
		if l.scattered {
			s.scattered += p.slots[step.writes[0]].size
		}
	}
}

// mayOverwrite reports whether the layout can give one slot the memory of another that dies.
func (p *planner) mayOverwrite(old, next int) bool {
	from, to := p.slots[old], p.slots[next]
	return from.home == inArena && to.home == inArena || p.depth > 1 && from.home == inArgument && to.home == inResult && to.result == old
}

func (s *stage) keepToOneThread() {
	for _, step := range s.steps {
		if l := step.courseLaunch(); l != nil {
			l.task = l.task.Among(1)
		}
	}
}

// mayWait reports whether the stage's time is unknown, or it may need the workers for itself.
func (s *stage) mayWait() bool {
	return slices.ContainsFunc(s.steps, func(s step) bool {
		_, launches := s.action.(*launch)
		_, short := s.action.(*serial)
		return !launches && !short || s.long
	})
}
