package tfir_test

import (
	"bytes"
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/tensor"
)

// slowGuests returns the functions of a file whose runs are hard to interrupt.
func slowGuests(b *testing.B) (guests []guest) {
	const file = "testdata/slow.mlir"
	source, err := tfir.Import(file)
	require.NoError(b, err)
	for _, signature := range source.Signatures() {
		guests = append(guests, guest{signature.Name, func(b *testing.B, options ...tfir.Option) (*tfir.Model, tfir.Tensors) {
			inputs := tfir.Tensors{}
			for _, spec := range signature.Inputs {
				inputs[spec.Name] = scrambled(spec.DType, spec.Shape...)
			}
			return mustLoad(b, file, append(options, tfir.WithSignature(signature.Name))...), inputs
		}})
	}
	return guests
}

// BenchmarkCancellation ends runs at random moments. It reports how long they go on after a
// call of cancel, and after a deadline, which includes the time that Go takes to run its timer.
func BenchmarkCancellation(b *testing.B) {
	compiling := guest{"compiling", func(b *testing.B, options ...tfir.Option) (*tfir.Model, tfir.Tensors) {
		model, err := loadText("m.mlir", growing["chain.mlir"](200_000), options...)
		require.NoError(b, err)
		return model, tfir.Tensors{"arg0": tensor.Zeros(tensor.F32, 4)}
	}}
	for _, g := range andWorkloads(b, append(slowGuests(b), compiling)...) {
		g.onBothPaths(b, measureCancellation)
	}
}

func measureCancellation(b *testing.B, model *tfir.Model, inputs tfir.Tensors) {
	// run returns when the last of so many runs ended, or the first that ctx ended.
	run := func(ctx context.Context, runs int) time.Time {
		defer awaitAbandonedWork()
		for range runs {
			_, err := model.Run(ctx, inputs)
			if ctx.Err() != nil {
				break
			}
			require.NoError(b, err)
		}
		return time.Now()
	}
	pastDeadline := func(limit time.Duration, runs int) time.Duration {
		deadline := time.Now().Add(limit)
		ctx, cancel := context.WithDeadline(b.Context(), deadline)
		defer cancel()
		return run(ctx, runs).Sub(deadline)
	}
	pastCancel := func(limit time.Duration) time.Duration {
		ctx, cancel := context.WithCancel(b.Context())
		cancelled := make(chan time.Time, 1)
		time.AfterFunc(limit, func() { cancelled <- time.Now(); cancel() })
		return run(ctx, math.MaxInt).Sub(<-cancelled)
	}
	const longest = 400 * time.Millisecond
	pastDeadline(longest, 1)
	span := longest + pastDeadline(longest, 1)
	var cancels, deadlines []time.Duration
	for b.Loop() {
		cancels, deadlines = append(cancels, pastCancel(rand.N(span))), append(deadlines, pastDeadline(rand.N(span), math.MaxInt))
	}
	b.ReportMetric(milliseconds(span), "run-ms")
	for name, delays := range map[string][]time.Duration{"cancel": cancels, "deadline": deadlines} {
		slices.Sort(delays)
		b.ReportMetric(milliseconds(delays[len(delays)/2]), name+"-median-ms")
		b.ReportMetric(milliseconds(slices.Max(delays)), name+"-worst-ms")
	}
}

func awaitAbandonedWork() {
	for stacks := make([]byte, 1<<16); bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("internal/aside.")); {
		time.Sleep(5 * time.Millisecond)
	}
}
