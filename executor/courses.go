package executor

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/worker"
)

// Costs in cycles, as a kernel's estimate counts them.
const (
	longestCourse = 2_000_000 // for each thread: it is kept from other runs meanwhile
	longestPause  = 100_000   // in which a course's threads wait for the caller
)

// stage is consecutive steps that may run at the same time: launches of which none
// depends on another, or any one step.
type stage struct {
	steps     []step
	cycles    float64
	divisible float64 // those in kernels that threads can share
}

// stages divides the plan's steps.
func (p *plan) stages() []stage {
	var stages []stage
	writers, read := map[int]*launch{}, map[int]bool{} // in the latest stage
	for i := range p.steps {
		s := &p.steps[i]
		l, _ := s.action.(*launch)
		isWritten := func(n int) bool { return writers[n] != nil }
		collides := func(n int) bool { return read[n] || isWritten(n) && !(l.apart && writers[n].apart) }
		isRead := func(n int) bool { return read[n] }
		if l == nil || len(writers) == 0 || len(stages[len(stages)-1].steps) == worker.MaxTasks/2 ||
			slices.ContainsFunc(s.reads, isWritten) || slices.ContainsFunc(s.writes, collides) || slices.ContainsFunc(s.inPlace, isRead) {
			stages = append(stages, stage{steps: p.steps[i:i]})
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
		if last.cycles += l.task.Cycles(); l.task.Divisible() {
			last.divisible += l.task.Cycles()
		}
	}
	return stages
}

// shareOut decides how many threads run each launch, and strings those that have several into
// courses. Between the stages of a course the caller may run short kernels and serial ops.
func (p *planner) shareOut() {
	if p.threads == 1 {
		return
	}
	// A core that has just worked on the same data is worth less work, and one that is at work anyway still less.
	nearShare, leastShare := p.minShare/5, p.minShare/50
	stages := p.stages()
	crews := make([]int, len(stages)+1)
	for i, s := range stages {
		crews[i] = min(p.threads, int(s.divisible/p.minShare))
	}
	var course *worker.Course
	var order worker.Order
	var length, pause float64
	var tasks, before int
	for i, s := range stages {
		crew := max(crews[i], min(max(before, crews[i+1]), int(s.divisible/nearShare)))
		if before = crew; crew < 2 {
			if order, pause = worker.AfterCaller, pause+s.cycles; pause > longestPause || s.mayWait() {
				course = nil
			}
			continue
		}
		if course == nil || length > longestCourse || tasks > worker.MaxTasks/2 {
			course, length = &worker.Course{}, 0
		}
		for n := range s.steps {
			l := s.steps[n].action.(*launch)
			l.task = l.task.Among(min(crew, int(l.task.Cycles()/leastShare)))
			l.course, l.number = course, course.Add(&l.task, l, order)
			s.steps[n].alongside, order, tasks = n > 0, worker.Alongside, l.number+1
		}
		p.shared, order, length, pause = true, worker.AfterTasks, length+pause+s.cycles/float64(crew), 0
	}
}

// mayWait reports whether the stage's time is unknown, or it may need the workers for itself.
func (s *stage) mayWait() bool {
	switch s.steps[0].action.(type) {
	case *launch, *serial:
		return false
	}
	return true
}
