package resource

import (
	"context"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/internal/rows"
)

// Env is the evaluation that uses a resource. It is an [ir.Env].
type Env interface {
	rows.Memory
	Context() context.Context
	Announce(size int64) error
}

// acquire takes a lock, if the run need not wait for that or can abandon the wait.
func acquire(env Env, try func() bool, lock func()) error {
	if try() {
		return nil
	}
	if err := env.Announce(ir.Unbounded); err != nil {
		return err
	}
	lock()
	return nil
}

// checkTurn is called under the lock, before a change. That is then made whole, even if the run
// abandons it. But once the run has ended another may be at work, whose updates must not be lost.
func checkTurn(env Env) error { return env.Context().Err() }

// inBatches calls do for ranges of n rows, each of so many elements, so that it needs little memory.
func inBatches(n, width int, do func(first, end int)) {
	const mostRows, mostElements = 1 << 13, 1 << 16
	batch := max(min(mostRows, mostElements/max(width, 1)), 1)
	for first := 0; first < n; first += batch {
		do(first, min(first+batch, n))
	}
}
