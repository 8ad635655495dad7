// Package preempt lets long computations be cancelled on WebAssembly. Go preempts no
// goroutine there, so neither a timer nor a canceller would run until they ended.
package preempt

import (
	"context"
	"runtime"
)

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
