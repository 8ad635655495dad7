package executor

import (
	"math"

	"github.com/tfir/tfir/executor/internal/worker"
)

// Costs in cycles, as a kernel's estimate counts them.
const (
	longestCourse = 2_000_000 // for each thread: it is kept from other runs meanwhile
	longestPause  = 100_000   // in which a course's threads wait for the caller
)

// What threads cost, and the work that they are worth, in units of [planner.minShare].
const (
	recruiting = 2
	meeting    = 0.2  // at the end of a stage
	handing    = 8e-5 // for each byte of a buffer that is written by one division among threads and read by another
	nearShare  = 0.2  // of a stage, for a thread that has just worked on the same data
	leastShare = 0.02 // of a kernel, for a thread that is at work anyway
)

// minShare returns the cycles that are worth recruiting a core for.
func (p *planner) minShare() float64 {
	if p.sharesAll {
		return 1
	}
	return worker.MinShare
}

// mode is how a stage runs.
type mode uint8

const (
	alone  mode = iota // on the caller's thread, outside any course
	paused             // on that, while a crew waits
	shared
	modes
)

// crewFor returns how many threads would share a stage.
func (p *planner) crewFor(s *stage) int {
	return min(max(int(s.divisible/p.minShare()), 2), p.threads)
}

// cyclesOf estimates the time of a stage in one mode, after a stage in another.
func (p *planner) cyclesOf(s *stage, before, now mode) float64 {
	cycles, overhead := s.cycles, 0.
	if (before == shared) != (now == shared) {
		overhead = handing * float64(s.handed)
	}
	switch {
	case now == paused && (before == alone || s.mayWait() || s.cycles > longestPause), now == shared && s.divisible == 0,
		now != shared && s.divisible > longestPause:
		return math.Inf(1)
	case now == shared:
		cycles -= s.divisible * (1 - 1/float64(p.crewFor(s)))
		if overhead += meeting + handing*float64(s.scattered); before == alone {
			overhead += recruiting
		}
	}
	return cycles + overhead*p.minShare()
}

// chooseModes returns those of the stages that take least time together. A short kernel gains
// from threads only if its neighbours have them too: else its data would move between caches.
func (p *planner) chooseModes(stages []stage) []mode {
	least, cameFrom := [modes]float64{alone: 0, paused: math.Inf(1), shared: math.Inf(1)}, make([][modes]mode, len(stages)+1)
	for i := range cameFrom {
		s, before := &stage{}, least // an empty one follows the last
		if i < len(stages) {
			s = &stages[i]
		}
		for now := range modes {
			least[now] = math.Inf(1)
			for from := range modes {
				if cycles := before[from] + p.cyclesOf(s, from, now); cycles < least[now] {
					least[now], cameFrom[i][now] = cycles, from
				}
			}
		}
	}
	chosen := make([]mode, len(stages)+1)
	for i := len(stages); i > 0; i-- {
		chosen[i-1] = cameFrom[i][chosen[i]]
	}
	return chosen[:len(stages)]
}

// shareOut decides how many threads run each launch, and strings those that have several into
// courses. Between the stages of a course the caller may run short kernels and serial ops.
func (p *planner) shareOut() {
	if p.threads == 1 {
		return
	}
	stages := p.stages()
	var course *worker.Course
	var order worker.Order
	var length, pause float64
	var tasks, crew int
	for i, m := range p.chooseModes(stages) {
		s := &stages[i]
		if m != shared {
			if order, pause = worker.AfterCaller, pause+s.cycles; m == alone || pause > longestPause {
				course = nil
			}
			s.keepToOneThread()
			p.shared = p.shared || s.steps[0].isShared() // as a long one may be
			continue
		}
		if course == nil || length > longestCourse || tasks > worker.MaxTasks/2 {
			course, length = &worker.Course{}, 0
		}
		crew = max(p.crewFor(s), min(crew, int(s.divisible/(nearShare*p.minShare()))))
		for n := range s.steps {
			l := s.steps[n].action.(*launch)
			l.task = l.task.Among(min(crew, int(l.task.Cycles()/(leastShare*p.minShare()))))
			l.course, l.number = course, course.Add(&l.task, l, order)
			s.steps[n].alongside, order, tasks = n > 0, worker.Alongside, l.number+1
		}
		p.shared, order, length, pause = true, worker.AfterTasks, length+pause+s.cycles/float64(crew), 0
	}
}
