package preempt

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/clock"
)

const (
	pointsPerLook = 8         // at the clock, which takes as long as walking over several ops
	longestPause  = 10 * beat // Go preempts a goroutine by then
)

// Point is for each turn of a loop that may be long and has no context, such as a walk over ops.
// It leaves the core to a goroutine that is under [Watch] and still waits after its deadline.
// Unless such a deadline is near, it costs one load. The loop may hold locks.
func Point() {
	if waiters.first.Load() != nil {
		giveWay()
	}
}

// pause is held by the goroutine that gives way. One is enough, since an idle core runs the
// timers of all.
var pause struct {
	sync.Mutex
	notBefore atomic.Int64 // by [clock.Now]
}

func giveWay() {
	w := waiters.first.Load()
	if w == nil || rand.Uint32()%pointsPerLook != 0 {
		return
	}
	start := clock.Now()
	if start < time.Duration(pause.notBefore.Load()) || clock.IsFake() || !pause.TryLock() {
		return
	}
	defer pause.Unlock()
	if time.Until(w.deadline) > 0 {
		// The collector takes its share of this core's time when the goroutine next leaves it. That
		// must not have piled up by the deadline. Unlike runtime.Gosched, this keeps our place in line.
		time.Sleep(time.Nanosecond)
		pause.notBefore.Store(int64(clock.Now() + beat))
		return
	}
	for waiters.first.Load() == w && clock.Now()-start < longestPause {
		time.Sleep(beat / 10) // long enough for the core to look at other cores' timers
	}
	waiters.remove(w) // its context may outlive its deadline
	end := clock.Now()
	pause.notBefore.Store(int64(end + max(beat, end-start))) // work has half of the time, however many deadlines pass
}

// waiter is a goroutine under [Watch].
type waiter struct {
	deadline time.Time
	isGone   bool // guarded by waiters
}

// waiters has those whose deadline is near.
var waiters queue

// queue holds waiters by deadline.
type queue struct {
	sync.Mutex
	all   []*waiter
	first atomic.Pointer[waiter] // nil if there is none
}

// add does nothing to a waiter that has been removed.
func (q *queue) add(w *waiter) {
	q.Lock()
	defer q.Unlock()
	if !w.isGone {
		i, _ := slices.BinarySearchFunc(q.all, w, func(a, b *waiter) int { return a.deadline.Compare(b.deadline) })
		q.all = slices.Insert(q.all, i, w)
		q.first.Store(q.all[0])
	}
}

func (q *queue) remove(w *waiter) {
	q.Lock()
	defer q.Unlock()
	w.isGone = true
	if i := slices.Index(q.all, w); i >= 0 {
		q.all = slices.Delete(q.all, i, i+1)
	}
	if len(q.all) == 0 {
		q.first.Store(nil)
	} else {
		q.first.Store(q.all[0])
	}
}
