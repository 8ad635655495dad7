package tfir_test

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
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

// stopWaits follows how long the runtime waits for goroutines when it stops the world.
type stopWaits struct {
	sample [1]metrics.Sample
	seen   []uint64
}

// followStops starts with the next stop for a reason, which is "gc" or "other".
func followStops(reason string) *stopWaits {
	w := &stopWaits{sample: [1]metrics.Sample{{Name: "/sched/pauses/stopping/" + reason + ":seconds"}}}
	metrics.Read(w.sample[:])
	w.seen = slices.Clone(w.sample[0].Value.Float64Histogram().Counts)
	return w
}

// appendNew appends the waits since the last call, shortest first, each rounded up by at most a quarter.
func (w *stopWaits) appendNew(waits []time.Duration) []time.Duration {
	metrics.Read(w.sample[:])
	histogram := w.sample[0].Value.Float64Histogram()
	for i, count := range histogram.Counts {
		for ; w.seen[i] < count; w.seen[i]++ {
			waits = append(waits, time.Duration(histogram.Buckets[i+1]*float64(time.Second)))
		}
	}
	return waits
}

// measureCollection collects garbage while so many goroutines work until their context ends.
func measureCollection(b *testing.B, goroutines int, work func(context.Context)) {
	ctx, stop := context.WithCancel(b.Context())
	var busy sync.WaitGroup
	for range goroutines {
		busy.Go(func() { work(ctx) })
	}
	stops := followStops("gc")
	for b.Loop() {
		time.Sleep(5 * time.Millisecond)
		runtime.GC()
	}
	waits := stops.appendNew(nil)
	stop()
	busy.Wait()
	awaitAbandonedWork()
	short, _ := slices.BinarySearch(waits, 2*time.Millisecond)
	b.ReportMetric(milliseconds(slices.Max(waits)), "max-ms")
	b.ReportMetric(float64(len(waits)), "waits")
	b.ReportMetric(float64(len(waits)-short), "over-2ms")
}

// BenchmarkLongestStretch finds how long a run can keep a collection waiting, without the machine's
// own stalls. It stops the world as a collection does, 100 µs after each stop. Work that cannot be
// interrupted comes at the same place in every run, and a stall does not. First runs are of a new
// model in new memory, and include compiling.
func BenchmarkLongestStretch(b *testing.B) {
	for _, g := range andWorkloads(b, product(4096)) {
		b.Run(g.name, func(b *testing.B) {
			var first, later []stretches
			for b.Loop() {
				model, inputs := g.load(b, tfir.WithThreads(1)) // another core stops the world
				run := func() { mustRun(b, model, inputs) }
				debug.FreeOSMemory()
				first, later = append(first, stretchesOf(run)), append(later, stretchesOf(run))
			}
			b.ReportMetric(milliseconds(longestInMost(first)), "first-run-ms")
			b.ReportMetric(milliseconds(longestInMost(later)), "later-run-ms")
		})
	}
}

// stretches has the longest wait for a stop in each 16th of a run.
type stretches [16]time.Duration

func stretchesOf(work func()) (longest stretches) {
	var ended atomic.Bool
	var stopping sync.WaitGroup
	var waits, times []time.Duration
	start, stops := time.Now(), followStops("other")
	stopping.Go(func() {
		for stats, goesOn := new(runtime.MemStats), true; goesOn; {
			goesOn = !ended.Load()
			runtime.ReadMemStats(stats)
			now := time.Since(start)
			for waits = stops.appendNew(waits); len(times) < len(waits); {
				times = append(times, now)
			}
			for time.Since(start)-now < 100*time.Microsecond {
			}
		}
	})
	work()
	ended.Store(true)
	stopping.Wait()
	for i, at := range times {
		part := &longest[at*time.Duration(len(longest))/(times[len(times)-1]+1)]
		*part = max(*part, waits[i])
	}
	return longest
}

// longestInMost returns the longest stretch that half of the runs have within the same eighth.
func longestInMost(runs []stretches) (longest time.Duration) {
	there := make([]time.Duration, len(runs))
	for part := range len(stretches{}) - 1 {
		for i, run := range runs {
			there[i] = max(run[part], run[part+1])
		}
		slices.Sort(there)
		longest = max(longest, there[len(there)/2])
	}
	return longest
}
