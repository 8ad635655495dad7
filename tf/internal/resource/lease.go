package resource

import (
	"sync/atomic"

	"github.com/tfir/tfir/tensor"
)

// Lease is a time during which the values that were read under it stay as they are.
// The zero value is one that has begun.
type Lease struct{ ended atomic.Bool }

// End lets variables overwrite those values.
func (l *Lease) End() { l.ended.Store(true) }

// endless never ends.
var endless Lease

// buffer is a value of a variable, and who may still be reading it.
type buffer struct {
	*tensor.Tensor
	lease *Lease // or nil
	size  int64  // of the tensor
}

func (b *buffer) isLent() bool { return b.lease != nil && !b.lease.ended.Load() }

// lend keeps track of one lease. A buffer that has two at once is left to the collector.
func (b *buffer) lend(l *Lease) {
	if b.isLent() && b.lease != l {
		l = &endless
	}
	b.lease = l
}

// canHold reports whether the buffer may be overwritten with t.
func (b *buffer) canHold(t *tensor.Tensor) bool {
	return b.Tensor != nil && !b.isLent() && t.DType().IsPlain() && b.Shape().Equal(t.Shape())
}
