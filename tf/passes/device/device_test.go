package device_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/passes/device"
)

// expand spells out the short names that the programs here use.
var expand = strings.NewReplacer(
	"$T", "tensor<f32>", "$H", "tensor<!tf_type.resource<tensor<f32>>>", "$K", "tensor<3x!tf_type.string>",
	"$1", ": (tensor<f32>) -> tensor<f32>", "$2", ": (tensor<f32>, tensor<f32>) -> tensor<f32>",
	"$in", `_replication_info = "c", _xla_compile_device_type = "TPU"`,
).Replace

// function returns a @main that takes %x, %y and the variable %h, and returns the %r of its body.
func function(body string) string {
	return expand("func.func @main(%x: $T, %y: $T, %h: $H) -> $T {\n" + body + "\nreturn %r : $T\n}\n")
}

// inIsland returns a body whose graph has one island, around an op with the results %p:2.
func inIsland(op string) string {
	return "%r = tf_executor.graph {\n%o:3 = tf_executor.island {\n" + op + "\ntf_executor.yield %p#0, %p#1 : $T, $T\n}\ntf_executor.fetch %o#1 : $T\n}"
}

const compile = `%key = "tf_device.launch"() ({
	%c:2 = "tf._TPUCompileMlir"() {metadata = ""} : () -> (tensor<!tf_type.string>, $K)
	tf_device.return %c#1 : $K
}) {device = "cpu"} : () -> $K
`

var opName = regexp.MustCompile(`(?:"tf\.|tf_device\.|tf_executor\.)(\w+)`)

// outlineOf returns the names of a module's ops in order, with a semicolon for the end of a tf_device body.
func outlineOf(module *ir.ModuleOp) string {
	var names []string
	for _, match := range opName.FindAllStringSubmatch(ir.Text(module), -1) {
		names = append(names, match[1])
	}
	return strings.ReplaceAll(strings.Join(names, " "), " return", ";")
}

func TestPassesKeepWhatProgramsDo(t *testing.T) {
	for name, c := range map[string]struct {
		pass       rewrite.Pass
		body, want string
	}{
		"an effect follows its launch down": {device.ClusterFormation(), `
			"tf.Record"(%x) {device = "a"} : ($T) -> ()
			"tf.Record"(%y) : ($T) -> ()
			%r = "tf.Neg"(%x) {device = "a"} $1`,
			"launch Record Neg; Record"},
		"launches make no cycle": {device.ClusterFormation(), `
			%a = "tf.Sin"(%x) {device = "a"} $1
			%b = "tf.Cos"(%x) {device = "b"} $1
			%c = "tf.Neg"(%a) $1
			%d = "tf.Sub"(%a, %b) {device = "a"} $2
			%r = "tf.Mul"(%c, %b) {device = "b"} $2`,
			"launch Cos; launch Sin Sub; Neg launch Mul;"},
		"only what no replica can notice is hoisted": {device.ReplicateInvariantOpHoisting(), `
			%p:2 = tf_device.replicate([%x, %y] as %i: $T) {n = 2 : i32} {
				%all = "tf.Const"() {value = dense<[[0, 1]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
				%sum = "tf.CrossReplicaSum"(%x, %all) : ($T, tensor<1x2xi32>) -> $T
				%old = "tf.ReadVariableOp"(%h) : ($H) -> $T
				"tf.AssignVariableOp"(%h, %x) : ($H, $T) -> ()
				%new = "tf.ReadVariableOp"(%h) : ($H) -> $T
				"tf.Record"(%new) : ($T) -> ()
				tf_device.return %sum : $T
			}
			%r = "tf.Neg"(%p#1) $1`,
			"Const ReadVariableOp replicate CrossReplicaSum AssignVariableOp ReadVariableOp Record; Neg"},
		"nested clusters are outlined": {device.ClusterOutlining(), `
			%r = "tf_device.cluster"() ({
				%a = "tf_device.cluster"() ({
					%b = "tf.Sub"(%y, %x) $2
					tf_device.return %b : $T
				}) : () -> $T
				tf_device.return %a : $T
			}) : () -> $T`,
			"cluster_func Sub cluster_func"},
		"inlining leaves a cluster_func": {rewrite.Pipeline{device.ClusterOutlining(), rewrite.Inline()}, `
			%r = "tf_device.cluster"() ({ tf_device.return %y : $T }) : () -> $T`,
			"cluster_func"},
		"replicas become islands": {rewrite.Pipeline{device.ReplicateToIsland(device.WholeIslands), device.LaunchToDeviceAttribute(device.WholeIslands)}, inIsland(`
			%p:2 = tf_device.replicate([%x, %y] as %i: $T) {n = 2 : i32} {
				"tf_device.launch"() ({
					"tf.Record"(%i) : ($T) -> ()
					tf_device.return
				}) {device = "a"} : () -> ()
				tf_device.return %i : $T
			}`),
			"graph island Record yield island Record yield fetch control"},
		"regions become islands": {device.ParallelExecuteToIslands(device.IslandPerOp), inIsland(`
			%p:2 = "tf_device.parallel_execute"() ({ tf_device.return %x : $T }, {
				%a = "tf.Sin"(%y) $1
				%b = "tf.Neg"(%a) $1
				tf_device.return %b : $T
			}) : () -> ($T, $T)`),
			"graph island yield island Sin island Neg fetch"},
	} {
		t.Run(name, func(t *testing.T) {
			before := rewritetest.Parse(t, function(c.body))
			after := rewritetest.Run(t, before, c.pass)
			assert.Equal(t, c.want, outlineOf(after))
			passtest.Runner{}.SameBehaviour(t, before, after)
		})
	}
}

