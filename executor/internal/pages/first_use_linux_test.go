package pages

import (
	"context"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/tfir/tfir/internal/kernel"
)

func TestWritesFindTheirPages(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	faultsOfWriting := func(prepare func(context.Context, *kernel.Threads, []byte) error) int {
		memory, unmap, err := mapMemory(64 * Huge)
		require.NoError(t, err)
		defer unmap()
		require.NoError(t, prepare(t.Context(), &kernel.Threads{}, memory))
		var before, after unix.Rusage
		require.NoError(t, unix.Getrusage(unix.RUSAGE_THREAD, &before))
		clear(memory)
		require.NoError(t, unix.Getrusage(unix.RUSAGE_THREAD, &after))
		return int(after.Minflt - before.Minflt)
	}
	assert.Less(t, faultsOfWriting(Touch), 32)
	if unix.Madvise(nil, unix.MADV_POPULATE_WRITE) != nil {
		t.Skip("Linux before 5.14 cannot populate")
	}
	assert.Less(t, faultsOfWriting(Populate), 32)
}
