// Package scaling_test times each of TensorFlow's passes at two sizes.
package scaling_test

import (
	"flag"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/rewrite/rewritetest"
)

var smallOps = flag.Int("ops", 10_000, "the size of the small programs")

// growth is how many times larger the large programs are.
const growth = 10

// workload is a pass, and a program for it that is mostly copies of one step.
//
// In step and functions, $N is the step's number, and $P that of the step whose result it
// takes: the one before it in a deep program, and 0 in a wide one. In tail, $N is the last.
type workload struct {
	pass             rewrite.Pass
	variant          string
	head, step, tail string // the body of @main
	functions        string
	prepare          rewrite.Pass // if not nil, gives the program the form that pass takes
	// annotate, if not nil, puts into the program what pass was given in Go and its name does not say.
	annotate func(*ir.ModuleOp)
	deep     bool
}

func eachWorkload(run func(name string, w workload)) {
	for _, w := range workloads {
		run(w.pass.Name()+w.variant+"/wide", w)
		w.deep = true
		run(w.pass.Name()+w.variant+"/deep", w)
	}
}

func (w workload) module(t testing.TB, steps int) *ir.ModuleOp {
	t.Helper()
	var body, functions strings.Builder
	for i := 1; i <= steps; i++ {
		from := 0
		if w.deep {
			from = i - 1
		}
		numbered := func(text string) string {
			return strings.ReplaceAll(strings.ReplaceAll(text, "$N", strconv.Itoa(i)), "$P", strconv.Itoa(from)) + "\n"
		}
		body.WriteString(numbered(w.step))
		functions.WriteString(numbered(w.functions))
	}
	tail := strings.ReplaceAll(w.tail, "$N", strconv.Itoa(steps))
	module := rewritetest.Parse(t, preamble+w.head+"\n"+body.String()+tail+"\nreturn }\n"+functions.String()+"}")
	if w.prepare != nil {
		require.NoError(t, w.prepare.Run(t.Context(), module))
	}
	return module
}

// ofSize returns the program with about that many ops, islands and terminators included.
func (w workload) ofSize(t testing.TB, ops int) *ir.ModuleOp {
	t.Helper()
	size := func(steps int) (n int) {
		for range ir.Walk(w.module(t, steps)) {
			n++
		}
		return n
	}
	return w.module(t, ops/(size(3)-size(2)))
}

func TestEachPassHasWorkToDo(t *testing.T) {
	eachWorkload(func(name string, w workload) {
		t.Run(name, func(t *testing.T) {
			before := w.module(t, 3)
			assert.NotEqual(t, ir.Text(before), ir.Text(rewritetest.Run(t, before, w.pass)))
		})
	})
}

// compare reports the best time at both sizes, and their ratio, which is 10 for linear work.
// For a number of ops, ready returns what times one run.
func compare(b *testing.B, ready func(ops int) func() time.Duration) {
	b.Helper()
	small, large := ready(*smallOps), ready(*smallOps*growth)
	runtime.GC()
	smallTime, largeTime := time.Hour, time.Hour
	for b.Loop() {
		smallTime, largeTime = min(smallTime, small()), min(largeTime, large())
	}
	b.ReportMetric(0, "ns/op") // which would count the preparations
	b.ReportMetric(smallTime.Seconds()*1000, "ms/small")
	b.ReportMetric(largeTime.Seconds()*1000, "ms/large")
	b.ReportMetric(float64(largeTime)/float64(smallTime), "ratio")
}

// BenchmarkPass times each pass alone.
func BenchmarkPass(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	eachWorkload(func(name string, w workload) {
		b.Run(name, func(b *testing.B) {
			compare(b, func(ops int) func() time.Duration {
				parsed := w.ofSize(b, ops)
				runtime.GC()
				module := ir.Clone(parsed, nil) // or copies would fill the gaps that parsing left
				return func() time.Duration { return meanTime(b, w.pass, module, *smallOps*growth/ops) }
			})
		})
	})
}

// meanTime runs pass on n copies of module. Ten small ones fill as much of the heap and of
// the processor's caches as a large one. The collector runs only outside the timed part.
func meanTime(b *testing.B, pass rewrite.Pass, module *ir.ModuleOp, n int) time.Duration {
	b.Helper()
	runtime.GC()
	copies := make([]*ir.ModuleOp, n)
	for i := range copies {
		copies[i] = ir.Clone(module, nil)
	}
	start := time.Now()
	for _, twin := range copies {
		require.NoError(b, pass.Run(b.Context(), twin))
	}
	return time.Since(start) / time.Duration(n)
}
