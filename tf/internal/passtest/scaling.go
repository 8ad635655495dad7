package passtest

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/rewrite/rewritetest"
)

const smallOps, largeOps = 10_000, 100_000

// Scaling times pass on modules of about 10,000 and 100,000 ops, whose text program
// returns. It reports the best time of each, and their ratio, which is 10 for a linear
// pass. The small time is the mean over ten copies, so that both runs meet a heap of the
// same size and neither starts with its module in the processor's cache.
func Scaling(b *testing.B, pass rewrite.Pass, program func(ops int) string) {
	b.Helper()
	small, large := rewritetest.Parse(b, program(smallOps)), rewritetest.Parse(b, program(largeOps))
	smallTime, largeTime := time.Hour, time.Hour
	for b.Loop() {
		smallTime = min(smallTime, meanTime(b, pass, small, largeOps/smallOps))
		largeTime = min(largeTime, meanTime(b, pass, large, 1))
	}
	b.ReportMetric(0, "ns/op") // which would count the copying
	b.ReportMetric(smallTime.Seconds()*1000, "ms/10k")
	b.ReportMetric(largeTime.Seconds()*1000, "ms/100k")
	b.ReportMetric(float64(largeTime)/float64(smallTime), "ratio")
}

func meanTime(b *testing.B, pass rewrite.Pass, module *ir.ModuleOp, n int) time.Duration {
	b.Helper()
	copies := make([]*ir.ModuleOp, n)
	for i := range copies {
		copies[i] = ir.Clone(module, nil)
	}
	runtime.GC()
	start := time.Now()
	for _, twin := range copies {
		require.NoError(b, pass.Run(b.Context(), twin))
	}
	return time.Since(start) / time.Duration(n)
}
