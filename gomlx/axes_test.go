package gomlx_test

import (
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/compute/support/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var batchOfRows = shapes.MakeDynamic(dtypes.Float32, []int{shapes.DynamicDim, 4}, []string{"batch", ""})

func TestDynamicAxesKeepTheirNamesAndGiveTheStaticResults(t *testing.T) {
	batch := func(f function, x value) int { return must(f.Shape(x)).Dimensions[0] }
	weights := func(f function) value { return must(f.Iota(f32(4, 4), 1)) }
	for name, c := range map[string]struct {
		axis  int // of the batch, in the result
		build func(f function, x value) (value, error)
	}{
		"transpose": {1, func(f function, x value) (value, error) { return f.Transpose(x, 1, 0) }},
		"reshape":   {1, func(f function, x value) (value, error) { return f.Reshape(x, 1, batch(f, x), 2, 2) }},
		"slice": {0, func(f function, x value) (value, error) {
			return f.Slice(x, []int{0, 1}, []int{batch(f, x), 3}, []int{1, 1})
		}},
		"iota":    {0, func(f function, x value) (value, error) { return f.Iota(must(f.Shape(x)), 0) }},
		"arg max": {0, func(f function, x value) (value, error) { return f.ArgMinMax(x, 1, dtypes.Int64, false) }},
		"softmax": {0, func(f function, x value) (value, error) { return f.FusedSoftmax(x, 0) }},
		"norm":    {0, func(f function, x value) (value, error) { return f.FusedLayerNorm(x, []int{0}, 1e-3, nil, nil) }},
		"broadcast": {0, func(f function, x value) (value, error) {
			return f.BroadcastInDim(must(f.ReduceSum(x, 0)), must(f.Shape(x)), []int{1})
		}},
		"pad": {0, func(f function, x value) (value, error) {
			return f.Pad(x, must(f.ReduceMax(x)), compute.PadAxis{}, compute.PadAxis{Start: 1, Interior: 1})
		}},
		"product": {1, func(f function, x value) (value, error) {
			return f.DotGeneral(weights(f), []int{0}, nil, x, []int{1}, nil, compute.DotGeneralConfig{})
		}},
		"dense": {0, func(f function, x value) (value, error) {
			return f.FusedDense(x, weights(f), must(f.ReduceSum(x, 0)), compute.DenseConfig{Activation: compute.ActivationGelu})
		}},
		"gather": {0, func(f function, x value) (value, error) {
			return f.Gather(x, must(f.Constant([]int32{3, 0}, 2, 1)), 1, []int{0}, []int{1}, []int{1}, []int{batch(f, x), 1}, false)
		}},
		"pooling": {0, func(f function, x value) (value, error) {
			pooled := must(f.ReduceWindow(x, compute.ReduceOpMax, []int{1, 2}, nil, nil, nil, nil))
			return f.SelectAndScatterMax(x, pooled, []int{1, 2}, nil, nil)
		}},
		"attention": {2, func(f function, x value) (value, error) {
			x = must(f.Reshape(x, 1, 1, batch(f, x), 4))
			y, _, err := f.FusedScaledDotProductAttention(x, x, x, compute.AttentionAxesLayoutBHSD, &compute.ScaledDotProductAttentionConfig{Causal: true})
			return y, err
		}},
	} {
		t.Run(name, func(t *testing.T) {
			backend, build := newBackend(t, "tfir"), func(f function, x []value) (value, error) { return c.build(f, x[0]) }
			executable := compile(t, backend, build, batchOfRows)
			assert.Equal(t, "batch", executable.Outputs()[0].AxisName(c.axis))
			for _, n := range []int{1, 5} {
				assertNear(t, run(t, "tfir", build, noise(1, n, 4)), execute(t, backend, executable, noise(1, n, 4)), 1e-5)
			}
		})
	}
}

func TestAxesOfOneNameMustHaveOneSize(t *testing.T) {
	backend := newBackend(t, "tfir")
	add := compile(t, backend, func(f function, x []value) (value, error) { return f.Add(x[0], x[1]) }, batchOfRows, batchOfRows)
	_, err := add.Execute([]compute.Buffer{must(testutil.ToBuffer(backend, noise(1, 1, 4))), must(testutil.ToBuffer(backend, noise(1, 3, 4)))}, nil, 0)
	require.ErrorContains(t, err, `input "x1"`)
	assert.ErrorContains(t, err, "batch")
}
