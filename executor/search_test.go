package executor_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// searching returns the body that JAX writes for argmax, or for argmin.
func searching(b *builder.Builder, dtype tensor.DType, direction mhlo.ComparisonDirection) *ir.Region {
	value, index := ir.Tensor(dtype), ir.Tensor(tensor.I32)
	return mhlo.Body(b, []*ir.Type{value, index, value, index}, func(args []*ir.Value) []*ir.Value {
		x, i, y, j := args[0], args[1], args[2], args[3]
		wins := mhlo.Or(b, mhlo.Compare(b, x, y, direction), mhlo.Compare(b, x, x, mhlo.NE))
		stays := mhlo.Or(b, wins, mhlo.And(b, mhlo.Compare(b, x, y, mhlo.EQ), mhlo.Compare(b, i, j, mhlo.LT)))
		return []*ir.Value{mhlo.Select(b, wins, x, y), mhlo.Select(b, stays, i, j)}
	})
}

func TestSearchesOverPairsAreNative(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 24 {
		dtype, direction := []tensor.DType{tensor.F32, tensor.I32, tensor.F64}[trial%3], []mhlo.ComparisonDirection{mhlo.GT, mhlo.LT}[trial%2]
		values := make([]float64, 7*37)
		for i := range values { // many ties
			if values[i] = float64(random.IntN(9) - 4); dtype.IsFloat() && i%50 == 49 {
				values[i] = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[i%3]
			}
		}
		x, axis := tensor.FromFloats(dtype, values, 7, 37), random.IntN(2)
		fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
			inputs := []*ir.Value{args[0], mhlo.Iota(b, args[0].Type().WithDType(tensor.I32), axis)}
			inits := []*ir.Value{mhlo.Full(b, ir.Tensor(dtype), float64(random.IntN(11)-5)), mhlo.Full(b, ir.Tensor(tensor.I32), 0)}
			found := builder.Create(b, &mhlo.ReduceOp{Inputs: inputs, Inits: inits, Dimensions: []int{axis}, Body: searching(b, dtype, direction)})
			pooled := builder.Create(b, &mhlo.ReduceWindowOp{
				Inputs: inputs, Inits: inits, Body: searching(b, dtype, direction),
				WindowDimensions: []int{2, 3}, WindowStrides: []int{1, 2}, WindowDilations: []int{2, 1}, Padding: [][2]int{{0, trial % 2}, {trial % 3, 0}},
			})
			return append(pooled.AllResults(), found.Results[1])
		}, ir.TypeOf(x))
		requireAsInterpreted(t, fn, 0, x)
		profile, err := nativeOrSkip(t, fn).Profile(t.Context(), x)
		require.NoError(t, err)
		for _, step := range profile {
			assert.True(t, step.Native, "%s of %v", step.Name, dtype)
		}
	}
}
