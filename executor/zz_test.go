package executor_test

import (
	"fmt"
	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

func ones(d ...int) *tensor.Tensor {
	x := tensor.Zeros(tensor.F32, d...)
	s := tensor.Data[float32](x)
	for i := range s {
		s[i] = float32(i & 7)
	}
	return x
}
func scan(t *testing.T, name string, work float64, unit string, f func(b *builder.Builder, a []*ir.Value) *ir.Value, dims ...[]int) {
	if !regexp.MustCompile(os.Getenv("ONLY")).MatchString(name) {
		return
	}
	var args []*tensor.Tensor
	var ts []*ir.Type
	for _, d := range dims {
		args = append(args, ones(d...))
		ts = append(ts, ir.Tensor(tensor.F32, d...))
	}
	p := mustCompile(t, build(t, func(b *builder.Builder, a []*ir.Value) []*ir.Value { return []*ir.Value{f(b, a)} }, ts...), executor.Options{})
	r, err := p.Run(t.Context(), args...)
	if err != nil {
		t.Fatal(err)
	}
	best := time.Hour
	for s, n := time.Now(), 0; n < 2 || time.Since(s) < 15*time.Millisecond; n++ {
		a := time.Now()
		p.RunInto(t.Context(), r, args)
		best = min(best, time.Since(a))
	}
	fmt.Printf("%s=%.0f%s  ", strings.ReplaceAll(name, " ", ","), work/float64(best), unit)
}
func TestZZDot(t *testing.T) {
	for _, s := range [][3]int{{512, 4096, 1024}, {256, 8192, 512}, {128, 16384, 256}, {128, 3072, 768}, {128, 4096, 1024}, {32, 4096, 4096}, {16, 2048, 2048}, {8, 4096, 1024}, {64, 5120, 640}, {1000, 5000, 300}, {512, 512, 512}, {256, 1024, 256}, {2048, 64, 2048}, {2048, 256, 1024}, {4096, 1024, 64}, {4096, 2048, 32}, {4096, 1024, 16}, {4096, 512, 48}, {64, 25088, 512}, {4096, 16, 1024}, {200, 200, 200}, {24, 1024, 1000}} {
		m, k, n := s[0], s[1], s[2]
		w := 2 * float64(m*k*n)
		dot := func(l, r int) func(b *builder.Builder, a []*ir.Value) *ir.Value {
			return func(b *builder.Builder, a []*ir.Value) *ir.Value {
				return mhlo.DotGeneral(b, a[0], a[1], mhlo.DotDimensionNumbers{LHSContracting: []int{l}, RHSContracting: []int{r}})
			}
		}
		scan(t, fmt.Sprint("W", s), w, "", func(b *builder.Builder, a []*ir.Value) *ir.Value {
			return mhlo.Dot(b, a[0], mhlo.Constant(b, ones(k, n)))
		}, []int{m, k})
		scan(t, fmt.Sprint("NN", s), w, "", dot(1, 0), []int{m, k}, []int{k, n})
		scan(t, fmt.Sprint("NT", s), w, "", dot(1, 1), []int{m, k}, []int{n, k})
		scan(t, fmt.Sprint("TN", s), w, "", dot(0, 0), []int{k, m}, []int{k, n})
		fmt.Println()
	}
}
func TestZZConv(t *testing.T) {
	for i, c := range []struct{ n, size, in, out, taps, stride, dil, groups int }{{1, 14, 1024, 1024, 3, 2, 1, 1}, {1, 32, 512, 512, 3, 2, 1, 1}, {1, 32, 1024, 256, 1, 1, 1, 1}, {1, 16, 2048, 512, 1, 2, 1, 1}, {1, 64, 256, 32, 3, 2, 1, 1}, {1, 64, 512, 32, 1, 2, 1, 1}, {1, 32, 256, 256, 3, 1, 2, 1}, {1, 32, 1024, 32, 3, 1, 2, 1}, {1, 128, 64, 64, 3, 1, 1, 1}, {1, 64, 128, 128, 3, 1, 1, 1}, {1, 256, 32, 32, 3, 1, 1, 1}, {1, 8, 512, 512, 3, 1, 1, 1}, {1, 13, 1024, 1024, 3, 1, 1, 1}, {1, 227, 3, 96, 11, 4, 1, 1}, {1, 27, 96, 256, 5, 1, 1, 1}, {32, 8, 64, 64, 3, 1, 1, 1}, {64, 4, 256, 256, 3, 1, 1, 1}, {1, 256, 8, 8, 3, 1, 1, 1}, {1, 256, 16, 1, 3, 1, 1, 1}, {1, 256, 3, 3, 5, 1, 1, 1}, {1, 512, 1, 1, 5, 1, 1, 1},
		{1, 32, 1024, 1024, 3, 1, 1, 1024}, {1, 64, 256, 256, 3, 1, 1, 256}, {1, 32, 512, 512, 7, 1, 1, 512}, {1, 64, 128, 128, 5, 2, 1, 128}, {1, 128, 8, 8, 3, 1, 1, 8}, {1, 256, 3, 3, 5, 1, 1, 3}, {1, 28, 256, 256, 3, 1, 1, 32}, {1, 14, 1024, 1024, 3, 1, 1, 32}, {1, 56, 128, 128, 3, 1, 1, 32}} {
		o := (c.size + c.stride - 1) / c.stride
		scan(t, fmt.Sprint("C", c), 2*float64(c.n*o*o*c.out*c.taps*c.taps*c.in/c.groups), "", func(b *builder.Builder, a []*ir.Value) *ir.Value {
			e := [2]int{c.taps / 2 * c.dil, c.taps / 2 * c.dil}
			return builder.Create(b, &mhlo.ConvolutionOp{LHS: a[0], RHS: mhlo.Constant(b, ones(c.taps, c.taps, c.in/c.groups, c.out)), Dimensions: mhlo.ChannelsLast(2), WindowStrides: []int{c.stride, c.stride}, RHSDilation: []int{c.dil, c.dil}, Padding: [][2]int{e, e}, FeatureGroupCount: c.groups, BatchGroupCount: 1}).Result
		}, []int{c.n, c.size, c.size, c.in})
		if i%3 == 2 {
			fmt.Println()
		}
	}
}
func TestZZMem(t *testing.T) {
	for _, d := range [][]int{{1024, 1024}, {512, 2048}, {256, 4096}, {32, 32768}, {4, 262144}, {1000, 1000}, {16384, 64}, {65536, 16}, {131072, 8}, {43690, 24}, {20000, 50}} {
		w := 4 * float64(d[0]*d[1])
		one := func(n string, k float64, f func(b *builder.Builder, x *ir.Value) *ir.Value) {
			scan(t, fmt.Sprint(n, d), k*w, "", func(b *builder.Builder, a []*ir.Value) *ir.Value { return f(b, a[0]) }, d)
		}
		one("T", 2, func(b *builder.Builder, x *ir.Value) *ir.Value { return mhlo.Transpose(b, x, 1, 0) })
		one("s0", 1, func(b *builder.Builder, x *ir.Value) *ir.Value { return mhlo.ReduceSum(b, x, 0) })
		one("s1", 1, func(b *builder.Builder, x *ir.Value) *ir.Value { return mhlo.ReduceSum(b, x, 1) })
		one("sm", 2, softmax)
		one("ln", 2, layerNorm)
		one("bi", 2, biasAndReLU)
		one("vm", 1, func(b *builder.Builder, x *ir.Value) *ir.Value {
			return mhlo.Dot(b, mhlo.Constant(b, ones(1, d[0])), x)
		})
		one("mv", 1, func(b *builder.Builder, x *ir.Value) *ir.Value {
			return mhlo.Dot(b, x, mhlo.Constant(b, ones(d[1], 1)))
		})
		fmt.Println()
	}
}
func TestZZLayout(t *testing.T) {
	type D = mhlo.ConvDimensionNumbers
	nchw := D{InputBatch: 0, InputFeature: 1, InputSpatial: []int{2, 3}, KernelOutputFeature: 0, KernelInputFeature: 1, KernelSpatial: []int{2, 3}, OutputBatch: 0, OutputFeature: 1, OutputSpatial: []int{2, 3}}
	dw := D{InputBatch: 3, InputFeature: 0, InputSpatial: []int{1, 2}, KernelOutputFeature: 3, KernelInputFeature: 0, KernelSpatial: []int{1, 2}, OutputBatch: 2, OutputFeature: 3, OutputSpatial: []int{0, 1}}
	for _, c := range []struct{ n, size, in, out, taps, stride int }{{1, 224, 3, 64, 7, 2}, {1, 56, 64, 64, 3, 1}, {1, 56, 64, 256, 1, 1}, {1, 56, 128, 128, 3, 2}, {1, 28, 128, 128, 3, 1}, {1, 14, 256, 256, 3, 1}, {1, 7, 512, 512, 3, 1}, {1, 7, 2048, 512, 1, 1}, {32, 32, 32, 64, 3, 1}, {32, 8, 128, 128, 3, 1}, {64, 28, 1, 32, 3, 1}, {16, 16, 256, 256, 3, 2}} {
		o := (c.size + c.stride - 1) / c.stride
		w := 2 * float64(c.n*o*o*c.out*c.taps*c.taps*c.in)
		e := [2]int{c.taps / 2, c.taps / 2}
		st := []int{c.stride, c.stride}
		n := fmt.Sprint([]int{c.n, c.size, c.in, c.out, c.taps, c.stride})
		conv := func(b *builder.Builder, op *mhlo.ConvolutionOp) *ir.Value {
			op.FeatureGroupCount, op.BatchGroupCount = 1, 1
			if op.Padding == nil {
				op.Padding = [][2]int{e, e}
			}
			return builder.Create(b, op).Result
		}
		scan(t, "nchw"+n, w, "", func(b *builder.Builder, a []*ir.Value) *ir.Value {
			return conv(b, &mhlo.ConvolutionOp{LHS: a[0], RHS: mhlo.Constant(b, ones(c.out, c.in, c.taps, c.taps)), Dimensions: nchw, WindowStrides: st})
		}, []int{c.n, c.in, c.size, c.size})
		scan(t, "nchwArg"+n, w, "", func(b *builder.Builder, a []*ir.Value) *ir.Value {
			return conv(b, &mhlo.ConvolutionOp{LHS: a[0], RHS: a[1], Dimensions: nchw, WindowStrides: st})
		}, []int{c.n, c.in, c.size, c.size}, []int{c.out, c.in, c.taps, c.taps})
		scan(t, "arg"+n, w, "", func(b *builder.Builder, a []*ir.Value) *ir.Value {
			return conv(b, &mhlo.ConvolutionOp{LHS: a[0], RHS: a[1], Dimensions: mhlo.ChannelsLast(2), WindowStrides: st})
		}, []int{c.n, c.size, c.size, c.in}, []int{c.taps, c.taps, c.in, c.out})
		scan(t, "dW"+n, w, "", func(b *builder.Builder, a []*ir.Value) *ir.Value {
			p := [2]int{c.taps / 2, c.taps/2 - c.stride + 1}
			return conv(b, &mhlo.ConvolutionOp{LHS: a[0], RHS: a[1], Dimensions: dw, RHSDilation: st, Padding: [][2]int{p, p}})
		}, []int{c.n, c.size, c.size, c.in}, []int{c.n, o, o, c.out})
		scan(t, "dX"+n, w, "", func(b *builder.Builder, a []*ir.Value) *ir.Value {
			d := mhlo.ChannelsLast(2)
			d.KernelInputFeature, d.KernelOutputFeature = 3, 2
			p := [2]int{c.taps / 2, c.taps/2 + c.stride - 1}
			return conv(b, &mhlo.ConvolutionOp{LHS: a[0], RHS: mhlo.Reverse(b, a[1], 0, 1), Dimensions: d, LHSDilation: st, Padding: [][2]int{p, p}})
		}, []int{c.n, o, o, c.out}, []int{c.taps, c.taps, c.in, c.out})
		fmt.Println()
	}
}
