package worker_test

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/internal/kernel"
)

func taskOf(points, threads int, work func(first, count int)) *worker.Task {
	r := kernel.Routine{Points: points, Run: func(_ []unsafe.Pointer, _ []byte, first, count int) { work(first, count) }}
	return new(worker.NewTask(machine.Portable(r), 1e6, threads))
}

func TestACourseRunsEachPointOnceAndInOrder(t *testing.T) {
	worker.Enter()
	defer worker.Leave()
	random := rand.New(rand.NewPCG(1, 2))
	var job worker.Job
	for range 300 {
		var course worker.Course
		var done, gates, early atomic.Int64
		var visits [][]int
		var orders []worker.Order
		var all, before, opened int64
		for number := range 1 + random.IntN(12) {
			order, width := worker.Order(random.IntN(3)), 1+random.IntN(9)
			if order != worker.Alongside {
				before = all
			}
			if order == worker.AfterCaller {
				opened++
			}
			seen, needsDone, needsGates := make([]int, width*(1+random.IntN(40))), before, opened
			task := taskOf(len(seen), 1+random.IntN(4), func(first, count int) {
				if done.Load() < needsDone || gates.Load() < needsGates {
					early.Add(1)
				}
				for i := range count {
					seen[first+i]++
				}
				done.Add(int64(count))
			})
			require.Equal(t, number, course.Add(new(task.ByColumns(width*random.IntN(2))), nil, order))
			visits, orders, all = append(visits, seen), append(orders, order), all+int64(len(seen))
		}
		for number, order := range orders {
			if order == worker.AfterCaller {
				gates.Add(1)
			}
			require.NoError(t, job.Step(t.Context(), &course, number, nil))
		}
		require.Zero(t, early.Load())
		for _, seen := range visits {
			for _, n := range seen {
				require.Equal(t, 1, n)
			}
		}
	}
}

func TestACourseEndsEarlyAndFreesItsWorkers(t *testing.T) {
	worker.Enter()
	defer worker.Leave()
	ctx, cancel := context.WithCancel(t.Context())
	var first, second atomic.Int64
	var course worker.Course
	course.Add(taskOf(100, 2, func(_, count int) { first.Add(int64(count)) }), nil, worker.AfterTasks)
	course.Add(taskOf(100, 2, func(_, count int) { second.Add(int64(count)) }), nil, worker.AfterCaller)

	var job worker.Job
	require.NoError(t, job.Step(ctx, &course, 0, nil))
	job.Stop()
	require.NoError(t, job.Step(ctx, &course, 0, nil))
	cancel()
	require.ErrorIs(t, job.Step(ctx, &course, 1, nil), context.Canceled)
	assert.Zero(t, second.Load())

	require.NoError(t, job.Step(t.Context(), &course, 0, nil))
	require.NoError(t, job.Step(t.Context(), &course, 1, nil))
	assert.EqualValues(t, 300, first.Load())
	assert.EqualValues(t, 100, second.Load())
}
