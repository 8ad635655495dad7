package hostmemory

import "github.com/tfir/tfir/fault"

// A few bytes of a file can become a kilobyte of IR. These are about what its parts take, until
// they are compiled and with the copies that are made on the way.
const (
	BytesPerOp   = 2048
	BytesPerPart = 64 // of an op: an operand, an attribute or one of its items
)

// MaxOps returns how many ops fit in the [Budget].
func MaxOps() int { return int(Budget() / BytesPerOp) }

// Meter counts what a reader makes of a file.
type Meter struct{ left int64 }

// NewMeter returns one that allows the [Budget].
func NewMeter() Meter { return Meter{Budget()} }

// Spend counts so many bytes, and refuses once they are too many.
func (m *Meter) Spend(size int64) error {
	if m.left -= size; m.left < 0 {
		return errTooManyParts()
	}
	return nil
}

func errTooManyParts() error {
	return fault.Errorf(fault.ErrLimit, "it has more parts than fit in the limit of %d bytes of memory", Budget())
}