// A graph with TPU metadata runs by way of this pass, so the expected value is worked out by hand.
func TestTPUClusterRunsOnEachReplica(t *testing.T) {
	module := rewritetest.Parse(t, function(`
		%i = "tf.TPUReplicatedInput"(%x, %y) $2
		"tf.TPUReplicateMetadata"() {$in, num_replicas = 2} : () -> ()
		%all = "tf.Const"() {$in, value = dense<[[0, 1]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
		%sum = "tf.CrossReplicaSum"(%i, %all) {$in} : ($T, tensor<1x2xi32>) -> $T
		%host = "tf.Neg"(%x) $1
		%scaled = "tf.Mul"(%sum, %i) {$in} $2
		%o:2 = "tf.TPUReplicatedOutput"(%scaled) : ($T) -> ($T, $T)
		%r = "tf.Sub"(%o#1, %host) $2`))
	assert.Equal(t, "Const Neg replicate cluster CrossReplicaSum Mul;; Sub", outlineOf(rewritetest.Run(t, module, device.TPUClusterFormation())))
	two, three := tensor.Scalar[float32](2), tensor.Scalar[float32](3)
	assert.Equal(t, []string{tensor.Scalar[float32]((2+3)*3 + 2).String()}, passtest.Results(t, module, two, three, two))
}

func TestShardingsAreFoundThroughArithmeticAndAliases(t *testing.T) {
	after := rewritetest.Run(t, rewritetest.Parse(t, function(`%r = "tf_device.cluster_func"(%x, %y) {func = @f, num_cores_per_replica = 2} $2`)+expand(`
		func.func private @f(%x: $T, %y: $T {tf.aliasing_output = 0}) -> $T {
			%a = "tf.Neg"(%x) $1
			%b = "tf.XlaSharding"(%a) {_XlaSharding = "A"} $1
			%c = "tf.Maximum"(%b, %b) {device = "/device:TPU_REPLICATED_CORE:1"} $2
			return %c : $T
		}`)), device.TPUShardingIdentification())
	const onCore1 = `"\08\01\1A\01\01\22\01\01"`
	assert.Contains(t, ir.Text(after), `input_sharding_configuration = ["A", `+onCore1+`]`)
	assert.Contains(t, ir.Text(after), `output_sharding_configuration = [`+onCore1+`]`)
}

const splitsEarly = `%none = "tf.Const"() {value = dense<""> : $K} : () -> $K
%r = "tf_device.launch"() ({
	%a = "tf.Sin"(%x) $1
	%b = "tf.Enqueue"(%none, %a) {mini_batch_splits = ""} : ($K, $T) -> $T
	%c = "tf.Neg"(%b) $1
	tf_device.return %c : $T
}) {device = "cpu"} : () -> $T
`

func TestAnOpThatNeedsAKeyMovesBehindTheCompile(t *testing.T) {
	after := rewritetest.Run(t, rewritetest.Parse(t, function(splitsEarly+compile)), device.EmbeddingProgramKey())
	assert.Equal(t, "Const launch Sin; launch _TPUCompileMlir; launch Enqueue Neg;", outlineOf(after))
	fn, _ := after.Func("main")
	assert.True(t, ir.Unused(fn.Body.Entry().First()), "the constant is still the key")
}

