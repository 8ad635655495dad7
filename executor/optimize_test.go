package executor_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// stepsOf returns the profile of a native run.
func stepsOf(t *testing.T, fn *ir.FuncOp, args ...*tensor.Tensor) []executor.StepProfile {
	t.Helper()
	profile, err := nativeOrSkip(t, fn).Profile(t.Context(), args...)
	require.NoError(t, err)
	return profile
}

func namesOf(steps []executor.StepProfile) []string {
	var names []string
	for _, step := range steps {
		names = append(names, step.Name)
	}
	return names
}

func requireNoAllocation(t *testing.T, fn *ir.FuncOp, args ...*tensor.Tensor) {
	t.Helper()
	program := nativeOrSkip(t, fn)
	results, err := program.Run(t.Context(), args...)
	require.NoError(t, err)
	ctx := t.Context()
	require.Zero(t, testing.AllocsPerRun(10, func() { err = errors.Join(err, program.RunInto(ctx, results, args)) }))
	require.NoError(t, err)
}

func convolutionLayer(dims, taps []int, features int) layer {
	return layer{dims: dims, body: func(b *builder.Builder, x *ir.Value) *ir.Value {
		w := noise(append(slices.Clone(taps), dims[len(dims)-1], features)...)
		for i := range w.Len() { // results are then of about unit size
			tensor.Data[float32](w)[i] /= float32(math.Sqrt(float64(w.Len() / features)))
		}
		var padding [][2]int
		for _, n := range taps {
			padding = append(padding, [2]int{n / 2, (n - 1) / 2})
		}
		return biasAndReLU(b, mhlo.Convolution(b, x, mhlo.Constant(b, w), nil, padding))
	}}
}

func TestWinogradAgreesWithTheDirectConvolution(t *testing.T) {
	for _, c := range []struct {
		dims, taps []int
		features   int
	}{
		{[]int{1, 16, 16, 64}, []int{3, 3}, 64}, {[]int{2, 13, 18, 70}, []int{3, 3}, 50}, {[]int{1, 7, 7, 300}, []int{3, 3}, 128},
		{[]int{1, 20, 17, 48}, []int{5, 5}, 40}, {[]int{1, 17, 17, 96}, []int{1, 7}, 200}, {[]int{1, 24, 24, 64}, []int{3, 1}, 160},
		{[]int{8, 50, 128}, []int{3}, 100}, {[]int{3, 101, 90}, []int{4}, 100}, {[]int{1, 333, 64}, []int{5}, 96},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			fn, x := convolutionLayer(c.dims, c.taps, c.features).build(t), noise(c.dims...)
			requireAsInterpreted(t, fn, 1e-5, x)
			if c.taps[len(c.taps)-1] < 7 {
				assert.Contains(t, namesOf(stepsOf(t, fn, x)), "mix")
			}
			requireNoAllocation(t, fn, x)
		})
	}
}

func TestAnInfinityReachesOnlyItsOwnWindows(t *testing.T) {
	dims := []int{1, 16, 16, 64}
	fn := convolutionLayer(dims, []int{3, 3}, 64).build(t)
	for _, odd := range []float64{math.Inf(1), math.NaN(), 1e38} {
		x := noise(dims...)
		tensor.Data[float32](x)[x.Len()/3] = float32(odd)
		requireAsInterpreted(t, fn, 1e-5, x)
		assert.NotContains(t, namesOf(stepsOf(t, fn, x)), "mix")
	}
}

func TestTopKByBlocks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	special := []float32{0, float32(math.Copysign(0, -1)), float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1)), 1, -1}
	for trial := range 120 {
		n := 1 + random.IntN([]int{20, 300, 20_000}[trial%3])
		x, k := noise(1+random.IntN(3), n), 1+random.IntN(min(n, []int{3, 40, n}[random.IntN(3)]))
		for i := 0; trial%2 == 0 && i < x.Len(); i += 1 + random.IntN(4) { // many ties
			tensor.Data[float32](x)[i] = special[random.IntN(len(special))]
		}
		fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
			keys := args[0]
			if trial%5 == 0 {
				keys = mhlo.Convert(b, keys, tensor.I32)
			}
			return builder.Create(b, &mhlo.TopKOp{Operand: keys, K: k, Largest: trial%4 < 2}).AllResults()
		}, ir.TypeOf(x))
		if requireAsInterpreted(t, fn, 0, x); 2*k <= n { // else the row may be sorted
			requireNoAllocation(t, fn, x)
		}
	}
}

