package preempt

import (
	"context"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// outliving has a deadline that does not end it.
type outliving struct{ context.Context }

func (outliving) Deadline() (time.Time, bool) { return time.Now().Add(-time.Second), true }

func TestErrIsTheContexts(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	require.NoError(t, Err(ctx))
	require.NoError(t, Err(outliving{ctx}))
	require.NoError(t, Err(outliving{context.Background()}))
	cancel()
	require.ErrorIs(t, Err(ctx), context.Canceled)
}

// On WebAssembly the loop would never end with the context's own Err.
func TestALoopOnTheOnlyCoreSeesItsDeadline(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	for ctx := Punctual(ctx); ctx.Err() == nil; {
	}
	require.ErrorIs(t, ctx.Err(), context.DeadlineExceeded)
}

func TestReceive(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	c := make(chan int, 1)
	time.AfterFunc(time.Millisecond, func() { c <- 1 })
	value, came := Receive(ctx, c)
	assert.True(t, came)
	assert.Equal(t, 1, value)

	cancel()
	_, came = Receive(ctx, c)
	assert.False(t, came)

	c <- 2
	value, _ = Receive(ctx, c)
	assert.Equal(t, 2, value, "a value that is there comes before the context's end")
}

func TestADeadlineComesOnAFakeClock(t *testing.T) {
	for _, timeout := range []time.Duration{0, time.Millisecond, time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), timeout)
			defer cancel()
			_, came := Receive(ctx, make(chan int))
			assert.False(t, came)
		})
	}
}
