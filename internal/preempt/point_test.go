package preempt

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// On WebAssembly the loop would never end without its points.
func TestALoopOnTheOnlyCoreGivesWayToAWaiter(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	ctx, cancel := context.WithTimeout(t.Context(), lead/2)
	defer cancel()
	var woke atomic.Bool
	go func() {
		Receive(ctx, make(chan int))
		woke.Store(true)
	}()
	for waiters.first.Load() == nil && !woke.Load() {
		time.Sleep(beat)
	}
	for !woke.Load() {
		Point()
	}
	require.ErrorIs(t, ctx.Err(), context.DeadlineExceeded)
}

func TestALoopWaitsOnlyOnceForAContextThatOutlivesItsDeadline(t *testing.T) {
	defer Watch(outliving{t.Context()})()
	require.Eventually(t, func() bool { return waiters.first.Load() != nil }, time.Minute, beat)
	for waiters.first.Load() != nil {
		Point()
	}
}

func TestLoopsGoOnWhileDeadlinesPass(t *testing.T) {
	var all sync.WaitGroup
	for i := range 64 {
		all.Go(func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*beat/4)
			defer cancel()
			_, came := Receive(ctx, make(chan int))
			assert.False(t, came)
		})
		all.Go(func() {
			for range 10_000 {
				Point()
			}
		})
	}
	all.Wait()
	require.Nil(t, waiters.first.Load())
	require.Empty(t, waiters.all)
}

func TestAFakeClockDoesNotReachOtherGoroutines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), lead/2)
		defer cancel()
		defer Watch(ctx)()
		synctest.Wait()
		require.Nil(t, waiters.first.Load())
	})
}

func TestTheQueueHasTheEarliestDeadlineFirst(t *testing.T) {
	var q queue
	now := time.Now()
	early, middle, late := &waiter{deadline: now}, &waiter{deadline: now.Add(1)}, &waiter{deadline: now.Add(2)}
	for _, w := range []*waiter{middle, late, early} {
		q.add(w)
	}
	for _, w := range []*waiter{early, middle, late} {
		require.Same(t, w, q.first.Load())
		q.remove(w)
	}
	q.add(late) // as by a timer that fired just before its waiter left
	require.Nil(t, q.first.Load())
}
