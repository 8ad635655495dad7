package worker

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/internal/clock"
)

// patience is how long an idle worker spins before it parks: a few times what
// waking it costs. While a run is under way that has a core for it, it waits longer,
// through that run's serial steps.
const patience, patienceInRun = 100 * time.Microsecond, 400 * time.Microsecond

// A worker's state goes round in this order. Only the caller that reserved it
// makes it idle again, so an offer cannot be mistaken for an earlier one.
const (
	idle     = iota
	reserved // by a caller, which has not offered its job yet or has withdrawn it
	offered
	working
	finished
)

type worker struct {
	state  atomic.Int32
	parked atomic.Bool
	job    *Job
	thread int
	wake   chan struct{}
	_      cpu.CacheLinePad
}

// workers has one for each core but the caller's. A parked one costs only its stack.
var workers = sync.OnceValue(func() []*worker {
	all := make([]*worker, runtime.NumCPU()-1)
	for i := range all {
		all[i] = &worker{wake: make(chan struct{}, 1)}
		go all[i].serve()
	}
	return all
})

// cores is how many may be busy at once, and callers how many runs are under way.
var cores, callers atomic.Int32

// Enter announces a run that has shared tasks, and must be followed by [Leave].
// Each such run takes the place of a worker, so when callers fill the cores none helps.
func Enter() {
	if callers.Add(1) == 1 {
		cores.Store(int32(runtime.GOMAXPROCS(0)))
	}
}

// Leave ends what [Enter] began.
func Leave() { callers.Add(-1) }

// recruit reserves up to n idle workers. A caller in a synctest bubble gets none: Go ends the
// process if one from outside touches its context, and one from inside would spin forever.
func recruit(helpers []*worker, n int) []*worker {
	if n == 0 || clock.IsFake() {
		return helpers
	}
	all := workers()
	for _, w := range all[:max(0, min(len(all), int(cores.Load()-callers.Load())))] {
		if w.state.CompareAndSwap(idle, reserved) {
			if helpers = append(helpers, w); len(helpers) == n {
				break
			}
		}
	}
	return helpers
}

func (w *worker) offer(job *Job, thread int) {
	w.job, w.thread = job, thread
	w.state.Store(offered)
	if w.parked.Load() && w.parked.CompareAndSwap(true, false) {
		w.wake <- struct{}{}
	}
}

// dismiss withdraws the offer or, if it was taken, waits for the worker's last chunk.
func (w *worker) dismiss() {
	if w.state.Load() != offered || !w.state.CompareAndSwap(offered, reserved) {
		for !w.await(finished) {
			runtime.Gosched() // the worker may be waiting for this core
		}
	}
	w.job = nil
	w.state.Store(idle)
}

// spin waits for a condition, and reports whether it came within about the given time.
func spin(holds func() bool, limit time.Duration) bool {
	const spinsPerClockReading = 8
	var start time.Duration
	for {
		for range spinsPerClockReading {
			if holds() {
				return true
			}
			machine.Pause()
		}
		if now := clock.Now(); start == 0 {
			start = now
		} else if now-start > limit {
			return false
		}
	}
}

// await spins until the worker has the state, or patience runs out.
func (w *worker) await(state int32) bool {
	has := func() bool { return w.state.Load() == state }
	for waited := patience; !spin(has, patience); waited += patience {
		if waited >= patienceInRun || !isWanted() {
			return false
		}
	}
	return true
}

// isWanted reports whether some run is under way, and cores are left to help it.
func isWanted() bool {
	n := callers.Load()
	return n > 0 && n < cores.Load()
}

func (w *worker) serve() {
	var h hand
	for {
		if !w.await(offered) {
			// An offer made before the flag was seen would wake nobody.
			if w.parked.Store(true); w.state.Load() != offered || !w.parked.CompareAndSwap(true, false) {
				<-w.wake
			}
		}
		if w.state.CompareAndSwap(offered, working) {
			w.job.help(&h, w.thread)
			w.state.Store(finished)
		}
	}
}
