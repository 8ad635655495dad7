package kernel

import (
	"math"
	"math/bits"

	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/tensor"
)

// lineStarts returns where each line of elements along an axis starts, and how far
// apart a line's elements lie.
func lineStarts(shape tensor.Shape, axis int) (starts []int, stride int) {
	stride = shape[axis+1:].Len()
	for block := 0; block < shape.Len(); block += shape[axis] * stride {
		for i := range stride {
			starts = append(starts, block+i)
		}
	}
	return starts, stride
}

// reordered returns the tensors with their elements taken from the given places.
func reordered(inputs []*tensor.Tensor, from []int) []*tensor.Tensor {
	return each(inputs, func(x *tensor.Tensor) *tensor.Tensor { return shaped(pick(x, from), x.Shape()...) })
}

// keyed is the place of an element, and an integer that is ordered as it is.
type keyed struct {
	key   int64
	place int
}

// sortKeyed keeps the order of ties. It goes by the digits in which the keys differ, from the
// lowest, and needs as many spare items.
func sortKeyed(items, spare []keyed) {
	const shortest, digitBits = 32, 8
	if len(items) < shortest {
		insertionSort(items)
		return
	}
	least, greatest := items[0].key, items[0].key
	for _, item := range items {
		least, greatest = min(least, item.key), max(greatest, item.key)
	}
	from, to := items, spare[:len(items)]
	for shift := 0; shift < bits.Len64(uint64(greatest-least)); shift += digitBits {
		var starts [1 << digitBits]int
		digit := func(item keyed) uint8 { return uint8(uint64(item.key-least) >> (shift & 63)) }
		for _, item := range from {
			starts[digit(item)]++
		}
		if starts[digit(from[0])] == len(from) {
			continue
		}
		for i, start := 0, 0; i < len(starts); i++ {
			starts[i], start = start, start+starts[i]
		}
		for _, item := range from {
			next := &starts[digit(item)]
			to[*next] = item
			*next++
		}
		from, to = to, from
	}
	piecewise.Copy(items, from)
}

func insertionSort(items []keyed) {
	for i, item := range items {
		for ; i > 0 && items[i-1].key > item.key; i-- {
			items[i] = items[i-1]
		}
		items[i] = item
	}
}

// sortCycles is about what sorting costs for each element.
const sortCycles = 25

// integerKeys returns integers that rise as the real elements of x do, or fall.
// Both zeros are equal, and NaN lies beyond the infinities.
func integerKeys(x *tensor.Tensor, descending bool) []int64 {
	var flip int64
	if x.DType() == tensor.U64 {
		flip = math.MinInt64
	}
	if descending {
		flip = ^flip
	}
	if x.DType().IsFloat() {
		x = widen(x)
		x = TotalOrder(Binary(Add, x, zerosLike(x, x.DType())))
	}
	keys := make([]int64, x.Len())
	for i, key := range tensor.Data[int64](Convert(x, tensor.I64)) {
		keys[i] = key ^ flip
	}
	return keys
}

// SortByKeys returns the inputs reordered along an axis so that the real keys,
// which have their shape, rise or fall. Ties keep their order.
func SortByKeys(t Threads, keys *tensor.Tensor, descending bool, inputs []*tensor.Tensor, axis int) []*tensor.Tensor {
	ranks, from := integerKeys(keys, descending), make([]int, keys.Len())
	starts, stride := lineStarts(keys.Shape(), axis)
	n := min(keys.Shape()[axis], keys.Len())
	t.eachWith(2*roomFor[keyed](n), len(starts), sortCycles*float64(len(from)), func(scratch []byte, first, end int) {
		line, spare := carve[keyed](&scratch, n), carve[keyed](&scratch, n)
		for _, start := range starts[first:end] {
			for i := range line {
				line[i] = keyed{ranks[start+i*stride], start + i*stride}
			}
			sortKeyed(line, spare)
			for i, item := range line {
				from[start+i*stride] = item.place
			}
		}
	})
	return reordered(inputs, from)
}

// merge is two neighbouring sorted runs of one line that are becoming one. Each
// number is a place in the tensors.
type merge struct{ left, middle, right, end, next int }

// Sort returns the inputs reordered along an axis by a stable merge sort. before
// takes two elements of each input in turn, and says whether the first must come
// before the second. All merges of a level advance together, one call at a time.
func Sort(before Lanes, inputs []*tensor.Tensor, axis int) ([]*tensor.Tensor, error) {
	shape := inputs[0].Shape()
	starts, stride := lineStarts(shape, axis)
	order, merged := make([]int, shape.Len()), make([]int, shape.Len())
	for i := range order {
		order[i] = i
	}
	n := shape[axis]
	merges := make([]merge, 0, len(starts)*ceilDiv(n, 2))
	for width := 1; width < n; width *= 2 {
		merges = merges[:0]
		for _, start := range starts {
			for i := 0; i < n; i += 2 * width {
				left, middle := start+i*stride, start+min(i+width, n)*stride
				merges = append(merges, merge{left, middle, middle, start + min(i+2*width, n)*stride, left})
			}
		}
		if err := mergeAll(before, inputs, merges, merged, order, stride); err != nil {
			return nil, err
		}
		order, merged = merged, order
	}
	return reordered(inputs, order), nil
}

func mergeAll(before Lanes, inputs []*tensor.Tensor, merges []merge, dst, src []int, stride int) error {
	take := func(m *merge, head *int) {
		dst[m.next] = src[*head]
		m.next, *head = m.next+stride, *head+stride
	}
	lefts, rights := make([]int, 0, len(merges)), make([]int, 0, len(merges))
	for {
		open := merges[:0]
		lefts, rights = lefts[:0], rights[:0]
		for _, m := range merges {
			if m.left < m.middle && m.right < m.end {
				open, lefts, rights = append(open, m), append(lefts, src[m.left]), append(rights, src[m.right])
				continue
			}
			for m.left < m.middle {
				take(&m, &m.left)
			}
			for m.right < m.end {
				take(&m, &m.right)
			}
		}
		if merges = open; len(merges) == 0 {
			return nil
		}
		var args []*tensor.Tensor
		for _, x := range inputs {
			args = append(args, pick(x, rights), pick(x, lefts))
		}
		rightFirst, err := before(args...)
		if err != nil {
			return err
		}
		for i, overtakes := range tensor.Data[bool](rightFirst[0]) {
			if m := &merges[i]; overtakes {
				take(m, &m.right)
			} else {
				take(m, &m.left)
			}
		}
	}
}
