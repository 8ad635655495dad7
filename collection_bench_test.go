package tfir_test

import (
	"context"
	"math"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tfir/tfir"
)

// BenchmarkCollection reports the longest that a garbage collection waits for runs to stop. Loops
// in plain Go on every core show how much of that is the machine's.
func BenchmarkCollection(b *testing.B) {
	b.Run("plain_go", func(b *testing.B) {
		measureCollection(b, runtime.GOMAXPROCS(0), func(ctx context.Context) {
			for ctx.Err() == nil {
			}
		})
	})
	for _, g := range andWorkloads(b, append(slowGuests(b), product(4096))...) {
		g.onBothPaths(b, func(b *testing.B, model *tfir.Model, inputs tfir.Tensors) {
			measureCollection(b, 1, func(ctx context.Context) {
				for ctx.Err() == nil {
					if _, err := model.Run(ctx, inputs); ctx.Err() == nil {
						assert.NoError(b, err)
					}
				}
			})
		})
	}
}

// measureCollection collects garbage while so many goroutines work until their context ends.
func measureCollection(b *testing.B, goroutines int, work func(context.Context)) {
	waits := func() *metrics.Float64Histogram {
		samples := []metrics.Sample{{Name: "/sched/pauses/stopping/gc:seconds"}}
		metrics.Read(samples)
		return samples[0].Value.Float64Histogram()
	}
	ctx, stop := context.WithCancel(b.Context())
	var busy sync.WaitGroup
	for range goroutines {
		busy.Go(func() { work(ctx) })
	}
	before := waits()
	for b.Loop() {
		time.Sleep(5 * time.Millisecond)
		runtime.GC()
	}
	after, longest := waits(), math.NaN()
	stop()
	busy.Wait()
	awaitAbandonedWork()
	var all, long uint64
	for i, count := range after.Counts {
		if count > before.Counts[i] {
			longest = after.Buckets[i+1]
		}
		if all += count - before.Counts[i]; after.Buckets[i+1] > 2e-3 {
			long += count - before.Counts[i]
		}
	}
	b.ReportMetric(1000*longest, "max-ms")
	b.ReportMetric(float64(all), "waits")
	b.ReportMetric(float64(long), "over-2ms")
}

// BenchmarkLongestStretch bounds how long a run can keep a collection waiting, without the machine's
// own stalls. It stops the world every 50 µs, as a collection does, and times the stretches between
// two stops. Work that cannot be interrupted comes at the same place in every run, and a stall does
// not. First runs are of a new model, and include compiling.
func BenchmarkLongestStretch(b *testing.B) {
	for _, g := range andWorkloads(b, product(4096)) {
		b.Run(g.name, func(b *testing.B) {
			var first, later []stretches
			for b.Loop() {
				model, inputs := g.load(b, tfir.WithThreads(1)) // another core stops the world
				run := func() { mustRun(b, model, inputs) }
				first, later = append(first, stretchesOf(run)), append(later, stretchesOf(run))
			}
			b.ReportMetric(milliseconds(longestInAll(first)), "first-run-ms")
			b.ReportMetric(milliseconds(longestInAll(later)), "later-run-ms")
		})
	}
}

// stretches has the longest that ended in each eighth of a run.
type stretches [8]time.Duration

func stretchesOf(work func()) (longest stretches) {
	var ended atomic.Bool
	var stopping sync.WaitGroup
	start, stops := time.Now(), []time.Duration{0}
	stopping.Go(func() {
		for stats, goesOn := new(runtime.MemStats), true; goesOn; {
			goesOn = !ended.Load()
			runtime.ReadMemStats(stats)
			stops = append(stops, time.Since(start))
			for time.Since(start)-stops[len(stops)-1] < 50*time.Microsecond {
			}
		}
	})
	work()
	ended.Store(true)
	stopping.Wait()
	for i, at := range stops[1:] {
		part := &longest[at*time.Duration(len(longest))/(stops[len(stops)-1]+1)]
		*part = max(*part, at-stops[i])
	}
	return longest
}

// longestInAll returns the longest stretch that all runs have within the same quarter.
func longestInAll(runs []stretches) (longest time.Duration) {
	for part := range len(stretches{}) - 1 {
		least := time.Duration(math.MaxInt64)
		for _, run := range runs {
			least = min(least, max(run[part], run[part+1]))
		}
		longest = max(longest, least)
	}
	return longest
}
