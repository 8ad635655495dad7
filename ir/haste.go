package ir

import (
	"errors"
	"math"
)

// A run ends with its context, although few Eval methods look at that. An executor sees to it
// by evaluating slow ops on goroutines that it can abandon. It takes an op with small operands
// and results for quick, unless the op says otherwise.

// Unbounded is what an op announces before it waits, as for a lock.
const Unbounded = math.MaxInt64

// Haste is how much an op may do on its caller's goroutine.
type Haste struct {
	// Allowance is the most bytes that the op may announce.
	Allowance int64
	// Repeatable says that the op has no lasting effect, so that it can be stopped at any point.
	// Whatever it reserves then counts as announced.
	Repeatable bool
	// Refused is set to what was announced past the allowance. The op must then be evaluated anew.
	Refused int64
}

// SetHaste limits what the ops evaluated in e may announce, or with nil does not. Nested
// environments inherit it.
func (e *Env) SetHaste(h *Haste) { e.haste = h }

// Announce says that the op is about to work through so many bytes, which the shapes of its
// operands and results do not show. It must have had no effect yet, and must return the error:
// it is then evaluated again, where a cancelled run need not wait for it.
func (e *Env) Announce(size int64) error {
	if e.haste == nil || size <= e.haste.Allowance {
		return nil
	}
	e.haste.Refused = max(e.haste.Refused, size)
	return errHaste
}

var errHaste = errors.New("the op is too slow for its caller's goroutine")

// announceIfRepeatable is [Env.Announce] for memory that an op may ask for at any point.
func (e *Env) announceIfRepeatable(size int64) error {
	if e.haste == nil || !e.haste.Repeatable {
		return nil
	}
	return e.Announce(size)
}
