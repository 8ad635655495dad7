package legalize_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/legalize"
)

// perShard returns a program whose ops make the shard %out of the shard %in.
func perShard(t *testing.T, sharding, ops string) *ir.ModuleOp {
	t.Helper()
	return rewritetest.Parse(t, strings.NewReplacer("$F", "tensor<5xi32>", "$S", "tensor<3xi32>", "$I", "tensor<i32>", "$H", sharding).Replace(`
		func.func @main(%x: $F) -> $F {
		  %axis = "tf.Const"() {value = dense<0> : $I} : () -> $I
		  %in = "tf.XlaSpmdFullToShardShape"(%x) {manual_sharding = "$H"} : ($F) -> $S
		  `+ops+`
		  %y = "tf.XlaSpmdShardToFullShape"(%out) {manual_sharding = "$H", full_shape = #tf_type.shape<5>} : ($S) -> $F
		  return %y : $F
		}`))
}

const inTwo = `\08\03\1A\01\02\22\02\00\01`

func TestManualShardingRunsPerShard(t *testing.T) {
	const (
		sums    = `%out = "tf.Cumsum"(%in, %axis) : ($S, $I) -> $S`
		addCore = `%id = mhlo.partition_id : tensor<ui32>
			%core = "tf.Cast"(%id) : (tensor<ui32>) -> $I
			%out = "tf.AddV2"(%in, %core) : ($S, $I) -> $S`
	)
	x := tensor.Vector[int32](10, 20, 30, 40, 50)
	for _, c := range []struct{ sharding, ops, want string }{
		{inTwo, sums, "i32[5] [10 30 60 40 90]"},
		{inTwo, addCore, "i32[5] [10 20 30 41 51]"},
		{"{devices=[2]1,0}", addCore, "i32[5] [11 21 31 40 50]"},
		{"{devices=[2,2]<=[4] last_tile_dim_replicate}", addCore, "i32[5] [10 20 30 42 52]"},
		{"{devices=[2,3]<=[3,2]T(1,0) last_tile_dim_replicate}", addCore, "i32[5] [10 20 30 41 51]"},
	} {
		module := perShard(t, c.sharding, c.ops)
		assert.Equal(t, []string{c.want}, passtest.Results(t, module, x), c.sharding)
		assert.Equal(t, []string{c.want}, passtest.Results(t, rewritetest.Run(t, module, legalize.Pass()), x), c.sharding)
	}
}

func TestOnlyManualOpsAreRepeated(t *testing.T) {
	module := perShard(t, inTwo, `"tf.Record"(%axis) : ($I) -> ()
		"tf.Record"(%in) : ($S) -> ()
		%out = "tf.Neg"(%in) : ($S) -> $S`)
	assert.Equal(t, []string{"tf.Record[i32[] [0]]", "tf.Record[i32[3] [1 2 3]]", "tf.Record[i32[3] [4 5 0]]"},
		passtest.Effects(t, module, tensor.Vector[int32](1, 2, 3, 4, 5)))
}

func TestWhatCannotRunPerShardIsRefused(t *testing.T) {
	const negate = `%out = "tf.Neg"(%in) : ($S) -> $S` + "\n"
	for reason, module := range map[string]*ir.ModuleOp{
		"each of 2 devices once":    perShard(t, "{devices=[2]0,0}", negate),
		"must have manual sharding": perShard(t, inTwo, negate+`"tf.XlaSendToHost"(%in) {key = "k"} : ($S) -> ()`),
		"is one core's shard":       perShard(t, inTwo, `%out = "tf.XlaSpmdFullToShardShape"(%in) {manual_sharding = ""} : ($S) -> $S`),
		"cannot exchange values": perShard(t, inTwo, `%out = "mhlo.collective_permute"(%in) {source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>,
			channel_handle = #mhlo.channel_handle<handle = 1, type = 1>} : ($S) -> $S`),
		"one resource": perShard(t, inTwo, negate+`%v = "tf.VarHandleOp"() {shared_name = "v"} : () -> tensor<!tf_type.resource>
			"tf.AssignVariableOp"(%v, %in) : (tensor<!tf_type.resource>, $S) -> ()`),
	} {
		passtest.Refuses(t, module, legalize.ForExecution(), reason)
	}
}

func TestOutlinedClustersKeepTheirOwnCores(t *testing.T) {
	sums := func(name, sharding, shard string) string {
		return strings.NewReplacer("$N", name, "$H", sharding, "$S", shard).Replace(`func.func private @$N(%x: !f) -> !f {
		  %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
		  %in = "tf.XlaSpmdFullToShardShape"(%x) {manual_sharding = "$H"} : (!f) -> $S
		  %out = "tf.Cumsum"(%in, %axis) : ($S, tensor<i32>) -> $S
		  %y = "tf.XlaSpmdShardToFullShape"(%out) {manual_sharding = "$H", full_shape = #tf_type.shape<6>} : ($S) -> !f
		  return %y : !f }`)
	}
	module := rewritetest.Parse(t, `!f = tensor<6xi32>
		func.func @main(%x: !f) -> (!f, !f) {
		  %a = "tf_device.cluster_func"(%x) {func = @two} : (!f) -> !f
		  %b = "tf_device.cluster_func"(%x) {func = @three} : (!f) -> !f
		  return %a, %b : !f, !f
		}`+sums("two", inTwo, "tensor<3xi32>")+sums("three", "{devices=[3]0,1,2}", "tensor<2xi32>"))
	assert.Equal(t, []string{"i32[6] [1 2 3 1 2 3]", "i32[6] [1 2 1 2 1 2]"}, passtest.Results(t, module, tensor.Vector[int32](1, 1, 1, 1, 1, 1)))
}
