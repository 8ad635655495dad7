package preempt

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func openTimers() (n int) {
	files, _ := filepath.Glob("/proc/self/fd/*")
	for _, file := range files {
		if target, _ := os.Readlink(file); target == "anon_inode:[timerfd]" {
			n++
		}
	}
	return n
}

func TestBeatsComeUntilTheyAreReleased(t *testing.T) {
	wait, release := openBeats()
	time.Sleep(3 * beat)
	passed, err := wait()
	require.NoError(t, err)
	require.GreaterOrEqual(t, passed, 3)
	require.Equal(t, 1, openTimers())
	release()
	_, err = wait()
	require.Error(t, err)
}

func TestWaitersLeaveNoTimerOpen(t *testing.T) {
	var waiters sync.WaitGroup
	for i := range 64 {
		waiters.Go(func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*beat)
			defer cancel()
			_, came := Receive(ctx, make(chan int))
			assert.False(t, came)
		})
	}
	waiters.Wait()
	require.Eventually(t, func() bool { return openTimers() == 0 }, time.Minute, beat)
}
