package tfdevice_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tensor"
)

// expand spells out the short names that the programs here use for types.
var expand = strings.NewReplacer("$S", "tensor<i32>", "$V", "tensor<2xi32>", "$G", "tensor<1x2xi32>", "$B", "tensor<i1>",
	"$H", "tensor<!tf_type.resource<tensor<i32>>>").Replace

func pair(a, b int) *tensor.Tensor { return tensor.FromInts(tensor.I32, []int{a, b}, 2) }

// run loads a program as users do, and returns the integers that it gives for [1 2] and [10 20].
func run(ctx context.Context, text string) ([][]int, error) {
	model, err := tfir.LoadFS(fstest.MapFS{"m.mlir": {Data: []byte(expand(text))}}, "m.mlir")
	if err != nil {
		return nil, err
	}
	named, err := model.Run(ctx, map[string]*tensor.Tensor{"arg0": pair(1, 2), "arg1": pair(10, 20)})
	results := make([][]int, len(named))
	for i := range results {
		results[i] = named[fmt.Sprint("result", i)].Ints()
	}
	return results, err
}

// replicated returns a program whose two replicas each compute %y, of type t, from their %x.
func replicated(t, body string) string {
	return fmt.Sprintf(`func.func @main(%%a: $V, %%b: $V) -> (%[1]s, %[1]s) {
  %%all = "tf.Const"() {value = dense<[[0, 1]]> : $G} : () -> $G
  %%zero = "tf.Const"() {value = dense<0> : $S} : () -> $S
  %%r:2 = tf_device.replicate([%%a, %%b] as %%x: $V) {n = 2 : i32, devices = {TPU_REPLICATED_CORE_0 = ["/device:TPU:5", "/device:TPU:3"]}} {
    %%c = "tf_device.cluster"() ({
      %[2]s
      tf_device.return %%y : %[1]s
    }) : () -> %[1]s
    tf_device.return %%c : %[1]s
  }
  return %%r#0, %%r#1 : %[1]s, %[1]s
}`, t, body)
}

func TestReplicasMeet(t *testing.T) {
	allReduce := func(kind, mode string) string {
		return fmt.Sprintf(`%%y = "tf.XlaAllReduce"(%%x, %%all) {reduce_op = %q, mode = %q} : ($V, $G) -> $V`, kind, mode)
	}
	for name, c := range map[string]struct {
		result, body string
		want         [][]int
	}{
		"sum":     {"$V", `%y = "tf.CrossReplicaSum"(%x, %all) : ($V, $G) -> $V`, [][]int{{11, 22}, {11, 22}}},
		"product": {"$V", allReduce("Mul", "CrossReplicaAndPartition"), [][]int{{10, 40}, {10, 40}}},
		"mean":    {"$V", allReduce("Mean", "CrossReplica"), [][]int{{5, 11}, {5, 11}}},
		"scatter": {"tensor<1xi32>", `%y = "tf.XlaReduceScatter"(%x, %all, %zero) {reduce_op = "Max"} : ($V, $G, $S) -> tensor<1xi32>`, [][]int{{10}, {20}}},
		"all to all": {"$V", `%y = "tf.AllToAll"(%x, %all) {concat_dimension = 0, split_dimension = 0, split_count = 2} : ($V, $G) -> $V`,
			[][]int{{1, 10}, {2, 20}}},
		"permute": {"$V", `%y = "tf.CollectivePermute"(%x, %all) : ($V, $G) -> $V`, [][]int{{0, 0}, {1, 2}}},
		"id":      {"$S", `%y = "tf.XlaReplicaId"() : () -> $S`, [][]int{{0}, {1}}},
		"ordinal": {"tensor<i64>", `%y = "tf._TPUDeviceOrdinalPlaceholder"() {logical_core = 0} : () -> tensor<i64>`, [][]int{{5}, {3}}},
		"unknown shapes": {"tensor<*xi32>", `%u:2 = "tf.Unique"(%x) : ($V) -> (tensor<?xi32>, $V)
			%y = "tf.CrossReplicaSum"(%u#0, %all) : (tensor<?xi32>, $G) -> tensor<*xi32>`, [][]int{{11, 22}, {11, 22}}},
		"in a parallel region": {"$V", `%p:2 = "tf_device.parallel_execute"() ({
				%s = "tf.CrossReplicaSum"(%x, %all) : ($V, $G) -> $V
				tf_device.return %s : $V
			}, {
				tf_device.return %x : $V
			}) : () -> ($V, $V)
			%y = "tf.Sub"(%p#0, %p#1) : ($V, $V) -> $V`, [][]int{{10, 20}, {1, 2}}},
	} {
		got, err := run(t.Context(), replicated(c.result, c.body))
		require.NoError(t, err, name)
		assert.Equal(t, c.want, got, name)
	}
}

