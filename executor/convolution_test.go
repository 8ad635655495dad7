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

var channelsFirst = mhlo.ConvDimensionNumbers{
	InputFeature: 1, InputSpatial: []int{2, 3}, KernelInputFeature: 1, KernelSpatial: []int{2, 3}, OutputFeature: 1, OutputSpatial: []int{2, 3},
}

func TestTransposedConvolutionsAgreeWithTheirMeaning(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for trial := range 150 {
		pair := func(least, most int) []int {
			return []int{least + random.IntN(most-least+1), least + random.IntN(most-least+1)}
		}
		size, taps, groups, out := pair(6, 9), pair(1, 5), 1+random.IntN(2), 2*(1+random.IntN(10))
		op := &mhlo.ConvolutionOp{
			LHSDilation: pair(1, 4), Padding: [][2]int{[2]int(pair(-1, 4)), [2]int(pair(0, 4))},
			Dimensions: mhlo.ChannelsLast(2), FeatureGroupCount: groups, BatchGroupCount: 1, WindowReversal: []bool{trial%5 == 0, trial%7 < 2},
		}
		x, w := integers(random, 9, 2, size[0], size[1], 3*groups), integers(random, 9, taps[0], taps[1], 3, out)
		if trial%3 == 0 {
			op.Dimensions, x, w = channelsFirst, integers(random, 9, 2, 3*groups, size[0], size[1]), integers(random, 9, out, 3, taps[0], taps[1])
		}
		spoiled := []*tensor.Tensor{x, w}[trial%2]
		tensor.Data[float32](spoiled)[random.IntN(spoiled.Len())] = float32(math.Inf(1))
		t.Run(fmt.Sprint(trial), func(t *testing.T) {
			requireAsInterpreted(t, build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
				op.LHS, op.RHS = args[0], args[1]
				return builder.Create(b, op).AllResults()
			}, ir.TypeOf(x), ir.TypeOf(w)), 0, x, w)
		})
	}
}

func TestGradientsOfFiltersAgreeWithTheirMeaning(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for trial := range 40 {
		between := func(least, most int) int { return least + random.IntN(most-least+1) }
		inner, places := random.Perm(3), random.Perm(4)
		op := &mhlo.ConvolutionOp{
			RHSDilation: []int{between(1, 2), 1}, WindowStrides: []int{1, between(1, 2)}, WindowReversal: []bool{trial%10 == 0, false},
			Padding: [][2]int{{between(0, 1), 1}, {0, between(0, 1)}}, FeatureGroupCount: 1, BatchGroupCount: 1,
			Dimensions: mhlo.ConvDimensionNumbers{
				InputBatch: 1 + inner[0], InputSpatial: []int{1 + inner[1], 1 + inner[2]},
				KernelOutputFeature: 1 + inner[2], KernelSpatial: []int{1 + inner[0], 1 + inner[1]},
				OutputBatch: places[0], OutputFeature: places[1], OutputSpatial: places[2:],
			},
		}
		batch, height, width := []int{1, 3, 37}[trial%3], between(9, 14), between(9, 14)
		if batch < 10 {
			height *= 40
		}
		image, errors := []int{batch, 0, 0, 0}, []int{batch, 0, 0, 0}
		image[1+inner[0]], image[1+inner[1]], image[1+inner[2]] = between(1, 9), height*op.RHSDilation[0], width+2
		errors[1+inner[2]], errors[1+inner[0]], errors[1+inner[1]] = between(1, 20), height, width
		x, w := integers(random, 3, image...), integers(random, 3, errors...)
		t.Run(fmt.Sprint(trial), func(t *testing.T) {
			requireAsInterpreted(t, build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
				if op.LHS, op.RHS = args[0], args[1]; trial%4 == 0 {
					op.LHS = mhlo.Constant(b, x)
				}
				return builder.Create(b, op).AllResults()
			}, ir.TypeOf(x), ir.TypeOf(w)), 0, x, w)
		})
	}
}

func TestATransposedConvolutionMultipliesNoHoles(t *testing.T) {
	x := noise(1, 10, 10, 8)
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		return builder.Create(b, &mhlo.ConvolutionOp{
			LHS: args[0], RHS: weights(b, 4, 4, 8, 12), LHSDilation: []int{2, 2}, Padding: [][2]int{{2, 2}, {2, 2}},
			Dimensions: mhlo.ChannelsLast(2), FeatureGroupCount: 1, BatchGroupCount: 1,
		}).AllResults()
	}, ir.TypeOf(x))
	var flops int64
	for _, step := range stepsOf(t, fn, x) {
		flops += step.Flops
	}
	assert.EqualValues(t, 2*10*10*4*4*8*12, flops)
}

func TestANetworkWithFeaturesFirstIsTransposedOnlyAtItsEnds(t *testing.T) {
	convolve := func(b *builder.Builder, x *ir.Value) *ir.Value {
		x = builder.Create(b, &mhlo.ConvolutionOp{
			LHS: x, RHS: weights(b, 20, x.Type().Dim(1), 3, 1), Padding: [][2]int{{1, 1}, {0, 0}},
			Dimensions: channelsFirst, FeatureGroupCount: 1, BatchGroupCount: 1,
		}).Result
		return mhlo.Tanh(b, mhlo.Add(b, x, mhlo.BroadcastLike(b, weights(b, 20), x, 1)))
	}
	x := noise(1, 3, 9, 11)
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		first := convolve(b, args[0])
		both := mhlo.Concatenate(b, 1, first, mhlo.Add(b, first, convolve(b, first)))
		lowest := mhlo.Full(b, ir.Tensor(tensor.F32), math.Inf(-1))
		return []*ir.Value{convolve(b, mhlo.ReduceWindow(b, both, lowest, mhlo.Maximum, []int{1, 1, 2, 3}, []int{1, 1, 2, 1}, nil))}
	}, ir.TypeOf(x))
	requireAsInterpreted(t, fn, 1e-4, x)
	fused, err := nativeOrSkip(t, fn).Fused(t.Context(), ir.TypeOf(x))
	transposes := 0
	if assert.NoError(t, err) {
		for op := range ir.Walk(fused) {
			if _, ok := op.(*mhlo.TransposeOp); ok {
				transposes++
			}
		}
	}
	assert.Equal(t, 2, transposes)
}
