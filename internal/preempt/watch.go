package preempt

import (
	"context"
	"sync"
	"time"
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

// Watch is for a goroutine that is about to wait for ctx. Until stop is called, the collector
// does not keep an otherwise idle core from the context's timer.
//
// The collector gives up such a core for a file that becomes readable, but not for a timer.
// So one goroutine of the process is woken by a file, at every beat near a deadline.
func Watch(ctx context.Context) (stop func() bool) {
	deadline, has := ctx.Deadline()
	if !has || !hasBeats {
		return func() bool { return false }
	}
	return time.AfterFunc(time.Until(deadline)-lead, func() { beatFor(int(time.Until(deadline)/beat) + 3) }).Stop
}

// beating has the number of beats that are still wanted. They are counted, and not timed, because
// package time's clock may be a test's, which stands still while a file is awaited.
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
