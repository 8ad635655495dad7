package worker

import (
	"context"
	"sync"
	"unsafe"

	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/internal/kernel"
)

var spareJobs = sync.Pool{New: func() any { return new(Job) }}

// Threads lets an op that is evaluated share its loops among at most n threads. A loop
// always runs to its end, so that the op never meets half a result.
func Threads(n int) func(kernel.Routine, []unsafe.Pointer) {
	if n < 2 {
		return nil
	}
	return func(r kernel.Routine, buffers []unsafe.Pointer) {
		Enter()
		defer Leave()
		task, job := NewTask(machine.Portable(r), r.Cycles, n), spareJobs.Get().(*Job)
		if err := job.Run(context.Background(), &task, nil, buffers); err != nil {
			panic(err) // a routine did, perhaps on a worker
		}
		spareJobs.Put(job)
	}
}
