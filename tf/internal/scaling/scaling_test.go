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
}

func (w workload) each(run func(name string, deep bool)) {
	run(w.pass.Name()+w.variant+"/wide", false)
	run(w.pass.Name()+w.variant+"/deep", true)
}

func (w workload) module(t testing.TB, steps int, deep bool) *ir.ModuleOp {
	t.Helper()
	var body, functions strings.Builder
	for i := 1; i <= steps; i++ {
		from := 0
		if deep {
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
func (w workload) ofSize(t testing.TB, ops int, deep bool) *ir.ModuleOp {
	t.Helper()
	size := func(steps int) (n int) {
		for range ir.Walk(w.module(t, steps, deep)) {
			n++
		}
		return n
	}
	return w.module(t, ops/(size(3)-size(2)), deep)
}

func TestEachPassHasWorkToDo(t *testing.T) {
	for _, w := range workloads {
		w.each(func(name string, deep bool) {
			t.Run(name, func(t *testing.T) {
				before := w.module(t, 3, deep)
				assert.NotEqual(t, ir.Text(before), ir.Text(rewritetest.Run(t, before, w.pass)))
			})
		})
	}
}

// BenchmarkScaling reports the best time of each pass at both sizes, and their ratio, which
// is 10 for a linear pass.
func BenchmarkScaling(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for _, w := range workloads {
		w.each(func(name string, deep bool) {
			b.Run(name, func(b *testing.B) {
				small, large := w.ofSize(b, *smallOps, deep), w.ofSize(b, *smallOps*growth, deep)
				runtime.GC()
				small, large = ir.Clone(small, nil), ir.Clone(large, nil) // or copies would fill the gaps that parsing left
				smallTime, largeTime := time.Hour, time.Hour
				for b.Loop() {
					smallTime = min(smallTime, meanTime(b, w.pass, small, growth))
					largeTime = min(largeTime, meanTime(b, w.pass, large, 1))
				}
				b.ReportMetric(0, "ns/op") // which would count the copying
				b.ReportMetric(smallTime.Seconds()*1000, "ms/small")
				b.ReportMetric(largeTime.Seconds()*1000, "ms/large")
				b.ReportMetric(float64(largeTime)/float64(smallTime), "ratio")
			})
		})
	}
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
