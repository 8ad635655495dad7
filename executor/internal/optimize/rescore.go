package optimize

import (
	"math"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/ir"
)

// itemsForEachCandidate bounds the items that are rescored. With more, multiplying everything is as fast.
const itemsForEachCandidate = 32

// rescoreOp is [bestOp] for the products of queries and items plus offsets, given the keys of their
// upper bounds. It fails with [fuse.ErrAssumption] if those rule out too few, or one that is left is not finite.
type rescoreOp struct {
	ir.Operation
	Bounds, Maxima, Queries, Items, Offsets *ir.Value
	Span                                    int       `ir:"span"`
	Across                                  int       `ir:"across"`
	Best, Places                            *ir.Value `ir:"result"`
}

var _ = ir.Define[rescoreOp]("executor.rescore", ir.Pure|ir.ExplicitTypes)

// MostCycles implements [fuse.Serial].
func (op *rescoreOp) MostCycles() float64 {
	const perProduct = 2
	products := float64(op.Bounds.Type().Dim(1)/itemsForEachCandidate) * float64(op.Queries.Type().Len())
	return 2*rankingCycles(op.Bounds.Type(), op.Best.Type(), op.Span) + perProduct*products
}

// Run implements [fuse.Serial].
func (op *rescoreOp) Run(buffers [][]byte) error {
	best, places, bounds, maxima := words[int32](buffers[0]), words[int32](buffers[1]), words[int32](buffers[2]), words[int32](buffers[3])
	queries, items, offsets := words[float32](buffers[4]), words[float32](buffers[5]), words[float32](buffers[6])
	rows, n := op.Bounds.Type().Dim(0), op.Bounds.Type().Dim(1)
	k, blocks, width := len(best)/rows, n/op.Span, len(queries)/rows
	apart, step := width, 1 // between items, and between the elements of one
	if op.Across == 0 {
		apart, step = 1, n
	}
	for row := range rows {
		query, allowance := queries[row*width:][:width], n/itemsForEachCandidate
		score := func(place int) int32 {
			x := product(query, items[place*apart:], step) + offsets[(row*n+place)%len(offsets)]
			if allowance--; !(math.Abs(float64(x)) <= math.MaxFloat32) {
				allowance = -1
			}
			return keyOf(x)
		}
		r, line := ranking{keys: best[row*k:][:k], places: places[row*k:][:k]}, blocked{bounds[row*n:][:n], maxima[row*blocks:][:blocks], op.Span}
		r.fill(line)
		bar := int32(math.MaxInt32) // k products reach it
		for _, place := range r.places {
			bar = min(bar, score(int(place)))
		}
		r.size = 0
		for first, block := range line.reaching(bar) {
			for i, bound := range block {
				if bound >= bar && allowance >= 0 {
					r.offer([]int32{score(first + i)}, first+i, bar)
				}
			}
		}
		if allowance < 0 {
			return fuse.ErrAssumption
		}
		r.sort()
	}
	return nil
}

// product returns that of a query and every step-th element of item.
func product(query, item []float32, step int) float32 {
	var sum float64
	for i, q := range query {
		sum += float64(q) * float64(item[i*step])
	}
	return float32(sum)
}

// keyOf is [ordered] for one number.
func keyOf(x float32) int32 {
	key := int32(math.Float32bits(x))
	if key < 0 {
		key ^= math.MaxInt32
	}
	return key
}
