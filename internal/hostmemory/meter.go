package hostmemory

import "github.com/tfir/tfir/fault"

// A few bytes of a file can become a kilobyte of IR. These are about what its parts take, until
// they are compiled and with the copies that are made on the way.
const (
	BytesPerOp   = 2048
	BytesPerPart = 128 // of an op: an operand, an attribute or one of its items
	BytesPerName = 256 // and what it stands for: a block, an alias, a type
)

// MaxSplatList is the longest list of numbers, such as axes, that an attribute may give as a splat.
const MaxSplatList = 1 << 10

// MaxOps returns how many ops fit in the [Budget].
func MaxOps() int { return int(Budget() / BytesPerOp) }

// MaxText returns how many bytes of text fit in the [Budget], with the copies that reading it makes.
func MaxText() int { return int(Budget() / 4) }

// MaxString returns the most bytes of one name or string in a file.
func MaxString() int { return int(Budget() / 32) }

// Meter counts what a reader makes of a file.
type Meter struct{ left int64 }

// NewMeter returns one that allows the [Budget].
func NewMeter() Meter { return Meter{Budget()} }

// Spend counts so many bytes, unless they are too many. So is a size that overflowed.
func (m *Meter) Spend(size int64) error {
	if uint64(size) > uint64(m.left) {
		return errTooMuch()
	}
	m.left -= size
	return nil
}

// SpendString counts a string of so many bytes, which goes into attributes and locations. One
// that would not fit once it is escaped, as an error may quote it, is refused.
func (m *Meter) SpendString(size int) error {
	if most := MaxString(); size > most {
		return fault.Errorf(fault.ErrLimit, "it has a string of more than %d bytes", most)
	}
	return m.Spend(4 * int64(size))
}

func errTooMuch() error {
	return fault.Errorf(fault.ErrLimit, "its contents would take more than the limit of %d bytes of memory", Budget())
}
