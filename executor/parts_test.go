package executor_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// isDivided reports whether the program compiles its function for less than all of x.
func isDivided(t *testing.T, program *executor.Program, x *tensor.Tensor) bool {
	t.Helper()
	dump, err := program.Dump(t.Context(), x)
	require.NoError(t, err)
	return !strings.Contains(dump, "(%arg0: "+ir.TypeOf(x).String())
}

func dense(b *builder.Builder, x *ir.Value, width int) *ir.Value {
	return mhlo.Tanh(b, mhlo.Dot(b, x, mhlo.Constant(b, noise(x.Type().Dim(1), width))))
}

// recurrent takes the second dimension of x for time.
func recurrent(b *builder.Builder, x *ir.Value) *ir.Value {
	dims, scalar := x.Type().Dims(), ir.Tensor(tensor.I32)
	steps, zero := mhlo.Transpose(b, x, 1, 0, 2), mhlo.Full(b, scalar, 0)
	state := []*ir.Value{zero, mhlo.Full(b, x.Type().WithDims(dims[0], dims[2]), 0.5), mhlo.FullLike(b, steps, 0)}
	loop := mhlo.While(b, state, func(s []*ir.Value) *ir.Value {
		return mhlo.Compare(b, s[0], mhlo.Full(b, scalar, float64(dims[1])), mhlo.LT)
	}, func(s []*ir.Value) []*ir.Value {
		at := []*ir.Value{s[0], zero, zero}
		now := mhlo.Reshape(b, mhlo.DynamicSlice(b, steps, at, []int{1, dims[0], dims[2]}), dims[0], dims[2])
		next := dense(b, mhlo.Add(b, s[1], now), dims[2])
		return []*ir.Value{mhlo.Add(b, s[0], mhlo.Full(b, scalar, 1)), next, mhlo.DynamicUpdateSlice(b, s[2], mhlo.Reshape(b, next, 1, dims[0], dims[2]), at...)}
	})
	return mhlo.Transpose(b, loop[2], 1, 0, 2)
}

func TestAFunctionIsDividedOnlyWhereItsPartsAreIndependent(t *testing.T) {
	type body = func(b *builder.Builder, x *ir.Value) *ir.Value
	rows := func(b *builder.Builder, x *ir.Value) *ir.Value { return mhlo.Reshape(b, x, 12, 20) }
	plus := func(other body) body {
		return func(b *builder.Builder, x *ir.Value) *ir.Value { return mhlo.Add(b, x, other(b, x)) }
	}
	for name, c := range map[string]struct {
		body    body
		divides bool
	}{
		"layers": {func(b *builder.Builder, x *ir.Value) *ir.Value { return dense(b, dense(b, rows(b, x), 7), 3) }, true},
		"tokens": {func(b *builder.Builder, x *ir.Value) *ir.Value { return dense(b, mhlo.Reshape(b, x, 48, 5), 9) }, true},
		"a loop": {recurrent, true},
		"heads": {func(b *builder.Builder, x *ir.Value) *ir.Value {
			return mhlo.DotGeneral(b, x, x, mhlo.DotDimensionNumbers{LHSBatching: []int{0}, RHSBatching: []int{0}, LHSContracting: []int{2}, RHSContracting: []int{2}})
		}, true},
		"a convolution": {convolutionLayer([]int{12, 4, 5}, []int{3}, 6).body, true},
		"a mean of each": {plus(func(b *builder.Builder, x *ir.Value) *ir.Value {
			return mhlo.BroadcastLike(b, mhlo.ReduceSum(b, x, 1), x, 0, 2)
		}), true},
		"a mean of all": {plus(func(b *builder.Builder, x *ir.Value) *ir.Value {
			return mhlo.BroadcastLike(b, mhlo.ReduceSum(b, x, 0), x, 1, 2)
		}), false},
		"all pairs": {func(b *builder.Builder, x *ir.Value) *ir.Value {
			return mhlo.Dot(b, rows(b, x), mhlo.Transpose(b, rows(b, x), 1, 0))
		}, false},
		"their places":      {plus(func(b *builder.Builder, x *ir.Value) *ir.Value { return mhlo.Iota(b, x.Type(), 0) }), false},
		"a weight for each": {plus(func(b *builder.Builder, _ *ir.Value) *ir.Value { return mhlo.Constant(b, noise(12, 4, 5)) }), false},
		"backwards":         {plus(func(b *builder.Builder, x *ir.Value) *ir.Value { return mhlo.Reverse(b, x, 0) }), false},
		"a loop over them": {func(b *builder.Builder, x *ir.Value) *ir.Value {
			return mhlo.Transpose(b, recurrent(b, mhlo.Transpose(b, x, 1, 0, 2)), 1, 0, 2)
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			x := noise(12, 4, 5)
			fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value { return []*ir.Value{c.body(b, args[0])} }, ir.TypeOf(x))
			requireAsInterpreted(t, fn, 1e-5, x)
			programs, err := executor.CompileForEachBackend(fn, 3)
			require.NoError(t, err)
			for _, program := range programs {
				assert.Equal(t, c.divides, isDivided(t, program, x))
			}
		})
	}
}

func TestThreadsTakeTheExamplesOfABatchButShareTheWeightsOfAWideLayer(t *testing.T) {
	for _, c := range []struct {
		rows, width int
		divides     bool
	}{{128, 128, true}, {4, 1024, false}, {2, 8, false}} {
		x := noise(c.rows, c.width)
		fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
			return []*ir.Value{dense(b, dense(b, args[0], c.width), c.width)}
		}, ir.TypeOf(x))
		requireNoAllocation(t, fn, x)
		program, err := executor.Compile(fn, executor.Options{Threads: 2})
		require.NoError(t, err)
		assert.Equal(t, c.divides, isDivided(t, program, x), "%v", c)
		steps, err := program.Profile(t.Context(), x)
		require.NoError(t, err)
		require.Equal(t, []string{"dot_general", "dot_general"}, namesOf(steps))
		assert.GreaterOrEqual(t, steps[0].Flops, int64(2*c.rows*c.width*c.width))
	}
}
