package worker

import (
	"context"
	"sync"
	"time"
	"unsafe"

	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/internal/kernel"
)

var spareJobs = sync.Pool{New: func() any { return new(Job) }}

// unending returns a context that never ends, and that lets ctx end on time.
func unending(ctx context.Context) context.Context {
	if _, has := ctx.Deadline(); !has {
		return context.Background()
	}
	return untilDeadline{context.Background(), ctx}
}

type untilDeadline struct {
	context.Context                 //nolint:containedctx // it is one
	watched         context.Context //nolint:containedctx // whose deadline this has until it ends
}

func (u untilDeadline) Deadline() (time.Time, bool) {
	if u.watched.Err() != nil {
		return time.Time{}, false
	}
	return u.watched.Deadline()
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
		if err := job.Run(unending(ctx), &task, nil, buffers); err != nil {
			panic(err) // a routine did, perhaps on a worker
		}
		spareJobs.Put(job)
	}
}
