// Package hostmemory says how much memory the process can have. Go ends a process whose
// allocation fails, so a size that comes from a file is compared with this first.
package hostmemory

import "sync"

var bounds = sync.OnceValues(systemBounds)

// unknown stands for a bound that the system does not have, or does not tell.
const unknown = 1 << 39

// Ceiling returns a size that no allocation can exceed.
func Ceiling() int64 {
	physical, addressable := bounds()
	return min(physical, addressable)
}

// Budget returns what a model may take unless its user says otherwise. It leaves half
// of memory to garbage, and more of a limited address space, of which Go reserves much.
func Budget() int64 {
	const most = 16 << 30
	physical, addressable := bounds()
	return min(most, physical/2, addressable/4)
}

// Reserver sets memory aside for the op that is being evaluated, or refuses. It is an *ir.Env.
type Reserver interface {
	Reserve(size int64) error
}
