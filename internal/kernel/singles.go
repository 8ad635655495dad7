package kernel

import (
	"math"

	"github.com/tfir/tfir/internal/piecewise"
)

// Faster ways to the same bits, for float32.

// longRow is the length from which gonum's vectorized loops pay for their call.
const longRow = 32

// longestCall is how many elements they get at once, as Go cannot preempt assembly.
const longestCall = 16 << 10

func binarySingles(f BinaryFunc, out, x, y []float32) {
	switch {
	case f == Add && len(out) >= longRow:
		AddTimes(out[:piecewise.Copy(out, x)], 1, y)
	case f == Subtract && len(out) >= longRow:
		AddTimes(out[:piecewise.Copy(out, x)], -1, y)
	case f <= Divide:
		binaryNumbers(f, out, x, y)
	default:
		binaryFloats(f, out, x, y)
	}
}

// scaleSingles multiplies by a factor other than zero. Adding to -0 changes nothing.
func scaleSingles(out []float32, factor float32, x []float32) {
	fill(out, math.Float32frombits(signBit))
	AddTimes(out, factor, x)
}

// cubeSingles multiplies in float64, where a square is exact.
func cubeSingles(out, x []float32) {
	out = out[:len(x)]
	for i, v := range x {
		base := float64(v)
		out[i] = float32(base * base * base)
	}
}

const signBit, infinityBits = 1 << 31, 0x7f80_0000

// limits are bounds with +0 between them, as those of activation functions are. What
// lies beyond each is then one range of bit patterns, without NaN, and integer
// comparisons are much quicker than Go's max and min of floats.
type limits struct{ low, high uint32 }

func limitsOf(low, high float32) (limits, bool) {
	return limits{math.Float32bits(low), math.Float32bits(high)}, low <= 0 && math.Float32bits(high) <= infinityBits
}

func (l limits) clamp(out, x []uint32) {
	below, belowWidth, aboveWidth := l.low|signBit, infinityBits-l.low&^signBit, infinityBits-l.high
	out = out[:len(x)]
	for i, bits := range x {
		if bits-below <= belowWidth {
			bits = l.low
		}
		if bits-l.high <= aboveWidth {
			bits = l.high
		}
		out[i] = bits
	}
}