const nested = `func.func @main(%a: $V, %b: $V) -> ($V, $V, $V, $V) {
  %r:4 = tf_device.replicate([%a, %b] as %x: $V, %b as %shared: $V) {n = 2 : i32} {
    %p:2 = "tf_device.parallel_execute"() ({
      %l = "tf_device.launch"() ({
        %c = "tf_device.cluster_func"(%x, %shared) {func = @add} : ($V, $V) -> $V
        tf_device.return %c : $V
      }) {device = "CPU"} : () -> $V
      tf_device.return %l : $V
    }, {
      %l = "tf_device.launch_func"(%x, %a) {func = @add, device = "GPU"} : ($V, $V) -> $V
      tf_device.return %l : $V
    }) : () -> ($V, $V)
    tf_device.return %p#0, %p#1 : $V, $V
  }
  return %r#0, %r#1, %r#2, %r#3 : $V, $V, $V, $V
}
func.func private @add(%x: $V, %y: $V) -> $V {
  %s = mhlo.add %x, %y : $V
  return %s : $V
}`

func TestNestedOpsRunCompiledAndInterpreted(t *testing.T) {
	want := [][]int{{11, 22}, {20, 40}, {2, 4}, {11, 22}}
	compiled, err := run(t.Context(), nested)
	require.NoError(t, err)
	assert.Equal(t, want, compiled)

	fn, _ := rewritetest.Parse(t, expand(nested)).Func("main")
	interpreted, err := ir.NewEnv(t.Context()).Run(fn.Body, pair(1, 2), pair(10, 20))
	require.NoError(t, err)
	for i, result := range interpreted {
		assert.Equal(t, want[i], result.Ints())
	}
}

func TestPartitionsAreJoinedAndCut(t *testing.T) {
	got, err := run(t.Context(), `func.func @main(%a: $V, %b: $V) -> (tensor<4xi32>, tensor<4xi32>, tensor<1xi32>, $V) {
  %joined = "tf.TPUPartitionedInput"(%a, %b) : ($V, $V) -> tensor<4xi32>
  %packed = "tf.TPUPartitionedInputV2"(%a) {partition_dims = [2], is_packed = true} : ($V) -> tensor<4xi32>
  %cut:2 = "tf.TPUPartitionedOutputV2"(%b) {partition_dims = [2]} : ($V) -> (tensor<1xi32>, tensor<1xi32>)
  %whole:2 = "tf.TPUPartitionedOutput"(%b) {partition_dim = -1} : ($V) -> ($V, $V)
  return %joined, %packed, %cut#1, %whole#1 : tensor<4xi32>, tensor<4xi32>, tensor<1xi32>, $V
}`)
	require.NoError(t, err)
	assert.Equal(t, [][]int{{1, 2, 10, 20}, {1, 2, 1, 2}, {20}, {10, 20}}, got)
}

// loop repeats body while a counter, which grows by step, is below 2000.
func loop(step int, body string) string {
	return fmt.Sprintf(`%%step = "tf.Const"() {value = dense<%d> : $S} : () -> $S
    %%end = "tf.Const"() {value = dense<2000> : $S} : () -> $S
    %%n = "tf.WhileRegion"(%%zero) ({
    ^bb0(%%i: $S):
      %%more = "tf.Less"(%%i, %%end) : ($S, $S) -> $B
      "tf.Yield"(%%more) : ($B) -> ()
    }, {
    ^bb0(%%i: $S):
      %s
      %%next = "tf.AddV2"(%%i, %%step) : ($S, $S) -> $S
      "tf.Yield"(%%next) : ($S) -> ()
    }) {is_stateless = false} : ($S) -> $S`, step, body)
}

