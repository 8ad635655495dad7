package gomlx_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/compute/support/testutil"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type (
	value     = compute.Value
	function  = compute.Function
	buildFunc = func(f function, x []value) (value, error)
)

func must[T any](v T, err error) T { return testutil.Must1(v, err) }

func f32(dims ...int) shapes.Shape { return shapes.Make(dtypes.Float32, dims...) }

// noise returns nested slices of numbers between -1 and 1.
func noise(seed uint64, dims ...int) any {
	random, flat := rand.New(rand.NewPCG(seed, 0)), make([]float32, f32(dims...).Size())
	for i := range flat {
		flat[i] = 2*random.Float32() - 1
	}
	return tensors.FromFlatDataAndDimensions(flat, dims...).Value()
}

func compile(t *testing.T, backend compute.Backend, build buildFunc, parameters ...shapes.Shape) compute.Executable {
	t.Helper()
	computation := backend.Builder(t.Name())
	f, x := computation.Main(), []value{}
	for i, shape := range parameters {
		x = append(x, must(f.Parameter(fmt.Sprint("x", i), shape, nil)))
	}
	y, err := build(f, x)
	require.NoError(t, err)
	require.NoError(t, f.Return([]value{y}, nil))
	executable, err := computation.Compile()
	require.NoError(t, err)
	return executable
}

func execute(t *testing.T, backend compute.Backend, executable compute.Executable, inputs ...any) any {
	t.Helper()
	var buffers []compute.Buffer
	for _, input := range inputs {
		buffers = append(buffers, must(testutil.ToBuffer(backend, input)))
	}
	outputs, err := executable.Execute(buffers, nil, 0)
	require.NoError(t, err)
	return must(testutil.FromBuffer(backend, outputs[0]))
}

func run(t *testing.T, config string, build buildFunc, inputs ...any) any {
	t.Helper()
	got, err := testutil.Exec1(newBackend(t, config), inputs, build)
	require.NoError(t, err)
	return got
}

func assertNear(t *testing.T, want, got any, delta float64) {
	t.Helper()
	ok, diff := testutil.IsInDelta(want, got, delta)
	assert.True(t, ok, diff)
}
