package tfir_test

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tensor/npz"
)

var workloads = flag.String("workloads", "", "a `pattern` of folders with saved_model and inputs.npz, to measure as guests besides the usual models")

// guest is a model to measure, and inputs for it.
type guest struct {
	name string
	load func(b *testing.B, options ...tfir.Option) (*tfir.Model, tfir.Tensors)
}

// onBothPaths measures the model with machine code and without.
func (g guest) onBothPaths(b *testing.B, measure func(*testing.B, *tfir.Model, tfir.Tensors)) {
	for _, path := range []string{"native", "portable"} {
		b.Run(path+"/"+g.name, func(b *testing.B) {
			model, inputs := g.load(b, tfir.WithPortable(path == "portable"))
			measure(b, model, inputs)
		})
	}
}

// scrambled returns a tensor of small whole numbers, in no order.
func scrambled(dtype tensor.DType, dims ...int) *tensor.Tensor {
	values := make([]int, tensor.Shape(dims).Len())
	for i := range values {
		values[i] = i * 7919 % 1009
	}
	return kernel.Convert(tensor.FromInts(tensor.I32, values, dims...), dtype)
}

func product(n int) guest {
	return guest{fmt.Sprint("product", n), func(b *testing.B, options ...tfir.Option) (*tfir.Model, tfir.Tensors) {
		t := fmt.Sprintf("tensor<%dx%[1]dxf32>", n)
		model, err := loadText("m.mlir", mainOf(t, t, fmt.Sprintf("%%y = stablehlo.dot %%x, %%x : (%s, %[1]s) -> %[1]s", t)), options...)
		require.NoError(b, err)
		return model, tfir.Tensors{"arg0": scrambled(tensor.F32, n, n)}
	}}
}

// andWorkloads adds those that the flag names.
func andWorkloads(b *testing.B, guests ...guest) []guest {
	folders, err := filepath.Glob(*workloads)
	require.NoError(b, err)
	for _, folder := range folders {
		guests = append(guests, guest{filepath.Base(folder), func(b *testing.B, options ...tfir.Option) (*tfir.Model, tfir.Tensors) {
			inputs, err := npz.ReadFile(filepath.Join(folder, "inputs.npz"))
			require.NoError(b, err)
			return mustLoad(b, filepath.Join(folder, "saved_model"), options...), inputs
		}})
	}
	return guests
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// BenchmarkThroughput reports the rate of as many callers as cores, as a share of that many
// times the rate of one caller with one thread. The two are timed in turns.
func BenchmarkThroughput(b *testing.B) {
	for _, g := range andWorkloads(b, product(64), product(512)) {
		b.Run(g.name, func(b *testing.B) {
			alone, inputs := g.load(b, tfir.WithThreads(1))
			shared, _ := g.load(b)
			cores := runtime.GOMAXPROCS(0)
			var shares []float64
			for b.Loop() {
				shares = append(shares, rate(b, shared, inputs, cores)/rate(b, alone, inputs, 1)/float64(cores))
			}
			slices.Sort(shares)
			b.ReportMetric(shares[len(shares)/2], "share")
		})
	}
}

// rate returns the runs in a second of all callers together.
func rate(b *testing.B, model *tfir.Model, inputs tfir.Tensors, callers int) (sum float64) {
	rates, all := make(chan float64), make([]tfir.Tensors, callers)
	for i := range all {
		all[i] = mustRun(b, model, inputs)
	}
	for _, outputs := range all {
		go func() {
			start, runs := time.Now(), 0.0
			for time.Since(start) < 200*time.Millisecond && model.RunInto(context.Background(), outputs, inputs) == nil {
				runs++
			}
			rates <- runs / time.Since(start).Seconds()
		}()
	}
	for range callers {
		sum += <-rates
	}
	return sum
}
