package pages

import (
	"context"
	"encoding/binary"
	"errors"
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
	skipUnlessPopulates(t)
	assert.Less(t, faultsOfWriting(Populate), 32)
}

// faultsOfInstructions counts a thread's page faults outside system calls, which a collection waits for.
func faultsOfInstructions(t *testing.T, work func()) uint64 {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	event := unix.PerfEventAttr{Type: unix.PERF_TYPE_SOFTWARE, Config: unix.PERF_COUNT_SW_PAGE_FAULTS, Bits: unix.PerfBitExcludeKernel}
	counter, err := unix.PerfEventOpen(&event, 0, -1, -1, unix.PERF_FLAG_FD_CLOEXEC)
	if err != nil {
		t.Skip("the system does not count page faults:", err)
	}
	work()
	var count [8]byte
	_, err = unix.Read(counter, count[:])
	require.NoError(t, errors.Join(err, unix.Close(counter)))
	return binary.NativeEndian.Uint64(count[:])
}

func TestTouchGetsHugePagesInSystemCalls(t *testing.T) {
	skipUnlessPopulates(t)
	const pages = 32
	block := New(pages * Huge)
	defer block.Discard(0)
	touched := faultsOfInstructions(t, func() { assert.NoError(t, Touch(t.Context(), &kernel.Threads{}, block.Bytes()[Huge/3:])) })
	if touched > 2*pages {
		t.Skip("the system has no huge pages to give")
	}
	assert.Less(t, int(touched), pages/2)
}

func skipUnlessPopulates(t *testing.T) {
	memory, unmap, err := mapMemory(1)
	require.NoError(t, err)
	defer unmap()
	if unix.Madvise(memory, unix.MADV_POPULATE_WRITE) != nil {
		t.Skip("Linux before 5.14 cannot populate")
	}
	if unix.Madvise(memory, -1) == nil {
		t.Skip("the system ignores advice, as QEMU does")
	}
}
