package preempt

import (
	"context"
	"sync"
	"time"

	"github.com/tfir/tfir/internal/clock"
)

const (
	beat = time.Millisecond
	lead = 50 * time.Millisecond // more than the timer that starts the beats can be late
)

// Receive waits for a value from c, and reports whether that came before ctx ended.
func Receive[T any](ctx context.Context, c <-chan T) (value T, came bool) {
	select {
	case value = <-c:
		return value, true
	default:
	}
	defer Watch(ctx)()
	select {
	case value = <-c:
		return value, true
	case <-ctx.Done():
		return value, false
	}
}

// Watch is for a goroutine that is about to wait for ctx. Until stop is called, neither a loop
// with a [Point] nor the collector on an otherwise idle core keeps it waiting past the end of ctx.
//
// The collector gives up such a core for a file that becomes readable, but not for a timer.
// So one goroutine of the process is woken by a file, at every beat near a deadline.
func Watch(ctx context.Context) (stop func()) {
	if ctx.Done() == nil || clock.IsFake() {
		return func() {}
	}
	w := &waiter{done: ctx.Done()}
	var near *time.Timer
	if deadline, has := ctx.Deadline(); has {
		if w.deadline = deadline; hasBeats {
			near = time.AfterFunc(time.Until(deadline)-lead, func() { beatFor(int(time.Until(deadline)/beat) + 3) })
		}
	}
	waiters.add(w)
	return func() {
		if waiters.remove(w); near != nil {
			near.Stop()
		}
	}
}

// beating has the number of beats that are still wanted.
var beating struct {
	sync.Mutex
	left int
}

func beatFor(beats int) {
	beating.Lock()
	isFirst := beating.left <= 0
	beating.left = max(beating.left, beats, 1)
	beating.Unlock()
	if !isFirst {
		return
	}
	wait, release := openBeats()
	defer release()
	for goesOn := true; goesOn; {
		passed, err := wait()
		beating.Lock()
		if beating.left -= passed; err != nil {
			beating.left = 0 // without beats, deadlines are as late as any in Go
		}
		goesOn = beating.left > 0
		beating.Unlock()
	}
}
