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
	for waiters.count.Load() == 0 && !woke.Load() {
		runtime.Gosched()
	}
	for !woke.Load() {
		Point()
	}
	require.ErrorIs(t, ctx.Err(), context.DeadlineExceeded)
}

func TestALoopWaitsOnlyOnceForAContextThatOutlivesItsDeadline(t *testing.T) {
	defer Watch(outliving{t.Context()})()
	require.EqualValues(t, 1, waiters.count.Load())
	for waiters.count.Load() > 0 {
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
	require.Zero(t, waiters.count.Load())
	require.Empty(t, waiters.all)
}

func TestAFakeClockDoesNotReachOtherGoroutines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), lead/2)
		defer cancel()
		defer Watch(ctx)()
		require.Zero(t, waiters.count.Load())
	})
}

func TestAWaiterIsLateAfterItsContextsEndOrDeadline(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	stop := Watch(ctx)
	require.Nil(t, waiters.findLate())
	cancel()
	require.NotNil(t, waiters.findLate())
	stop()
	require.Nil(t, waiters.findLate())

	defer Watch(outliving{t.Context()})()
	require.NotNil(t, waiters.findLate())
}
