package executor_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// routinesOnly is a function of an image and an index, all of whose ops have routines.
func routinesOnly(t *testing.T, dtype tensor.DType, dims []int) *ir.FuncOp {
	t.Helper()
	return build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		x, i := args[0], args[1]
		rows, columns := mhlo.ReduceMax(b, x, 2), mhlo.ReduceSum(b, x, 0, 1)
		y := mhlo.Multiply(b, mhlo.Subtract(b, x, mhlo.BroadcastLike(b, rows, x, 0, 1)), mhlo.BroadcastLike(b, columns, x, 2))
		y = mhlo.Select(b, mhlo.Compare(b, y, x, mhlo.GE), mhlo.Abs(b, y), mhlo.Maximum(b, mhlo.Reverse(b, x, 1), mhlo.FullLike(b, x, 0)))
		turned := mhlo.Transpose(b, x, 0, 2, 1)
		spectrum := mhlo.FFT(b, mhlo.Convert(b, x, tensor.F32), mhlo.FFTReal, dims[1:]...)
		power := mhlo.Add(b, mhlo.Multiply(b, spectrum, spectrum), mhlo.Convert(b, mhlo.Imag(b, spectrum), tensor.C64))
		slice := mhlo.Gather(b, y, i, mhlo.GatherDimensionNumbers{
			OffsetDims: []int{0, 1}, CollapsedSliceDims: []int{1}, StartIndexMap: []int{1},
		}, []int{dims[0], 1, dims[2]})
		row := mhlo.ScatterDimensionNumbers{UpdateWindowDims: []int{0, 1}, InsertedWindowDims: []int{1}, ScatterDimsToOperandDims: []int{1}}
		zero := mhlo.Full(b, ir.Tensor(dtype), 0)
		return []*ir.Value{
			mhlo.Abs(b, power), mhlo.FFT(b, power, mhlo.FFTInverseReal, dims[1:]...),
			mhlo.Scatter(b, mhlo.Negate(b, x), i, slice, row, mhlo.Add), mhlo.Scatter(b, mhlo.FullLike(b, x, 1), i, slice, row, mhlo.Overwrite),
			mhlo.Pad(b, x, zero, []int{0, 2, -1}, []int{1, 0, 3}, []int{0, 1, 0}),
			mhlo.ReduceWindow(b, x, zero, mhlo.Add, []int{1, 1, dims[2]}, nil, [][2]int{{}, {}, {dims[2] - 1, 0}}),
			y, mhlo.Convert(b, mhlo.Negate(b, turned), tensor.I8), mhlo.MatMul(b, x, turned), mhlo.Concatenate(b, 1, x, y),
			mhlo.ReduceWindow(b, x, mhlo.Lowest(b, dtype), mhlo.Maximum, []int{2, 2, 1}, []int{1, 2, 1}, nil),
			mhlo.DynamicUpdateSlice(b, mhlo.Add(b, x, x), mhlo.DynamicSlice(b, y, []*ir.Value{i, i, i}, []int{1, 2, 2}), i, i, i),
		}
	}, ir.Tensor(dtype, dims...), ir.Tensor(tensor.I64))
}

func TestRoutinesGiveTheBitsOfEval(t *testing.T) {
	for _, dtype := range []tensor.DType{tensor.F32, tensor.F64, tensor.F16, tensor.BF16, tensor.I64, tensor.I8, tensor.I4} {
		for _, dims := range [][]int{{2, 3, 2}, {3, 101, 37}, {2, 5, 2500}} {
			fn := routinesOnly(t, dtype, dims)
			x := kernel.Binary(kernel.Multiply, noise(dims...), kernel.Broadcast(tensor.Scalar[float32](5), dims, nil))
			args := []*tensor.Tensor{kernel.Convert(x, dtype), tensor.Scalar[int64](2)}
			want, err := ir.NewEnv(t.Context()).Run(fn.Body, args...)
			require.NoError(t, err)
			for _, options := range []executor.Options{{Portable: true, Threads: 1}, {Portable: true, Threads: 3}} {
				program := mustCompile(t, fn, options)
				for range 2 {
					got, err := program.Run(t.Context(), args...)
					require.NoError(t, err)
					for i := range want {
						assert.True(t, want[i].Identical(got[i]), "result %d for %v%v with %+v", i, dtype, dims, options)
					}
				}
			}
		}
	}
}

func TestRoutinesAllocateNothing(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("a run wraps its context here")
	}
	for _, portable := range []bool{true, false} {
		t.Run(fmt.Sprint("portable=", portable), func(t *testing.T) {
			dims := []int{3, 101, 37}
			program := mustCompile(t, routinesOnly(t, tensor.F64, dims), executor.Options{Portable: portable, Threads: 1})
			args := []*tensor.Tensor{kernel.Convert(noise(dims...), tensor.F64), tensor.Scalar[int64](1)}
			results, err := program.Run(t.Context(), args...)
			require.NoError(t, err)
			assert.Zero(t, testing.AllocsPerRun(5, func() { err = program.RunInto(t.Context(), results, args) }))
			require.NoError(t, err)
		})
	}
}
