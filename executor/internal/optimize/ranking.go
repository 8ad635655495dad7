package optimize

import (
	"iter"
	"math"

	"github.com/tfir/tfir/ir"
)

// blocked is a row of keys, with the largest of each whole block.
type blocked struct {
	keys, maxima []int32
	span         int
}

// reaching yields the blocks that may have a key which reaches bar, and where they start.
func (b blocked) reaching(bar int32) iter.Seq2[int, []int32] {
	return func(yield func(int, []int32) bool) {
		for i, top := range b.maxima {
			if top >= bar && !yield(i*b.span, b.keys[i*b.span:][:b.span]) {
				return
			}
		}
		yield(len(b.maxima)*b.span, b.keys[len(b.maxima)*b.span:])
	}
}

// ranking is the best keys so far. Once it is full it is a heap, with the worst first.
type ranking struct {
	keys, places []int32
	size         int
}

// rankingCycles returns about how long it takes to fill and sort the rankings of all rows. Each
// key may be looked at, and the maxima and those in the best blocks may each go through the heap.
func rankingCycles(keys, best *ir.Type, span int) float64 {
	const perLevel = 4
	all, kept := float64(keys.Len()), float64(best.Len())
	levels := math.Log2(1 + kept/float64(keys.Dim(0)))
	return all + perLevel*levels*(all/float64(span)+min(kept*float64(span), all))
}

// fill makes an empty ranking that of a row.
func (r *ranking) fill(row blocked) {
	bar := int32(math.MinInt32)
	if len(row.maxima) >= len(r.keys) { // there are k keys that reach the k-th largest maximum
		r.offer(row.maxima, 0, bar)
		bar, r.size = r.keys[0], 0
	}
	for first, block := range row.reaching(bar) {
		r.offer(block, first, bar)
	}
}

// offer considers those of keys that reach bar. They lie at first and after, which is
// beyond all that were offered before.
func (r *ranking) offer(keys []int32, first int, bar int32) {
	i := 0
	for ; r.size < len(r.keys) && i < len(keys); i++ {
		if keys[i] < bar {
			continue
		}
		r.keys[r.size], r.places[r.size] = keys[i], int32(first+i)
		if r.size++; r.size == len(r.keys) {
			for parent := r.size/2 - 1; parent >= 0; parent-- {
				r.sink(parent, r.keys[parent], r.places[parent])
			}
		}
	}
	for worst := r.keys[0]; i < len(keys); i++ {
		if keys[i] > worst {
			r.sink(0, keys[i], int32(first+i))
			worst = r.keys[0]
		}
	}
}

// rank orders entries, and is lower for a later one with the same key.
func rank(key, place int32) int64 { return int64(key)<<32 | int64(math.MaxInt32-place) }

// sink puts an entry in place of entry i, or as far below as keeps the heap.
func (r *ranking) sink(i int, key, place int32) {
	keys, places, own := r.keys[:r.size], r.places[:r.size], rank(key, place)
	for child := 2*i + 1; child < len(keys); i, child = child, 2*child+1 {
		if other := child + 1; other < len(keys) && rank(keys[other], places[other]) < rank(keys[child], places[child]) {
			child = other
		}
		if rank(keys[child], places[child]) > own {
			break
		}
		keys[i], places[i] = keys[child], places[child]
	}
	keys[i], places[i] = key, place
}

// sort turns the full heap into a list, best first.
func (r *ranking) sort() {
	for r.size--; r.size > 0; r.size-- {
		key, place := r.keys[r.size], r.places[r.size]
		r.keys[r.size], r.places[r.size] = r.keys[0], r.places[0]
		r.sink(0, key, place)
	}
}
