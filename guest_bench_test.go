package tfir_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tensor/npz"
)

var workload = flag.String("workload", "", "a `folder` with saved_model and inputs.npz, to measure as a guest besides the usual models")

// guest is a model to measure, and inputs for it.
type guest struct {
	name string
	load func(b *testing.B, options ...tfir.Option) (*tfir.Model, tfir.Tensors)
}

// guestOf returns the model that has an n×n argument and result. $T in its body is their type.
func guestOf(name string, n int, body string) guest {
	return guest{name, func(b *testing.B, options ...tfir.Option) (*tfir.Model, tfir.Tensors) {
		t := fmt.Sprintf("tensor<%dx%[1]dxf32>", n)
		model, err := loadText("m.mlir", mainOf(t, t, strings.ReplaceAll(body, "$T", t)), options...)
		require.NoError(b, err)
		x := tensor.Zeros(tensor.F32, n, n)
		for i := range x.Len() {
			tensor.Data[float32](x)[i] = float32(i * 7919 % 1009)
		}
		return model, tfir.Tensors{"arg0": x}
	}}
}

func product(n int) guest {
	return guestOf(fmt.Sprint("product", n), n, "%y = stablehlo.dot %x, %x : ($T, $T) -> $T")
}

// andWorkload adds the one that the flag names.
func andWorkload(guests ...guest) []guest {
	if *workload == "" {
		return guests
	}
	return append(guests, guest{filepath.Base(*workload), func(b *testing.B, options ...tfir.Option) (*tfir.Model, tfir.Tensors) {
		inputs, err := npz.ReadFile(filepath.Join(*workload, "inputs.npz"))
		require.NoError(b, err)
		return mustLoad(b, filepath.Join(*workload, "saved_model"), options...), inputs
	}})
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// BenchmarkCancellation reports how long after its context a run ends, at random moments.
func BenchmarkCancellation(b *testing.B) {
	endless := guestOf("loop", 8, `%y = stablehlo.while(%s = %x) : $T
		cond { %c = stablehlo.constant dense<true> : tensor<i1> stablehlo.return %c : tensor<i1> }
		do { %n = stablehlo.negate %s : $T stablehlo.return %n : $T }`)
	sorting := guestOf("sort", 1024, `%y = "stablehlo.sort"(%x) ({ ^bb0(%a: tensor<f32>, %b: tensor<f32>):
		%c = stablehlo.compare GE, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1> stablehlo.return %c : tensor<i1> }) {dimension = 0} : ($T) -> $T`)
	compiling := guest{"compiling", func(b *testing.B, _ ...tfir.Option) (*tfir.Model, tfir.Tensors) {
		model, err := loadText("m.mlir", growing["chain.mlir"](50_000))
		require.NoError(b, err)
		return model, tfir.Tensors{"arg0": tensor.Zeros(tensor.F32, 4)}
	}}
	const table = `%t = "tf.MutableHashTableV2"() {key_dtype = i64, value_dtype = f32} : () -> tensor<!tf_type.resource>
		%k = stablehlo.iota dim = 0 : tensor<1048576xi64>
		%keys = stablehlo.reshape %k : (tensor<1048576xi64>) -> tensor<1024x1024xi64>
		"tf.LookupTableInsertV2"(%t, %keys, %x) : (tensor<!tf_type.resource>, tensor<1024x1024xi64>, $T) -> ()
		%y = "tf.LookupTableFindV2"(%t, %keys, %x) : (tensor<!tf_type.resource>, tensor<1024x1024xi64>, $T) -> $T`
	const draw = `%n = "tf.Const"() {value = dense<2048> : tensor<2xi32>} : () -> tensor<2xi32>
		%r = "tf.RandomStandardNormal"(%n) : (tensor<2xi32>) -> $T
		%y = "tf.CheckNumerics"(%r) {message = ""} : ($T) -> $T`
	const scatter = `%v = "tf.VarHandleOp"() {shared_name = "v"} : () -> tensor<!tf_type.resource>
		"tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource>, $T) -> ()
		%rows = stablehlo.iota dim = 0 : tensor<2048xi32>
		"tf.ResourceScatterSub"(%v, %rows, %x) : (tensor<!tf_type.resource>, tensor<2048xi32>, $T) -> ()
		%y = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> $T`
	stateful := []guest{guestOf("table", 1024, table), guestOf("draw", 2048, draw), guestOf("scatter", 2048, scatter)}
	for _, g := range andWorkload(append(stateful, endless, product(2048), sorting, compiling)...) {
		b.Run(g.name, func(b *testing.B) {
			model, inputs := g.load(b)
			var delays []time.Duration
			for b.Loop() {
				ctx, cancel := context.WithCancel(b.Context())
				cancelled := make(chan time.Time, 1)
				time.AfterFunc(rand.N(50*time.Millisecond), func() { cancelled <- time.Now(); cancel() })
				for err := error(nil); !errors.Is(err, context.Canceled); {
					if _, err = model.Run(ctx, inputs); ctx.Err() == nil {
						require.NoError(b, err)
					}
				}
				delays = append(delays, time.Since(<-cancelled))
				time.Sleep(100 * time.Millisecond) // for abandoned work to end
			}
			slices.Sort(delays)
			b.ReportMetric(milliseconds(delays[len(delays)/2]), "median-ms")
			b.ReportMetric(milliseconds(slices.Max(delays)), "max-ms")
		})
	}
}

// BenchmarkCollection reports the longest that a garbage collection waits for runs to stop.
func BenchmarkCollection(b *testing.B) {
	waits := func() *metrics.Float64Histogram {
		samples := []metrics.Sample{{Name: "/sched/pauses/stopping/gc:seconds"}}
		metrics.Read(samples)
		return samples[0].Value.Float64Histogram()
	}
	for _, g := range andWorkload(product(4096)) {
		b.Run(g.name, func(b *testing.B) {
			model, inputs := g.load(b)
			outputs := mustRun(b, model, inputs)
			ctx, stop := context.WithCancel(b.Context())
			var runs sync.WaitGroup
			runs.Go(func() {
				for model.RunInto(ctx, outputs, inputs) == nil {
				}
			})
			before := waits()
			for b.Loop() {
				time.Sleep(5 * time.Millisecond)
				runtime.GC()
			}
			after, longest := waits(), math.NaN()
			var all, long uint64
			stop()
			runs.Wait()
			for i, count := range after.Counts {
				if count > before.Counts[i] {
					longest = after.Buckets[i+1]
				}
				if all += count - before.Counts[i]; after.Buckets[i+1] > 2e-3 {
					long += count - before.Counts[i]
				}
			}
			b.ReportMetric(1000*longest, "max-ms")
			b.ReportMetric(100*float64(long)/float64(all), "%-over-2ms")
		})
	}
}

// BenchmarkThroughput reports the rate of as many callers as cores, as a share of that many
// times the rate of one caller with one thread. The two are timed in turns.
func BenchmarkThroughput(b *testing.B) {
	for _, g := range andWorkload(product(64), product(512)) {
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
