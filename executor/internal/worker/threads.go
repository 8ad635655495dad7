package worker

import (
	"context"
	"runtime"
	"sync"
	"unsafe"

	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/internal/kernel"
)

var spareJobs = sync.Pool{New: func() any { return new(Job) }}

// unending is a context that never reports its end. From then on it lets other goroutines go
// first, as the one that has abandoned the work may be waiting for a core.
type unending struct {
	context.Context //nolint:containedctx // it is one
}

func (u unending) Err() error {
	if u.Context.Err() != nil {
		runtime.Gosched()
	}
	return nil
}

// Threads lets an op that is evaluated share its loops among at most n threads. A loop
// always runs to its end, so that the op never meets half a result.
func Threads(n int) func(context.Context, kernel.Routine, []unsafe.Pointer) {
	if n < 2 {
		return nil
	}
	return func(ctx context.Context, r kernel.Routine, buffers []unsafe.Pointer) {
		Enter()
		defer Leave()
		task, job := NewTask(machine.Portable(r), r.Cycles, n), spareJobs.Get().(*Job)
		if err := job.Run(unending{ctx}, &task, nil, buffers); err != nil {
			panic(err) // a routine did, perhaps on a worker
		}
		spareJobs.Put(job)
	}
}
