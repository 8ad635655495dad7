// Package aside runs work that may not heed a context, without making its caller wait
// past the context's end.
package aside

import (
	"context"
	"fmt"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/preempt"
)

// Do returns what work does, or the context's error as soon as there is one. Work then
// goes on by itself, so it must use nothing that the caller may change afterwards.
// A panic becomes an error that says what panicked, as in "the handler".
func Do[T any](ctx context.Context, what string, work func() (T, error)) (T, error) {
	result, _, err := await(ctx, what, work)
	return result, err
}

// DoInRun is [Do] for work that uses the memory of a run. If it is abandoned, it joins the
// context's [Stragglers].
func DoInRun[T any](ctx context.Context, what string, work func() (T, error)) (T, error) {
	result, unfinished, err := await(ctx, what, work)
	if unfinished != nil {
		StragglersOf(ctx).add(unfinished)
	}
	return result, err
}

// await is [Do]. For work that it abandons, it returns a channel that gets a value at the end.
func await[T any](ctx context.Context, what string, work func() (T, error)) (none T, unfinished <-chan error, _ error) {
	if err := ctx.Err(); err != nil {
		return none, nil, err
	}
	var result T
	done := make(chan error, 1)
	go func() {
		err := fmt.Errorf("%s ended its goroutine", what)
		defer func() { done <- err }()
		defer fault.Recover(&err, what)
		result, err = work()
	}()
	if err, ended := preempt.Receive(ctx, done); ended {
		return result, nil, err
	}
	return none, done, ctx.Err()
}
