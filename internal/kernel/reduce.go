package kernel

import (
	"math/bits"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/tensor"
)

// Monoid is a way to combine real numbers or bools that has loops of its own.
type Monoid uint8

// The monoids. On bools, Sum and Greatest are or; Product and Least are and.
const (
	Sum Monoid = iota
	Product
	Greatest
	Least
)

// Reduce returns the plan that combines a scalar, its second operand, with the elements
// of its first along the reduced dimensions. The result has the others.
func Reduce(m Monoid, shape tensor.Shape, dtype tensor.DType, dimensions []int) Plan {
	kept := intlist.Others(len(shape), dimensions)
	reduced := intlist.Others(len(shape), kept)
	// Reduced dimensions that lie together stay where they are.
	split := 0
	if len(reduced) > 0 {
		split, _ = slices.BinarySearch(kept, reduced[len(reduced)-1])
	}
	count := func(axes []int) int { return intlist.Pick(shape, axes).Len() }
	plan := Plan{DType: accumulator(dtype), Orders: [][]int{joined(kept[:split], reduced, kept[split:]), nil}, Dims: intlist.Pick(shape, kept)}
	if count(kept) > 0 {
		plan.Routine = map[tensor.DType]func(Monoid, int, int, int) Routine{
			tensor.I32: reducing[int32], tensor.I64: reducing[int64], tensor.U64: reducing[uint64],
			tensor.F32: reducing[float32], tensor.F64: reducing[float64],
		}[plan.DType](m, count(kept[:split]), count(reduced), count(kept[split:]))
	}
	return plan
}

// reducing combines an input of shape [outer, n, inner] into [outer, inner], a block at each point.
func reducing[T realSum](m Monoid, outer, n, inner int) Routine {
	width := evenly(inner, blockLen, 1)
	across, spareLen := ceilDiv(inner, width), width*halvings(n)
	run := func(buffers []address, scratch []byte, first, count int) {
		out, x, init := sliceAt[T](buffers[0], outer*inner), sliceAt[T](buffers[1], outer*n*inner), *(*T)(buffers[2])
		spare := carve[T](&scratch, spareLen)
		for point := first; point < first+count; point++ {
			if inner == 1 {
				out[point] = Fold(m, init, x[point*n:][:n])
				continue
			}
			row, left := point/across, point%across*width
			acc := out[row*inner+left:][:min(width, inner-left)]
			fill(acc, init)
			foldRows(m, acc, spare, 0, n, func(i int) []T { return x[(row*n+i)*inner+left:] })
		}
	}
	return Routine{outer * across, float64(outer*inner) * float64(n+1), roomFor[T](spareLen), run}
}

// longestRun is the most values that are summed in a row. Longer sums are halved,
// so that their rounding error grows with the logarithm of their length.
const longestRun = 128

// halvings returns how deep the halving of a sum of n values can go.
func halvings(n int) int { return bits.Len(uint(n / longestRun)) }

// Fold combines acc with all of x.
func Fold[T realSum](m Monoid, acc T, x []T) T {
	switch half := len(x) / 2; {
	case m == Sum && len(x) > longestRun:
		return Fold(m, acc, x[:half]) + Fold(m, x[half], x[half+1:])
	case m == Sum:
		for ; len(x) >= 8; x = x[8:] { // a tree, so that few additions wait for the last
			acc += ((x[0] + x[1]) + (x[2] + x[3])) + ((x[4] + x[5]) + (x[6] + x[7]))
		}
		for _, v := range x {
			acc += v
		}
	case m == Product:
		for _, v := range x {
			acc *= v
		}
	case m == Greatest:
		for ; len(x) > 0; x = x[1:] {
			// Well predicted tests save most of the slow NaN-aware steps.
			for len(x) > 4 && x[0] < acc && x[1] < acc && x[2] < acc && x[3] < acc {
				x = x[4:]
			}
			acc = max(acc, x[0])
		}
	default:
		for ; len(x) > 0; x = x[1:] {
			for len(x) > 4 && x[0] > acc && x[1] > acc && x[2] > acc && x[3] > acc {
				x = x[4:]
			}
			acc = min(acc, x[0])
		}
	}
	return acc
}

// foldRows combines the rows in [from, to) into acc, element by element. spare has
// room for as many partial sums as there are [halvings].
func foldRows[T realSum](m Monoid, acc, spare []T, from, to int, row func(i int) []T) {
	if middle := (from + to) / 2; m == Sum && to-from > longestRun {
		foldRows(m, acc, spare, from, middle, row)
		rest := spare[:piecewise.Copy(spare[:len(acc)], row(middle))]
		foldRows(m, rest, spare[len(rest):], middle+1, to, row)
		AddTo(acc, rest)
		return
	}
	for i := from; i < to; i++ {
		switch x := row(i)[:len(acc)]; m {
		case Sum:
			AddTo(acc, x)
		case Product:
			for j, v := range x {
				acc[j] *= v
			}
		case Greatest:
			for j, v := range x {
				acc[j] = max(acc[j], v)
			}
		case Least:
			for j, v := range x {
				acc[j] = min(acc[j], v)
			}
		}
	}
}

// ReduceWindow returns the plan that combines a scalar, its second operand, with the
// elements of its first under the window at each position. Padding counts as that scalar.
func ReduceWindow(m Monoid, shape tensor.Shape, dtype tensor.DType, window []WindowDim) Plan {
	// Dimensions along which nothing slides go last, where they make long rows.
	var moving, still []int
	var windows []WindowDim
	for d, w := range window {
		if w.IsStill() {
			still = append(still, d)
		} else {
			moving, windows = append(moving, d), append(windows, w)
		}
	}
	order, s, row := joined(moving, still), slide(windows, intlist.Pick(shape, moving)), intlist.Pick(shape, still)
	plan := Plan{DType: accumulator(dtype), Orders: [][]int{order, nil}, Dims: joined(s.positions, row), Restore: intlist.Inverse(order)}
	if tensor.Shape(plan.Dims).Len() > 0 {
		plan.Routine = map[tensor.DType]func(Monoid, *sliding, int) Routine{
			tensor.I32: pooling[int32], tensor.I64: pooling[int64], tensor.U64: pooling[uint64],
			tensor.F32: pooling[float32], tensor.F64: pooling[float64],
		}[plan.DType](m, s, row.Len())
	}
	return plan
}

// pooling combines rows of inner elements. A point is a block of one position's.
func pooling[T realSum](m Monoid, s *sliding, inner int) Routine {
	positions, taps, width := s.positions.Len(), s.taps.Len(), evenly(inner, blockLen, 1)
	across, spareLen := ceilDiv(inner, width), width*halvings(taps)
	run := func(buffers []address, scratch []byte, first, count int) {
		out, x := sliceAt[T](buffers[0], positions*inner), sliceAt[T](buffers[1], s.input.Len()*inner)
		sources, inits, spare := carve[int](&scratch, taps), carve[T](&scratch, width), carve[T](&scratch, spareLen)
		fill(inits, *(*T)(buffers[2]))
		for point := first; point < first+count; point++ {
			position, left := point/across, point%across*width
			acc := out[position*inner+left:][:min(width, inner-left)]
			copy(acc, inits)
			s.under(sources, position)
			foldRows(m, acc, spare, 0, taps, func(tap int) []T {
				if sources[tap] == padding {
					return inits
				}
				return x[sources[tap]*inner+left:]
			})
		}
	}
	scratch := roomFor[int](taps) + roomFor[T](width) + roomFor[T](spareLen)
	return Routine{positions * across, 2 * float64(positions*inner) * float64(taps), scratch, run}
}