func TestReplicasLoseNoUpdate(t *testing.T) {
	got, err := run(t.Context(), `func.func @main(%a: $V, %b: $V) -> $S {
  %zero = "tf.Const"() {value = dense<0> : $S} : () -> $S
  %h = "tf.VarHandleOp"() {container = "", shared_name = "count"} : () -> $H
  "tf.AssignVariableOp"(%h, %zero) : ($H, $S) -> ()
  tf_device.replicate {n = 8 : i32} {
    `+loop(1, `"tf.AssignAddVariableOp"(%h, %step) : ($H, $S) -> ()`)+`
  }
  %count = "tf.ReadVariableOp"(%h) : ($H) -> $S
  return %count : $S
}`)
	require.NoError(t, err)
	assert.Equal(t, [][]int{{8 * 2000}}, got)
}

func TestAFailureEndsAllRegions(t *testing.T) {
	besideEndless := func(body string) string {
		return replicated("$S", `%y = "tf_device.parallel_execute"() ({
			%h = "tf.VarHandleOp"() {container = "", shared_name = "busy"} : () -> $H
			`+loop(0, `"tf.AssignVariableOp"(%h, %i) : ($H, $S) -> ()`)+`
			tf_device.return %n : $S
		}, {`+body+`
			tf_device.return
		}) : () -> $S`)
	}
	_, err := run(t.Context(), besideEndless(`%no = "tf.Const"() {value = dense<false> : $B} : () -> $B
		"tf.Assert"(%no, %x) : ($B, $V) -> ()`))
	require.ErrorContains(t, err, "region 1: ")
	require.ErrorContains(t, err, "tf.Assert")

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = run(ctx, besideEndless(""))
	require.ErrorIs(t, err, context.DeadlineExceeded)

	assert.Eventually(t, func() bool {
		stacks := make([]byte, 1<<20)
		return !strings.Contains(string(stacks[:runtime.Stack(stacks, true)]), "fabric.Run")
	}, 10*time.Second, time.Millisecond, "a goroutine is left")
}

func TestAReplicaThatStaysAwayIsADeadlock(t *testing.T) {
	_, err := run(t.Context(), replicated("$V", `%id = "tf.XlaReplicaId"() : () -> $S
		%first = "tf.Equal"(%id, %zero) : ($S, $S) -> $B
		%y = "tf.IfRegion"(%first) ({
			%s = "tf.CrossReplicaSum"(%x, %all) : ($V, $G) -> $V
			"tf.Yield"(%s) : ($V) -> ()
		}, {
			"tf.Yield"(%x) : ($V) -> ()
		}) {is_stateless = true} : ($B) -> $V`))
	require.ErrorIs(t, err, mhlo.ErrDeadlock)
}

func TestRefusals(t *testing.T) {
	for body, want := range map[string]string{
		`%s:2 = "tf._TPUCompileMlir"() {metadata = ""} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)`: "tf._TPUCompileMlir",
		`%s = "tf.XlaAllReduce"(%x, %all) {reduce_op = "Xor", mode = "CrossReplica"} : ($V, $G) -> $V
		 "tf.Assert"(%s) : ($V) -> ()`: `reduce_op is "Xor"`,
		`"tf_device.launch"() ({ tf_device.return }) : () -> ()`:                  "device",
		`%s = "tf_device.cluster"() ({ tf_device.return %x : $V }) : () -> $S`:    "tf_device.cluster",
		`"tf_device.cluster"() ({ ^bb0(%z: $S): tf_device.return }) : () -> ()`:   "must take no arguments",
		`"tf_device.parallel_execute"() ({ "tf.Yield"() : () -> () }) : () -> ()`: "region 0: the body must end in tf_device.return",
		`"tf_device.parallel_execute"() : () -> ()`:                               "at least one region",
		`"tf_device.cluster_func"() {func = @missing} : () -> ()`:                 "@missing",
		`tf_device.replicate {n = 2 : i32, devices = {A = [1, 2]}} {}`:            "a list of 2 devices",
	} {
		_, err := run(t.Context(), replicated("$V", body+"\n"+`%y = "tf.Identity"(%x) : ($V) -> $V`))
		assert.ErrorContains(t, err, want)
	}
}
