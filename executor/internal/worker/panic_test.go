package worker_test

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/kernel"
)

func TestAPanicOnAWorkerReachesTheCaller(t *testing.T) {
	const points = 1 << 10
	worker.Enter()
	defer worker.Leave()
	var job worker.Job
	run := func(work func(count int)) error {
		r := kernel.Routine{Points: points, Cycles: 1e9, Run: func(_ []unsafe.Pointer, _ []byte, _, count int) { work(count) }}
		task := worker.NewTask(machine.Portable(r), r.Cycles, 2)
		return job.Run(t.Context(), &task, nil, nil)
	}

	var both sync.WaitGroup
	both.Add(min(2, runtime.GOMAXPROCS(0), runtime.NumCPU()))
	var caught *fault.PanicError
	require.ErrorAs(t, run(func(int) {
		both.Done()
		both.Wait()
		panic("oops")
	}), &caught)
	assert.Equal(t, "oops", caught.Value)

	var done atomic.Int64
	require.NoError(t, run(func(count int) { done.Add(int64(count)) }))
	assert.EqualValues(t, points, done.Load())
}