func TestACompileCannotOvertakeWhatItUses(t *testing.T) {
	module := rewritetest.Parse(t, function(`%r = "tf.Enqueue"(%x) {mini_batch_splits = ""} $1
		%key = "tf_device.launch"() ({
			"tf.Record"(%r) : ($T) -> ()
			%c:2 = "tf._TPUCompileMlir"() {metadata = ""} : () -> (tensor<!tf_type.string>, $K)
			tf_device.return %c#1 : $K
		}) {device = "cpu"} : () -> $K`))
	passtest.Refuses(t, module, device.EmbeddingProgramKey(), "no longer computed before it")
}

func TestRefusals(t *testing.T) {
	const metadata = `"tf.TPUReplicateMetadata"() {$in, num_replicas = 2} : () -> ()` + "\n"
	replicas := func(op string) string {
		return inIsland("%p:2 = tf_device.replicate {n = 2 : i32} {\n" + op + "\ntf_device.return %x : $T\n}")
	}
	for reason, c := range map[string]struct {
		pass rewrite.Pass
		body string
	}{
		"after one op of a cluster and before another": {device.TPUClusterFormation(), metadata + `
			"tf.Record"(%x) {$in} : ($T) -> ()
			"tf.Record"(%y) : ($T) -> ()
			%r = "tf.Lookup"(%x) {$in} $1`},
		"has 3 results, want one for each of 2": {device.TPUClusterFormation(), metadata + `
			%a = "tf.Neg"(%x) {$in} $1
			%r, %s:2 = "tf.TPUReplicatedOutput"(%a) : ($T) -> ($T, $T, $T)`},
		"at the border of a replicated cluster": {device.TPUClusterFormation(), `%r = "tf.TPUReplicatedInput"(%x, %y) $2`},
		"both _replication_info and":            {device.TPUClusterFormation(), metadata + `%r = "tf.Neg"(%x) {_replication_info = "c"} $1`},
		"num_cores_per_replica must be": {rewrite.Pipeline{device.ClusterOutlining(), device.TPUShardingIdentification()},
			`%r = "tf_device.cluster"() ({ tf_device.return %x : $T }) : () -> $T`},
		"among its replicas": {device.ReplicateToIsland(device.WholeIslands), replicas(`%id = "tf.XlaReplicaId"() : () -> tensor<i32>`)},
		"TPU_REPLICATED_CORE_1": {device.ReplicateToIsland(device.WholeIslands),
			replicas(`%n = "tf._TPUDeviceOrdinalPlaceholder"() {logical_core = 1} : () -> tensor<i64>`)},
		"must wrap one op": {device.ParallelExecuteToIslands(device.WholeIslands), "%r = tf_executor.graph {\n%o:2 = tf_executor.island { tf_executor.yield %x : $T }\ntf_executor.fetch %o#0 : $T\n}"},
		"device is 7": {device.LaunchToDeviceAttribute(device.WholeIslands), `%r = "tf_device.launch"() ({
			%a = "tf.Neg"(%x) {device = 7} $1
			tf_device.return %a : $T
			}) {device = "a"} : () -> $T`},
		"no tf._TPUCompileMlir gives one": {device.EmbeddingProgramKey(), splitsEarly},
		"no longer computed before it":    {device.EmbeddingProgramKey(), splitsEarly + `"tf.Record"(%r) : ($T) -> ()` + "\n" + compile},
	} {
		passtest.Refuses(t, rewritetest.Parse(t, function(c.body)), c.pass, reason)
	}
}

func TestNeighbouringParallelGroupsDifferOnlyIfBothHaveEffects(t *testing.T) {
	group := func(name, op string) string {
		return name + ` = tf_executor.island wraps "tf_device.parallel_execute"() ({ %a = "` + op + `"(%x) $1 tf_device.return }) : () -> ()` + "\n"
	}
	for second, want := range map[string]string{"tf.Neg": "p0:0", "tf.Lookup": "p1:0"} {
		module := rewritetest.Parse(t, function("%r = tf_executor.graph {"+group("%c", "tf.Record")+group("%d", second)+"tf_executor.fetch %x : $T }"))
		after := rewritetest.Run(t, module, device.ParallelExecuteToIslands(device.IslandPerOp))
		assert.Regexp(t, second+".*"+want, ir.Text(after))
	}
}
