package executor_test

import (
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// kernelShapes are single layers at small, large and awkward sizes.
func kernelShapes() []layer {
	var all []layer
	add := func(name string, dims []int, body func(b *builder.Builder, x *ir.Value) *ir.Value) {
		all = append(all, layer{name: name, dims: dims, body: body})
	}
	for _, s := range [][3]int{
		{1, 256, 256}, {1, 4096, 4096}, {8, 1000, 1000}, {37, 53, 71}, {128, 384, 1536}, {128, 1536, 384},
		{1000, 1000, 1000}, {3136, 64, 256}, {12544, 16, 96}, {5000, 300, 1}, {5000, 300, 3}, {4, 1 << 20, 4},
		{512, 4096, 1024}, {128, 16384, 256},
	} {
		add(fmt.Sprint("dense", s), s[:2], func(b *builder.Builder, x *ir.Value) *ir.Value {
			return biasAndReLU(b, mhlo.MatMul(b, x, weights(b, s[1], s[2])))
		})
	}
	for _, dims := range [][]int{{12, 128, 128}, {500, 20, 20}, {1, 1024, 1024}, {1, 2048, 2048}} {
		add(fmt.Sprint("square", dims), dims, func(b *builder.Builder, x *ir.Value) *ir.Value { return mhlo.MatMul(b, x, x) })
	}
	for _, c := range []struct{ size, in, out, taps, stride, groups int }{
		{224, 3, 64, 7, 2, 1}, {56, 64, 64, 3, 1, 1}, {14, 256, 256, 3, 1, 1}, {7, 512, 512, 3, 1, 1}, {75, 24, 40, 3, 1, 1}, {200, 16, 3, 5, 1, 1},
		{112, 32, 32, 3, 1, 32}, {112, 96, 96, 3, 2, 96}, {14, 576, 576, 3, 1, 576}, {28, 240, 240, 5, 1, 240}, {28, 256, 256, 3, 1, 32},
	} {
		add(fmt.Sprint("convolution", c), []int{1, c.size, c.size, c.in}, func(b *builder.Builder, x *ir.Value) *ir.Value {
			edge := [2]int{c.taps / 2, c.taps / 2}
			return biasAndReLU(b, builder.Create(b, &mhlo.ConvolutionOp{
				LHS: x, RHS: weights(b, c.taps, c.taps, c.in/c.groups, c.out), Dimensions: mhlo.ChannelsLast(2),
				WindowStrides: []int{c.stride, c.stride}, Padding: [][2]int{edge, edge}, FeatureGroupCount: c.groups, BatchGroupCount: 1,
			}).Result)
		})
	}
	add("pooling", []int{1, 113, 113, 64}, func(b *builder.Builder, x *ir.Value) *ir.Value {
		return mhlo.ReduceWindow(b, x, mhlo.Full(b, ir.Tensor(tensor.F32), math.Inf(-1)), mhlo.Maximum, []int{1, 3, 3, 1}, []int{1, 2, 2, 1}, nil)
	})
	for _, dims := range [][]int{{1000, 1000}, {200_000, 3}, {3, 200_000}, {30_000, 10}} {
		add(fmt.Sprint("bias", dims), dims, biasAndReLU)
		add(fmt.Sprint("tanh", dims), dims, mhlo.Tanh)
		add(fmt.Sprint("softmax", dims), dims, softmax)
		add(fmt.Sprint("transpose", dims), dims, func(b *builder.Builder, x *ir.Value) *ir.Value { return mhlo.Transpose(b, x, 1, 0) })
		for axis := range dims {
			add(fmt.Sprint("sum", dims, axis), dims, func(b *builder.Builder, x *ir.Value) *ir.Value { return mhlo.ReduceSum(b, x, axis) })
		}
	}
	return all
}

// BenchmarkKernels uses as many threads as the -cpu flag says.
func BenchmarkKernels(b *testing.B) {
	for _, l := range kernelShapes() {
		b.Run(l.name, func(b *testing.B) {
			program := mustCompile(b, l.build(b), executor.Options{Threads: runtime.GOMAXPROCS(0)})
			args := []*tensor.Tensor{noise(l.dims...)}
			results, err := program.Run(b.Context(), args...)
			for err == nil && b.Loop() {
				err = program.RunInto(b.Context(), results, args)
			}
			require.NoError(b, err)

			steps, err := program.Profile(b.Context(), args...)
			require.NoError(b, err)
			var flops, bytes float64
			for _, step := range steps {
				flops, bytes = flops+float64(step.Flops), bytes+float64(step.Bytes)
			}
			perNanosecond := float64(b.N) / float64(b.Elapsed())
			b.ReportMetric(flops*perNanosecond, "GFLOP/s")
			b.ReportMetric(bytes*perNanosecond, "GB/s")
		})
	}
}

// BenchmarkCompile measures the time to a first result.
func BenchmarkCompile(b *testing.B) {
	for _, l := range layers {
		b.Run(l.name, func(b *testing.B) {
			fn, x := l.build(b), noise(l.dims...)
			for b.Loop() {
				_, err := mustCompile(b, fn, executor.Options{}).Run(b.Context(), x)
				require.NoError(b, err)
			}
		})
	}
}
