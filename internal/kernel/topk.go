package kernel

import (
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/tensor"
)

// TopK returns the k largest or smallest elements along the last dimension, in total
// order, best first, and their indices. Ties keep their order.
func TopK(t Threads, x *tensor.Tensor, k int, largest bool) (values, indices *tensor.Tensor) {
	dims := slices.Clone(x.Shape())
	n := dims[len(dims)-1]
	dims[len(dims)-1] = k
	values, indices = tensor.Zeros(x.DType(), dims...), tensor.Zeros(tensor.I32, dims...)
	if values.Len() == 0 {
		return values, indices
	}
	lowest, room := ranker(x, n, k, largest), min(2*k, n)
	scratch, cycles := 2*roomFor[keyed](room)+roomFor[int](k), float64(x.Len()+2*sortCycles*values.Len())
	to := offsetsOf([]int{k}, []int{1})
	t.eachWith(scratch, x.Len()/n, cycles, func(scratch []byte, first, end int) {
		best, spare, from := carve[keyed](&scratch, room), carve[keyed](&scratch, room), carve[int](&scratch, k)
		source, target, places := spanOf(x), spanOf(values), Words[int32](indices)
		for row := first; row < end; row++ {
			lowest(best, spare, row)
			for i, item := range best[:k] {
				places[row*k+i], from[i] = int32(item.place), row*n+item.place
			}
			moveEach(target.from(row*k), to, source, from, []loop{{1, 1, 1}})
		}
	})
	return values, indices
}

// ranker returns [lowestKeys] for a row of x, whose lowest keys are its best elements.
func ranker(x *tensor.Tensor, n, k int, largest bool) func(best, spare []keyed, row int) {
	if x.DType() != tensor.F32 {
		keys := integerKeys(TotalOrder(x), largest)
		return func(best, spare []keyed, row int) { lowestKeys(best, spare, keys[row*n:][:n], k, 0, 0) }
	}
	words, flip := Words[int32](x), int32(0) // its bits are ranked as they are read
	if largest {
		flip = -1
	}
	return func(best, spare []keyed, row int) { lowestKeys(best, spare, words[row*n:][:n], k, math.MaxInt32, flip) }
}

// lowestKeys puts the k lowest keys of a line at the front of best. A word's key is the
// word with the bits flip inverted, and those of magnitude too if it is negative.
func lowestKeys[T int32 | int64](best, spare []keyed, line []T, k int, magnitude, flip T) {
	for i, word := range line[:len(best)] {
		best[i] = keyed{int64(keyOf(word, magnitude, flip)), i}
	}
	sortKeyed(best, spare)
	// Candidates gather until there is no more room, and are then cut back.
	for next := len(best); next < len(line); {
		found, bar := k, T(best[k-1].key)
		for ; found < len(best); next++ {
			if next += firstBelow(line[next:], bar, magnitude, flip); next == len(line) {
				break
			}
			best[found] = keyed{int64(keyOf(line[next], magnitude, flip)), next}
			found++
		}
		sortKeyed(best[:found], spare)
	}
}

func keyOf[T int32 | int64](word, magnitude, flip T) T {
	return word ^ T(int64(word)>>63)&magnitude ^ flip
}

// firstBelow returns the place of the first key below bar, or else len(words).
func firstBelow[T int32 | int64](words []T, bar, magnitude, flip T) int {
	for i, word := range words {
		if keyOf(word, magnitude, flip) < bar {
			return i
		}
	}
	return len(words)
}
