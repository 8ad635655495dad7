package resource

import (
	"context"

	"github.com/tfir/tfir/tf/internal/rows"
)

// Env is the evaluation that changes a resource. Its run waits for that even if it is
// cancelled, so a long change stops between two rows once the context has ended.
type Env interface {
	rows.Memory
	Context() context.Context
}

// inBatches calls do for ranges of n rows, each of so many elements, until the context ends.
func inBatches(env Env, n, width int, do func(first, end int)) error {
	const mostRows, mostElements = 1 << 13, 1 << 16 // a millisecond's work or less
	batch := max(min(mostRows, mostElements/max(width, 1)), 1)
	for first := 0; first < n; first += batch {
		if first > 0 && env.Context().Err() != nil {
			return env.Context().Err()
		}
		do(first, min(first+batch, n))
	}
	return nil
}
