package tensor

import (
	"fmt"
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/fault"
)

// Shape is the size of each dimension, outermost first. A scalar has none.
type Shape []int

// maxElements keeps a size in bytes within an int for every dtype.
const maxElements = math.MaxInt / 16

// MaxRank is the most dimensions that a tensor has. Files allow fewer, as a lowering may double a rank.
const MaxRank = 1 << 10

// Len returns the number of elements.
func (s Shape) Len() int {
	n := 1
	for _, d := range s {
		n *= d
	}
	return n
}

// Check reports a negative dimension, an element count that overflows, or a rank above [MaxRank].
func (s Shape) Check() error {
	if len(s) > MaxRank {
		return fault.Errorf(fault.ErrLimit, "rank %d is past the limit of %d", len(s), MaxRank)
	}
	n := 1
	for _, d := range s {
		if d < 0 {
			return fmt.Errorf("shape %v has a negative dimension", slices.Clone(s))
		}
		if d > 1 && n > maxElements/d {
			return fault.Errorf(fault.ErrLimit, "shape %v has too many elements", slices.Clone(s))
		}
		n *= max(d, 1)
	}
	return nil
}

// Strides returns how many elements apart neighbours lie along each dimension.
func (s Shape) Strides() []int {
	strides := make([]int, len(s))
	n := 1
	for i := len(s) - 1; i >= 0; i-- {
		strides[i] = n
		n *= s[i]
	}
	return strides
}

// Equal reports whether the shapes are the same.
func (s Shape) Equal(other Shape) bool { return slices.Equal(s, other) }
