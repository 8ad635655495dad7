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
	return time.AfterFunc(time.Until(deadline)-lead, func() { beatUntil(deadline.Add(2 * beat)) }).Stop
}

// beating has the time of the last beat that is wanted, which is zero if there are none.
var beating struct {
	sync.Mutex
	until time.Time
}

func beatUntil(end time.Time) {
	beating.Lock()
	isFirst := beating.until.IsZero()
	if end.After(beating.until) {
		beating.until = end
	}
	beating.Unlock()
	if !isFirst {
		return
	}
	wait, release := openBeats()
	defer release()
	for goesOn := true; goesOn; {
		err := wait() // without beats, deadlines are as late as any in Go
		beating.Lock()
		if goesOn = err == nil && time.Now().Before(beating.until); !goesOn {
			beating.until = time.Time{}
		}
		beating.Unlock()
	}
}
