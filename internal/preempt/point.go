package preempt

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tfir/tfir/internal/clock"
)

const (
	pointsPerLook = 16        // at the clock, which takes as long as walking over several ops
	longestPause  = 30 * beat // Go has taken a core from its collector by then
)

// Point is for each turn of a loop that may be long and has no context, such as a walk over ops.
// It leaves the core to a goroutine that is under [Watch] and still waits after its context's end
// or deadline. While none is under Watch, it costs one load. The loop may hold locks.
func Point() {
	if waiters.count.Load() > 0 {
		giveWay()
	}
}

// pause is held by the goroutine that gives way. One is enough, since an idle core runs the
// timers and the goroutines of all.
var pause struct {
	sync.Mutex
	notBefore atomic.Int64 // by [clock.Now]
}

func giveWay() {
	if rand.Uint32()%pointsPerLook != 0 {
		return
	}
	start := clock.Now()
	if start < time.Duration(pause.notBefore.Load()) || clock.IsFake() || !pause.TryLock() {
		return
	}
	defer pause.Unlock()
	w := waiters.findLate()
	if w == nil {
		// The collector takes its share of this core's time when the goroutine next leaves it. That
		// must not pile up until a waiter is late. Unlike runtime.Gosched, this keeps our place in line.
		time.Sleep(time.Nanosecond)
		pause.notBefore.Store(int64(clock.Now() + beat))
		return
	}
	for !w.isGone.Load() && clock.Now()-start < longestPause {
		time.Sleep(beat / 10) // long enough for the core to look at the others
	}
	waiters.remove(w) // its context may outlive its deadline
	end := clock.Now()
	pause.notBefore.Store(int64(end + beat + (end-start)/4)) // work has a fifth of the time, however many contexts end
}

// waiter is a goroutine under [Watch].
type waiter struct {
	done     <-chan struct{}
	deadline time.Time // or zero
	isGone   atomic.Bool
}

var waiters = waiterSet{all: map[*waiter]struct{}{}}

type waiterSet struct {
	sync.Mutex
	all   map[*waiter]struct{}
	count atomic.Int32
}

func (s *waiterSet) add(w *waiter) {
	s.Lock()
	defer s.Unlock()
	s.all[w] = struct{}{}
	s.count.Store(int32(len(s.all)))
}

func (s *waiterSet) remove(w *waiter) {
	s.Lock()
	defer s.Unlock()
	delete(s.all, w)
	s.count.Store(int32(len(s.all)))
	w.isGone.Store(true)
}

// findLate returns a waiter that should have woken, or nil. Of very many it looks at a random part.
func (s *waiterSet) findLate() *waiter {
	const most = 256 // which takes about a hundredth of a beat
	s.Lock()
	defer s.Unlock()
	now, seen := time.Now(), 0
	for w := range s.all {
		select {
		case <-w.done:
			return w
		default:
		}
		if !w.deadline.IsZero() && w.deadline.Before(now) {
			return w
		}
		if seen++; seen == most {
			break
		}
	}
	return nil
}
