package executor_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

func TestGradientOfPoolingIsNativeAndAsInterpreted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// There are few values, so that there are ties.
	values := []float64{-1, 0, 1, 1, 2, 3, math.Inf(-1), math.NaN()}
	draw := func(t *ir.Type, from []float64) *tensor.Tensor {
		elements := make([]float64, t.Len())
		for i := range elements {
			elements[i] = from[random.IntN(len(from))]
		}
		return tensor.FromFloats(t.DType(), elements, t.Dims()...)
	}
	for trial := range 100 {
		var dims, sizes, strides, positions []int
		var padding [][2]int
		for range 1 + random.IntN(3) {
			w := mhlo.WindowDim{Size: 1 + random.IntN(3), Stride: 1 + random.IntN(4), BaseDilation: 1, WindowDilation: 1}
			if trial%2 == 0 {
				w.PadLow, w.PadHigh = random.IntN(w.Size), random.IntN(w.Size)
			}
			n := w.Size + random.IntN(18)
			dims, sizes, strides = append(dims, n), append(sizes, w.Size), append(strides, w.Stride)
			positions, padding = append(positions, w.Positions(n)), append(padding, [2]int{w.PadLow, w.PadHigh})
		}
		dtype, drawn := tensor.F32, values
		if trial%5 == 0 {
			dtype, drawn = tensor.I32, values[:6]
		}
		keep := []mhlo.ComparisonDirection{mhlo.GE, mhlo.GT, mhlo.LE}[trial%3]
		b := builder.NewFunc("unpool")
		x, source, init := b.Arg(ir.Tensor(dtype, dims...)), b.Arg(ir.Tensor(dtype, positions...)), b.Arg(ir.Tensor(dtype))
		fn, err := b.Finish(mhlo.SelectAndScatter(b, x, source, init, mhlo.Comparing(keep), mhlo.Add, sizes, strides, padding))
		require.NoError(t, err)
		args := []*tensor.Tensor{draw(x.Type(), drawn), draw(source.Type(), drawn), draw(init.Type(), values[:6])}
		requireAsInterpreted(t, fn, 0, args...)

		program, err := executor.Compile(fn, executor.Options{})
		require.NoError(t, err)
		steps, err := program.Profile(t.Context(), args...)
		require.NoError(t, err)
		for _, step := range steps {
			assert.True(t, step.Native || program.Backend() == "portable", "%s in\n%s", step.Name, ir.Text(fn))
		}
	}
}