func TestMomentsInOnePassKeepTheirAccuracy(t *testing.T) {
	const rows, columns = 9600, 40
	x := noise(rows/100, 100, columns)
	data := tensor.Data[float32](x)
	for i := range data {
		data[i] += 1000 * float32(i%columns%3)
	}
	data[5], data[6], data[columns+7] = 500, float32(math.Inf(1)), float32(math.NaN())
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		ones := mhlo.Full(b, ir.Tensor(tensor.F32, columns), 1)
		_, mean, variance := mhlo.BatchNormTraining(b, args[0], ones, ones, 1e-3, 2)
		return []*ir.Value{mean, variance}
	}, ir.TypeOf(x))

	means, variances := make([]float64, columns), make([]float64, columns)
	for i, v := range data {
		means[i%columns] += float64(v) / rows
	}
	for i, v := range data {
		variances[i%columns] += math.Pow(float64(v)-means[i%columns], 2) / rows
	}
	got, err := nativeOrSkip(t, fn).Run(t.Context(), x)
	require.NoError(t, err)
	require.NoError(t, mismatch(tensor.FromFloats(tensor.F32, means, columns), got[0], 1e-6))
	require.NoError(t, mismatch(tensor.FromFloats(tensor.F32, variances, columns), got[1], 2e-5))
	var bytes int64
	for _, step := range stepsOf(t, fn, x) {
		bytes += step.Bytes
	}
	assert.Less(t, bytes, int64(len(x.Bytes())*3/2))
}

func TestACacheIsMultipliedWhereItLies(t *testing.T) {
	args := []*tensor.Tensor{noise(3, 1, 32), noise(3, 90, 32), noise(3, 1, 32), noise(3, 90, 32)}
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		scores := mhlo.DotGeneral(b, args[0], mhlo.Concatenate(b, 1, args[1], args[2]), mhlo.DotDimensionNumbers{
			LHSBatching: []int{0}, RHSBatching: []int{0}, LHSContracting: []int{2}, RHSContracting: []int{2},
		})
		return []*ir.Value{mhlo.MatMul(b, softmaxLike(b, scores), mhlo.Concatenate(b, 1, args[2], args[3]))}
	}, ir.TypeOf(args[0]), ir.TypeOf(args[1]), ir.TypeOf(args[2]), ir.TypeOf(args[3]))
	requireAsInterpreted(t, fn, 1e-5, args...)
	assert.NotContains(t, namesOf(stepsOf(t, fn, args...)), "concatenate")
}

func softmaxLike(b *builder.Builder, scores *ir.Value) *ir.Value {
	dims := scores.Type().Dims()
	return mhlo.Reshape(b, softmax(b, mhlo.Reshape(b, scores, dims[0], dims[2])), dims...)
}

// positiveOp fails unless all its values are positive.
type positiveOp struct {
	ir.Operation
	Values *ir.Value
}

var _ = ir.Define[positiveOp]("test.check_positive")

func (op *positiveOp) Passes(b *builder.Builder) *ir.Value {
	return mhlo.Compare(b, op.Values, mhlo.FullLike(b, op.Values, 0), mhlo.GT)
}

func (op *positiveOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if i := slices.IndexFunc(tensor.Data[float32](in[0]), func(x float32) bool { return x <= 0 }); i >= 0 {
		return nil, fmt.Errorf("element %d is not positive", i)
	}
	return nil, nil
}

var _ executor.Check = (*positiveOp)(nil)

func TestChecksAreNativeUntilTheyFail(t *testing.T) {
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		return counted(b, mhlo.Constant(b, tensor.Scalar(int32(3))), args, func(_ *ir.Value, state []*ir.Value) []*ir.Value {
			builder.Create(b, &positiveOp{Values: state[0]})
			return []*ir.Value{mhlo.Subtract(b, state[0], mhlo.FullLike(b, state[0], 1))}
		})
	}, ir.Tensor(tensor.F32, 3))
	requireAsInterpreted(t, fn, 0, tensor.Vector[float32](3, 4, 5))
	requireNoAllocation(t, fn, tensor.Vector[float32](3, 4, 5))
	_, err := nativeOrSkip(t, fn).Run(t.Context(), tensor.Vector[float32](3, 2, 5))
	assert.ErrorContains(t, err, "element 1 is not positive")
}
