package ir

import (
	"unsafe"

	"github.com/tfir/tfir/internal/ordered"
)

// A large program does not fit the processor's caches, and a loop that follows the links between
// its ops would wait for each in turn. But loops mostly go through all the ops of a kind, in the
// order in which those were parsed or cloned. So an op notes where a later one of its kind is, and
// whoever comes to the op starts to load that, and what lies as far behind, for a loop that goes
// backwards. The note is only a number: once it is out of date it saves no time, and does no harm.

const (
	// lookahead is how many ops a quick loop goes through while one comes from memory.
	lookahead = 32
	cacheLine = 64
	// usualDistance, in cache lines, is the guess for an op without a note. Go's allocator puts
	// the next ops of its size right behind it.
	usualDistance = 32
	// leastUncached is how many ops it takes to fill a core's own caches.
	leastUncached = 2048
)

// LookAhead starts to load the ops that are likely to be needed soon after op. It speeds up a loop
// over a long slice of ops. Whatever follows a link to an op, such as [Walk] or [Value.Def],
// does so itself.
func LookAhead(op Op) { op.base().lookAhead() }

func (o *Operation) lookAhead() {
	prefetchOps(uintptr(unsafe.Pointer(o)), (usualDistance+uintptr(o.ahead))*cacheLine)
}

func (o *Operation) line() uintptr { return uintptr(unsafe.Pointer(o)) / cacheLine }

// trails gives notes to a series of ops.
type trails struct {
	count  int
	byKind ordered.Map[*OpInfo, trail]
}

// trail holds the latest ops of one kind.
type trail struct {
	ops    [lookahead]*Operation
	oldest int
}

func (ts *trails) add(o *Operation) {
	if ts.count++; ts.count < leastUncached {
		return
	}
	t := ts.byKind.At(o.info)
	if earlier := t.ops[t.oldest]; earlier != nil {
		earlier.ahead = int32(o.line() - earlier.line() - usualDistance)
	}
	t.ops[t.oldest], t.oldest = o, (t.oldest+1)%lookahead
}
