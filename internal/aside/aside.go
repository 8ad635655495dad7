// Package aside runs work that may not heed a context, without making its caller wait
// past the context's end.
package aside

import (
	"context"
	"fmt"

	"github.com/tfir/tfir/fault"
)

// Do returns what work does, or the context's error as soon as there is one. Work then
// goes on by itself, so it must use nothing that the caller may change afterwards.
// A panic becomes an error that says what panicked, as in "the handler".
func Do[T any](ctx context.Context, what string, work func() (T, error)) (T, error) {
	var none, result T
	if err := ctx.Err(); err != nil {
		return none, err
	}
	done := make(chan error, 1)
	go func() {
		err := fmt.Errorf("%s ended its goroutine", what)
		defer func() { done <- err }()
		defer fault.Recover(&err, what)
		result, err = work()
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
