package device_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/passes/device"
)

// scalable is a program that is mostly copies of one step. A step computes %v# from %u, which
// is the value of the step before in a deep program, and %v0 in a wide one.
type scalable struct {
	pass       rewrite.Pass
	head, step string
	tail       string // in which %u is the last step's value
	opsPerStep int
}

func (s scalable) text(deep bool) func(ops int) string {
	return func(ops int) string {
		var body strings.Builder
		steps, previous := ops/s.opsPerStep, "%v0"
		for i := 1; i <= steps; i++ {
			n := strconv.Itoa(i)
			body.WriteString(strings.ReplaceAll(strings.ReplaceAll(s.step, "%v#", "%v"+n), "%u", previous) + "\n")
			if deep {
				previous = "%v" + n
			}
		}
		return function(s.head + "\n" + body.String() + strings.ReplaceAll(s.tail, "%u", fmt.Sprint("%v", steps)))
	}
}

func BenchmarkScaling(b *testing.B) {
	const (
		first, last = `%v0 = "tf.Neg"(%x) $1` + "\n", `%r = "tf.Neg"(%u) $1`
		negation    = "({\n%a = \"tf.Neg\"(%u) $1\ntf_device.return %a : $T\n})"
		cluster     = `%v# = "tf_device.cluster"() ` + negation + ` {num_cores_per_replica = 2} : () -> $T`
		graph       = first + "%r = tf_executor.graph {"
		fetch       = "tf_executor.fetch %u : $T\n}"
	)
	for _, s := range []scalable{
		{device.ClusterFormation(), first, `%v#a = "tf.Neg"(%u) {device = "a"} $1
			%v#b = "tf.Neg"(%v#a) {device = "b"} $1
			%v#c = "tf.Neg"(%v#a) $1
			%v# = "tf.Sub"(%v#b, %v#c) {device = "c"} $2`, last, 4},
		{device.TPUClusterFormation(), `%v0 = "tf.TPUReplicatedInput"(%x, %y) $2
			"tf.TPUReplicateMetadata"() {$in, num_replicas = 2} : () -> ()`, `%v# = "tf.Neg"(%u) {$in} $1
			%v#host = "tf.Neg"(%v#) $1`, last, 2},
		{device.ClusterOutlining(), first, cluster, last, 3},
		{device.TPUShardingIdentification(), `%r = "tf_device.cluster_func"(%x) {func = @f, num_cores_per_replica = 2} $1
			return %r : $T
			}
			func.func private @f(%v0: $T) -> $T {`, `%v# = "tf.Neg"(%u) $1`, last, 1},
		{device.ReplicateInvariantOpHoisting(), first + `%r, %s = tf_device.replicate([%x, %y] as %i: $T) {n = 2 : i32} {`, `%v# = "tf.Neg"(%u) $1
			%v#own = "tf.Sub"(%i, %v#) $2`, "tf_device.return %u : $T\n}", 2},
		{device.ReplicateToIsland(device.WholeIslands), graph, `%v#, %v#rest:2 = tf_executor.island {
			%p:2 = tf_device.replicate {n = 2 : i32} ` + strings.Trim(negation, "()") + `
			tf_executor.yield %p#0, %p#1 : $T, $T
			}`, fetch, 5},
		{device.ParallelExecuteToIslands(device.WholeIslands), graph, `%v#, %v#done = tf_executor.island {
			%p = "tf_device.parallel_execute"() ({ tf_device.return }, ` + negation[1:] + ` : () -> $T
			tf_executor.yield %p : $T
			}`, fetch, 6},
		{device.LaunchToDeviceAttribute(device.WholeIslands), first, `%v# = "tf_device.launch"() ` + negation + ` {device = "a"} : () -> $T`, last, 3},
		{device.EmbeddingProgramKey(), first + `%none = "tf.Const"() {value = dense<""> : $K} : () -> $K
			%r = "tf_device.launch"() ({`, `%v# = "tf.Enqueue"(%none, %u) {mini_batch_splits = ""} : ($K, $T) -> $T`,
			"tf_device.return %u : $T\n}) {device = \"cpu\"} : () -> $T\n" + compile, 1},
	} {
		b.Run(s.pass.Name()+"/wide", func(b *testing.B) { passtest.Scaling(b, s.pass, s.text(false)) })
		b.Run(s.pass.Name()+"/deep", func(b *testing.B) { passtest.Scaling(b, s.pass, s.text(true)) })
	}
}
