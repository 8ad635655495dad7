package executor_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// retrieval returns the function that finds the best of the items, which are rows or
// else columns, after adding its second argument to the products.
func retrieval(t *testing.T, items *tensor.Tensor, across, k int, queries, offsets *tensor.Tensor) *ir.FuncOp {
	t.Helper()
	return build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		scores := mhlo.DotGeneral(b, args[0], mhlo.Constant(b, items), mhlo.DotDimensionNumbers{LHSContracting: []int{1}, RHSContracting: []int{across}})
		values, indices := mhlo.TopK(b, mhlo.Add(b, scores, args[1]), k)
		return []*ir.Value{values, indices}
	}, ir.TypeOf(queries), ir.TypeOf(offsets))
}

// integers returns whole numbers of up to the given size, whose products sum without rounding.
func integers(random *rand.Rand, size int, dims ...int) *tensor.Tensor {
	x := tensor.Zeros(tensor.F32, dims...)
	for i, data := 0, tensor.Data[float32](x); i < len(data); i++ {
		data[i] = float32(random.IntN(2*size+1) - size)
	}
	return x
}

func TestScreeningFindsExactlyTheBestItems(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, c := range []struct{ rows, count, width, across, k int }{
		{1, 33_001, 32, 1, 10}, {2, 21_000, 51, 1, 1}, {1, 26_003, 41, 0, 25}, {2, 9_000, 120, 0, 7},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			dims := []int{c.count, c.width}
			if c.across == 0 {
				dims = []int{c.width, c.count}
			}
			items, queries, offsets := integers(random, 2000, dims...), integers(random, 30, c.rows, c.width), integers(random, 9999, c.rows, c.count)
			tensor.Data[float32](offsets)[5] = float32(math.Inf(-1))
			fn := retrieval(t, items, c.across, c.k, queries, offsets)
			requireAsInterpreted(t, fn, 0, queries, offsets)
			assert.Contains(t, namesOf(stepsOf(t, fn, queries, offsets)), "rescore")
			requireNoAllocation(t, fn, queries, offsets)
		})
	}
}

func TestScreeningHoldsWhereBytesCannotTellItemsApart(t *testing.T) {
	const count, width = 33_000, 32
	for name, spoil := range map[string]func(items, query []float32){
		"all items tie":   func(_, query []float32) { clear(query) },
		"an infinite one": func(items, _ []float32) { items[777*width] = float32(math.Inf(1)) },
		"a zero one":      func(items, _ []float32) { clear(items[:width]) },
		"a tiny query": func(_, query []float32) {
			for i := range query {
				query[i] *= 0x1p-149
			}
		},
		"the best hides under a large element": func(items, query []float32) {
			query[0], items[40*width] = 0, 1<<30
			for i := 1; i < width; i++ {
				items[40*width+i] = float32(math.Copysign(2000, float64(query[i])))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(5, 6))
			items, query, offsets := integers(random, 2000, count, width), integers(random, 30, 1, width), tensor.Zeros(tensor.F32, 1, count)
			spoil(tensor.Data[float32](items), tensor.Data[float32](query))
			requireAsInterpreted(t, retrieval(t, items, 1, 10, query, offsets), 0, query, offsets)
		})
	}
}
