// Package preempt lets a context end at its deadline while every core is busy. Go runs a timer
// only on a core that is between two goroutines, and takes a core from a computation or from its
// own collector after 10 to 20 ms; on WebAssembly, never.
package preempt

import (
	"context"
	"runtime"
	"time"
)

// Err is the context's, after leaving the core to its timer if that is due. It reads the clock.
func Err(ctx context.Context) error {
	if deadline, has := ctx.Deadline(); has && time.Until(deadline) <= 0 && ctx.Err() == nil && ctx.Done() != nil {
		select {
		case <-ctx.Done():
		case <-time.After(10 * time.Microsecond): // for a context that outlives its deadline
		}
	}
	return ctx.Err()
}

// Context returns ctx or, on WebAssembly, [Punctual].
func Context(ctx context.Context) context.Context {
	if runtime.GOARCH != "wasm" {
		return ctx
	}
	return Punctual(ctx)
}

// Punctual returns a context like ctx whose Err is [Err]. On WebAssembly it first lets
// other goroutines run.
func Punctual(ctx context.Context) context.Context {
	if _, already := ctx.(punctual); already || ctx.Done() == nil {
		return ctx
	}
	return punctual{ctx}
}

type punctual struct{ context.Context }

func (p punctual) Err() error {
	if runtime.GOARCH == "wasm" {
		runtime.Gosched()
	}
	return Err(p.Context)
}
