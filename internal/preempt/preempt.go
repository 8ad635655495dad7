// Package preempt lets a context end while a computation holds every core. Go would run
// its timer only on preempting a goroutine: after 10 to 20 ms, and on WebAssembly never.
package preempt

import (
	"context"
	"runtime"
	"time"
)

// AwaitDeadline leaves the core to the context's timer for a moment, if that is due.
func AwaitDeadline(ctx context.Context) {
	if deadline, has := ctx.Deadline(); has && time.Until(deadline) <= 0 && ctx.Err() == nil {
		time.Sleep(10 * time.Microsecond)
	}
}

// Context returns ctx or, on WebAssembly, one like it whose Err first lets other goroutines run.
func Context(ctx context.Context) context.Context {
	if runtime.GOARCH != "wasm" || ctx.Done() == nil {
		return ctx
	}
	if _, already := ctx.(yielding); already {
		return ctx
	}
	return yielding{ctx}
}

type yielding struct{ context.Context }

func (y yielding) Err() error {
	runtime.Gosched()
	return y.Context.Err()
}
