package outside_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/legalize"
	"github.com/tfir/tfir/tf/passes/outside"
)

// repeated returns a program of about n ops, made of steps that each make %v[2] of %v[1].
// In a deep one, each step goes on from the one before it; in a wide one, all from the first.
func repeated(step string, deep bool, wrap func(ops string) string) func(n int) string {
	return func(n int) string {
		var ops strings.Builder
		ops.WriteString(`%v0 = "tf.Exp"(%x) : ($V) -> $V` + "\n" + `%p = "tf.Test"(%x) : ($V) -> $B` + "\n")
		steps, from := n/strings.Count(step, `"tf.`), 0
		for i := 1; i <= steps; i++ {
			fmt.Fprintf(&ops, step+"\n", from, i)
			if deep {
				from = i
			}
		}
		fmt.Fprintf(&ops, `%%y = "tf.Neg"(%%v%d) : ($V) -> $V`, steps)
		return wrap(ops.String())
	}
}

func inFunction(ops string) string {
	return short.Replace("func.func @main(%x: $V) -> $V {\n" + ops + "\nreturn %y : $V }")
}

func BenchmarkScaling(b *testing.B) {
	const (
		trip = `%%a%[2]d = "tf.Lookup"(%%v%[1]d) $H : ($V) -> $V
			%%v%[2]d = "tf.Neg"(%%a%[2]d) : ($V) -> $V`
		branch = `%%v%[2]d = "tf.IfRegion"(%%p) ({
			%%a = "tf.Lookup"(%%v%[1]d) $H : ($V) -> $V
			"tf.Yield"(%%a) : ($V) -> () }, { "tf.Yield"(%%x) : ($V) -> () }) {is_stateless = false} : ($B) -> $V`
		dynamic = `%%a%[2]d = "tf.Lookup"(%%v%[1]d) $H : ($V) -> $D
			%%v%[2]d = "tf.Lookup"(%%a%[2]d) $H : ($D) -> $V`
		transfer = `%%a%[2]d = "tf._XlaHostComputeMlir"(%%v%[1]d) {send_key = "s%[2]d", recv_key = "r%[2]d"} : ($V) -> $V
			%%v%[2]d = "tf.Neg"(%%a%[2]d) : ($V) -> $V`
		mixed = `%%a%[2]d = "tf.XlaSpmdFullToShardShape"(%%v%[1]d) {manual_sharding = ""} : ($V) -> $V
			%%b%[2]d = "tf.Record"(%%a%[2]d) : ($V) -> $V
			%%v%[2]d = "tf.Neg"(%%b%[2]d) : ($V) -> $V`
	)
	for _, c := range []struct {
		name, step string
		pass       rewrite.Pass
		wrap       func(string) string
	}{
		{"mark", trip, outside.MarkOps(), inCluster},
		{"extract", trip, outside.Extract(), inCluster},
		{"extract-branches", branch, outside.Extract(), inCluster},
		{"extract-dynamic", dynamic, outside.Extract(), inCluster},
		{"prepare", transfer, outside.PrepareForExport(), inFunction},
		{"communication", transfer, legalize.Communication(), inFunction},
		{"legalize", mixed, legalize.Pass(), inFunction},
	} {
		b.Run(c.name+"/deep", func(b *testing.B) { passtest.Scaling(b, c.pass, repeated(c.step, true, c.wrap)) })
		b.Run(c.name+"/wide", func(b *testing.B) { passtest.Scaling(b, c.pass, repeated(c.step, false, c.wrap)) })
	}
}
