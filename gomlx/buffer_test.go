package gomlx_test

import (
	"sync"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func negate(f function, x []value) (value, error) { return f.Neg(x[0]) }

func TestASharedBufferIsReadWhereItLies(t *testing.T) {
	backend := newBackend(t, "tfir")
	executable := compile(t, backend, negate, f32(2))
	require.NoError(t, must(backend.BufferFromFlatData(0, []float32{5, 6}, f32(2))).Finalize())
	shared, flat, err := backend.NewSharedBuffer(0, f32(2))
	require.NoError(t, err)
	assert.Equal(t, []float32{0, 0}, flat, "what an earlier buffer held must not show")
	for _, x := range []float32{1, 2} {
		flat.([]float32)[1] = x
		assert.Equal(t, []float32{0, -x}, must(must(executable.Execute([]compute.Buffer{shared}, nil, 0))[0].Data()))
	}
}

func TestResultsHaveMemoryOfTheirOwn(t *testing.T) {
	backend := newBackend(t, "tfir")
	computation := backend.Builder("aliases")
	f, given := computation.Main(), []float32{7}
	x, constant := must(f.Parameter("x", f32(1), nil)), must(f.Constant(given, 1))
	given[0] = 0
	require.NoError(t, f.Return([]value{x, x, constant}, nil))
	executable, input := must(computation.Compile()), must(backend.BufferFromFlatData(0, []float32{7}, f32(1)))
	for range 2 {
		for _, output := range must(executable.Execute([]compute.Buffer{input}, nil, 0)) {
			flat := must(output.Data()).([]float32)
			assert.Equal(t, []float32{7}, flat)
			flat[0] = 0
		}
	}
}

func TestDonationFromManyGoroutines(t *testing.T) {
	backend := newBackend(t, "tfir")
	double := compile(t, backend, func(f function, x []value) (value, error) { return f.Add(x[0], x[1]) }, f32(1), f32(1))
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			state := must(backend.BufferFromFlatData(0, []float32{float32(i)}, f32(1)))
			for range 20 {
				state = must(double.Execute([]compute.Buffer{state, state}, []bool{true, true}, 0))[0]
			}
			assert.Equal(t, []float32{float32(i << 20)}, must(state.Data()))
		})
	}
	group.Wait()

	donated := must(backend.BufferFromFlatData(0, []float32{1}, f32(1)))
	must(double.Execute([]compute.Buffer{donated, donated}, []bool{false, true}, 0))
	_, err := donated.Data()
	assert.ErrorContains(t, err, "finalized or donated")
}

func TestNarrowIntegersLiePacked(t *testing.T) {
	backend, shape := newBackend(t, "tfir"), shapes.Make(dtypes.Int4, 3)
	input := must(backend.BufferFromFlatData(0, []byte{0xe1, 0x07}, shape)) // 1, -2, 7
	output := must(compile(t, backend, negate, shape).Execute([]compute.Buffer{input}, nil, 0))[0]
	assert.Equal(t, shape, must(output.Shape()))
	assert.Equal(t, []byte{0x2f, 0x09}, must(output.Data()))
}

func TestMisusedBuffersAreRefused(t *testing.T) {
	backend := newBackend(t, "tfir")
	executable, input := compile(t, backend, negate, f32(2)), must(backend.BufferFromFlatData(0, []float32{1, 2}, f32(2)))
	refused := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"[]int32 of length 2 does not fit":   input.ToFlatData(make([]int32, 2)),
		"[]float32 of length 1 does not fit": refused(backend.BufferFromFlatData(0, []float32{1}, f32(2))),
		"cannot have the shape":              refused(backend.BufferFromFlatData(0, []float32{}, batchOfRows)),
		"tensor<1099511627776xf32>":          refused(backend.BufferFromFlatData(0, []float32{}, f32(1<<40))),
		"there is no device 1":               refused(input.CopyToDevice(1)),
		"2 donation flags for 1 inputs":      refused(executable.Execute([]compute.Buffer{input}, []bool{true, true}, 0)),
		"not a buffer of tfir's":             refused(executable.Execute([]compute.Buffer{nil}, nil, 0)),
	} {
		require.ErrorContains(t, err, want)
	}
	executable.Finalize()
	require.ErrorContains(t, refused(executable.Execute([]compute.Buffer{input}, []bool{true}, 0)), "was finalized")
	assert.Equal(t, []float32{1, 2}, must(input.Data()), "a failed run takes no donation")
}
