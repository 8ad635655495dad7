package tfir_test

import (
	"context"
	"errors"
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

// BenchmarkCancellation reports how long after its deadline a run ends, at random moments.
func BenchmarkCancellation(b *testing.B) {
	compiling := guest{"compiling", func(b *testing.B, options ...tfir.Option) (*tfir.Model, tfir.Tensors) {
		model, err := loadText("m.mlir", growing["chain.mlir"](200_000), options...)
		require.NoError(b, err)
		return model, tfir.Tensors{"arg0": tensor.Zeros(tensor.F32, 4)}
	}}
	for _, g := range andWorkloads(b, append(slowGuests(b), compiling)...) {
		b.Run("native/"+g.name, func(b *testing.B) { measureCancellation(b, g) })
		b.Run("portable/"+g.name, func(b *testing.B) { measureCancellation(b, g, tfir.WithPortable(true)) })
	}
}

func measureCancellation(b *testing.B, g guest, options ...tfir.Option) {
	model, inputs := g.load(b, options...)
	idle := runtime.NumGoroutine()
	// runFor returns how long the last run was, and how late it ended.
	runFor := func(limit time.Duration, runs int) (took, late time.Duration) {
		ctx, cancel := context.WithTimeout(b.Context(), limit)
		defer cancel()
		deadline, _ := ctx.Deadline()
		for err := error(nil); runs != 0 && !errors.Is(err, context.DeadlineExceeded); runs-- {
			start := time.Now()
			if _, err = model.Run(ctx, inputs); ctx.Err() == nil {
				require.NoError(b, err)
			}
			took, late = time.Since(start), time.Since(deadline)
		}
		for wait := time.Now(); runtime.NumGoroutine() > idle+runtime.NumCPU()-1 && time.Since(wait) < time.Second; {
			time.Sleep(time.Millisecond) // for abandoned work to end
		}
		return took, late
	}
	const longest, untilDeadline = 400 * time.Millisecond, -1
	runFor(longest, 1)
	span, _ := runFor(longest, 1)
	var delays []time.Duration
	for b.Loop() {
		_, late := runFor(rand.N(span), untilDeadline)
		delays = append(delays, late)
	}
	slices.Sort(delays)
	b.ReportMetric(milliseconds(span), "run-ms")
	b.ReportMetric(milliseconds(delays[len(delays)/2]), "median-ms")
	b.ReportMetric(milliseconds(delays[len(delays)*9/10]), "p90-ms")
	b.ReportMetric(milliseconds(slices.Max(delays)), "max-ms")
}
