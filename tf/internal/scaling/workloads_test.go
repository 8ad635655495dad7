package scaling_test

import (
	"slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo/chlo"
	"github.com/tfir/tfir/mhlo/quantize"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/legalize"
	"github.com/tfir/tfir/tf/passes"
	"github.com/tfir/tfir/tf/passes/device"
	"github.com/tfir/tfir/tf/passes/graph"
	"github.com/tfir/tfir/tf/passes/outside"
	"github.com/tfir/tfir/tf/passes/shapes"
)

const preamble = `!f = tensor<4xf32> !d = tensor<?xf32> !u = tensor<*xf32> !i = tensor<i32> !b = tensor<i1> !m = tensor<4x4xi32>
	!v = tensor<!tf_type.resource<!f>> !s = tensor<!tf_type.resource> !l = tensor<!tf_type.variant<!f>> !e = tensor<1xi32>
	!k = tensor<3x!tf_type.string> !t = tensor<4x!tf_type.qint8> !q = tensor<4x!quant.uniform<i8:f32, 0.5:2>>
	module attributes {tf.versions = {producer = 1 : i32}, tf.devices = ["/job:a/replica:0/task:0/device:CPU:0"]} {
	func.func @main(%p: !b, %x0: !f, %y: !f, %v0: !v, %m0: !m) attributes {tf.entry_function = {}} {
	  %n = "tf.Const"() {value = dense<4> : !i} : () -> !i
	  %e = "tf.Const"() {value = dense<4> : !e} : () -> !e
`

// use keeps the result of a step alive.
const use = "\n" + `"tf.Record"(%x$N) : (!f) -> ()`

var workloads = slices.Concat(general(), lowerings(), controlAndResources(), graphs(), devices(), outsideCompilation())

func general() []workload {
	const (
		call   = `%x$N = "tf.PartitionedCall"(%x$P) {f = @f$N} : (!f) -> !f`
		callee = `func.func private @f$N(%x: !f) -> !f { %y = "tf.Sin"(%x) : (!f) -> !f return %y : !f }`
	)
	return []workload{
		{pass: rewrite.Canonicalize(), step: `%a$N = "tf.Neg"(%x$P) : (!f) -> !f
			%z$N = "tf.Const"() {value = dense<1.0> : !f} : () -> !f
			%b$N = "tf.Mul"(%a$N, %z$N) : (!f, !f) -> !f
			%x$N = "tf.Add"(%y, %b$N) : (!f, !f) -> !f` + use},
		{pass: rewrite.CSE(), step: `%a$N = "tf.Neg"(%x$P) : (!f) -> !f
			%b$N = "tf.Neg"(%x$P) : (!f) -> !f
			%x$N = "tf.Mul"(%a$N, %b$N) : (!f, !f) -> !f` + use},
		{pass: rewrite.Inline(), step: call + use, functions: callee},
		{pass: rewrite.SymbolDCE(), step: call, functions: callee + `func.func private @dead$N() { return }`},
		{pass: shapes.Inference{}, head: `%u0 = "tf.Neg"(%x0) : (!f) -> !u`, step: `%a$N = "tf.Pack"(%u$P) : (!u) -> !u
			%u$N = "tf.Unpack"(%a$N) : (!u) -> !u`},
		{
			pass: shapes.Inference{}, variant: "+calls", head: `%u0 = "tf.Neg"(%x0) : (!f) -> !u`,
			step:      `%u$N = "tf.PartitionedCall"(%u$P) {f = @f$N} : (!u) -> !u`,
			functions: `func.func private @f$N(%x: !u) -> !u { %y = "tf.Sin"(%x) : (!u) -> !u return %y : !u }`,
		},
	}
}

func lowerings() []workload {
	const (
		limits    = "{quantization_min_val = -128, quantization_max_val = 127}"
		half      = `%half = "tf.Const"() {value = dense<0.5> : tensor<f32>} : () -> tensor<f32>`
		roundTrip = `%t$N = "tf.UniformQuantize"(%x$P, %half, %n) ` + limits + ` : (!f, tensor<f32>, !i) -> !t
			%u$N = "tf.Identity"(%t$N) : (!t) -> !t
			%x$N = "tf.UniformDequantize"(%u$N, %half, %n) ` + limits + ` : (!t, tensor<f32>, !i) -> !f` + use
	)
	unfuse, _ := rewrite.ParsePipeline("mhlo-test-unfuse-batch-norm") // which package mhlo registers
	return []workload{
		{pass: legalize.Pass(), step: `%a$N = "tf.Neg"(%x$P) : (!f) -> !f
			%x$N = "tf.AddV2"(%a$N, %y) : (!f, !f) -> !f` + use},
		{pass: legalize.Communication(), step: transfer},
		{pass: chlo.LegalizeToHLO(), step: `%x$N = "chlo.broadcast_add"(%x$P, %y) : (!f, !f) -> !f` + use},
		{pass: unfuse[0], step: `%x$N = "mhlo.batch_norm_inference"(%x$P, %y, %y, %y, %y)
			{epsilon = 0.001 : f32, feature_index = 0} : (!f, !f, !f, !f, !f) -> !f` + use},
		{pass: legalize.ConvertQuantTypes(), head: half, step: roundTrip},
		{pass: legalize.ConvertQuantOps(), head: half, step: roundTrip},
		{pass: quantize.ToInt(), step: `%q$N = mhlo.uniform_quantize %x$P : (!f) -> !q
			%x$N = mhlo.uniform_dequantize %q$N : (!q) -> !f` + use},
		{pass: quantize.OptimizeIntGraph(), head: `%k = mhlo.constant dense<2> : !m`, step: `%a$N = "mhlo.dot_general"(%m$P, %m0)
			{dot_dimension_numbers = #mhlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>} : (!m, !m) -> !m
			%b$N = "chlo.broadcast_add"(%a$N, %k) : (!m, !m) -> !m
			%m$N = "chlo.broadcast_add"(%b$N, %k) : (!m, !m) -> !m
			"tf.Record"(%m$N) : (!m) -> ()`},
	}
}

func controlAndResources() []workload {
	zeros := ir.Dense(tensor.Zeros(tensor.F32, 4))
	allZeros := func(variables []*passes.Variable) error {
		for _, v := range variables {
			v.Value = zeros
		}
		return nil
	}
	listZeros := func(module *ir.ModuleOp) {
		var values []ir.NamedAttr
		for op := range ir.Walk(module) {
			if handle, ok := op.(*tf.VarHandleOp); ok {
				values = append(values, ir.NamedAttr{Name: handle.SharedName, Value: zeros})
			}
		}
		module.SetExtraAttrs(module.ExtraAttrs().With(passes.VariablesAttr, ir.Dict(values...)))
	}
	return []workload{{
		pass:      passes.FunctionalControlFlowToRegions(),
		step:      `%x$N = "tf.If"(%p, %x$P) {then_branch = @f$N, else_branch = @f$N, is_stateless = true} : (!b, !f) -> !f`,
		functions: `func.func private @f$N(%x: !f) -> !f { return %x : !f }`,
	}, {
		pass: passes.RegionControlFlowToFunctional(),
		step: `%x$N = "tf.IfRegion"(%p) ({ %a = "tf.Neg"(%x$P) : (!f) -> !f "tf.Yield"(%a) : (!f) -> () },
			{ "tf.Yield"(%y) : (!f) -> () }) {is_stateless = true} : (!b) -> !f`,
	}, {
		pass: passes.ResourceOpLifting(), head: openCluster, tail: closeCluster,
		step: `%v$N = "tf.Identity"(%v$P) : (!v) -> !v
			%x$N = "tf.StatefulPartitionedCall"(%v$N, %x$P) {f = @f$N} : (!v, !f) -> !f
			"tf.IfRegion"(%p) ({ "tf.AssignVariableOp"(%v$N, %x$N) : (!v, !f) -> () "tf.Yield"() : () -> () },
			{ "tf.Yield"() : () -> () }) {is_stateless = false} : (!b) -> ()`,
		functions: `func.func private @f$N(%v: !v, %x: !f) -> !f {
			%y = "tf.ReadVariableOp"(%v) : (!v) -> !f "tf.AssignVariableOp"(%v, %x) : (!v, !f) -> () return %y : !f }`,
	}, {
		pass: passes.FreezeVariables(allZeros), annotate: listZeros, head: `%h0 = "tf.VarHandleOp"() {shared_name = "w"} : () -> !v`,
		step: `%w$N = "tf.VarHandleOp"() {shared_name = "w$N"} : () -> !v
			%h$N, %x$N = "tf.StatefulPartitionedCall"(%h$P, %w$N) {f = @f$N} : (!v, !v) -> (!v, !f)`,
		functions: `func.func private @f$N(%h: !v, %w: !v) -> (!v, !f) {
			%x = "tf.ReadVariableOp"(%h) : (!v) -> !f %y = "tf.ReadVariableOp"(%w) : (!v) -> !f return %h, %y : !v, !f }`,
	}, {
		pass: passes.StackOpsDecomposition(), head: `%s0 = "tf.StackV2"(%n) {elem_type = f32} : (!i) -> !s`,
		step: `%s$N = "tf.StatefulPartitionedCall"(%s$P, %x$P) {f = @f$N} : (!s, !f) -> !s
			%x$N = "tf.StackPopV2"(%s$N) : (!s) -> !f`,
		functions: `func.func private @f$N(%s: !s, %x: !f) -> !s { %y = "tf.StackPushV2"(%s, %x) : (!s, !f) -> !f return %s : !s }`,
	}, {
		pass: passes.TensorListOpsDecomposition(), head: `%l0 = "tf.EmptyTensorList"(%e, %n) : (!e, !i) -> !l`,
		step: `%a$N = "tf.PartitionedCall"(%l$P, %x$P) {f = @f$N} : (!l, !f) -> !l
			%l$N, %x$N = "tf.TensorListPopBack"(%a$N, %e) : (!l, !e) -> (!l, !f)`,
		functions: `func.func private @f$N(%l: !l, %x: !f) -> !l { %m = "tf.TensorListPushBack"(%l, %x) : (!l, !f) -> !l return %m : !l }`,
	}}
}

// graphs has updates in the body of a loop, each of which reads the variable of step $P.
func graphs() (all []workload) {
	const (
		loop = `%r = "tf.While"(%x0) {cond = @cond, body = @body, is_stateless = false} : (!f) -> !f
			return }
			func.func private @cond(%x: !f) -> !f { return %x : !f }
			func.func private @body(%x0: !f) -> !f {
			%h0 = "tf.VarHandleOp"() {shared_name = "v0"} : () -> !v`
		update = `%h$N = "tf.VarHandleOp"() {shared_name = "v$N"} : () -> !v
			%r$N = "tf.ReadVariableOp"(%h$P) : (!v) -> !f
			%x$N = "tf.AddV2"(%r$N, %x$P) : (!f, !f) -> !f
			"tf.AssignVariableOp"(%h$N, %x$N) : (!v, !f) -> ()`
		end = "return %x$N : !f }\nfunc.func private @last() {"
	)
	wrapped := graph.FunctionalToExecutor()
	split := rewrite.Pipeline{wrapped, graph.SplitIntoIslandPerOp()}
	ordered := rewrite.Pipeline{split, graph.UpdateControlDependencies()}
	for _, passes := range [][2]rewrite.Pass{
		{nil, wrapped},
		{wrapped, graph.BreakUpIslands()},
		{wrapped, graph.SplitIntoIslandPerOp()},
		{split, graph.UpdateControlDependencies()},
		{ordered, graph.ConvertControlToDataOutputs()},
		{ordered, graph.IslandCoarsening()},
		{split, graph.Pruning()},
		{ordered, graph.ExecutorToFunctional()},
	} {
		all = append(all, workload{prepare: passes[0], pass: passes[1], head: loop, step: update, tail: end})
	}
	return all
}

func devices() []workload {
	const (
		negation = `{ %a = "tf.Neg"(%x$P) : (!f) -> !f tf_device.return %a : !f }`
		member   = `_replication_info = "c", _xla_compile_device_type = "TPU"`
	)
	return []workload{{
		pass: device.ClusterFormation(), step: `%a$N = "tf.Neg"(%x$P) {device = "a"} : (!f) -> !f
			%b$N = "tf.Neg"(%a$N) {device = "b"} : (!f) -> !f
			%c$N = "tf.Neg"(%a$N) : (!f) -> !f
			%x$N = "tf.Sub"(%b$N, %c$N) {device = "c"} : (!f, !f) -> !f`,
	}, {
		pass: device.TPUClusterFormation(), head: `%r0 = "tf.TPUReplicatedInput"(%x0, %y) : (!f, !f) -> !f
			"tf.TPUReplicateMetadata"() {` + member + `, num_replicas = 2} : () -> ()`,
		step: `%r$N = "tf.Neg"(%r$P) {` + member + `} : (!f) -> !f
			%host$N = "tf.Neg"(%r$N) : (!f) -> !f`,
	}, {
		pass: device.ClusterOutlining(), step: `%x$N = "tf_device.cluster"() (` + negation + `) : () -> !f`,
	}, {
		pass: device.TPUShardingIdentification(),
		step: `%x$N = "tf_device.cluster_func"(%x$P) {func = @f$N, num_cores_per_replica = 2} : (!f) -> !f`,
		functions: `func.func private @f$N(%x: !f) -> !f { %a = "tf.Identity"(%x) : (!f) -> !f
			%b = "tf.XlaSharding"(%a) {_XlaSharding = "", sharding = ""} : (!f) -> !f return %b : !f }`,
	}, {
		pass: device.ReplicateInvariantOpHoisting(), head: `tf_device.replicate([%x0, %y] as %i: !f) {n = 2 : i32} {`,
		step: `%x$N = "tf.Neg"(%x$P) : (!f) -> !f
			%own$N = "tf.Sub"(%i, %x$N) : (!f, !f) -> !f`, tail: "tf_device.return }",
	}, {
		pass: device.ReplicateToIsland(device.WholeIslands), head: "tf_executor.graph {", tail: "}",
		step: `%x$N, %rest$N:2 = tf_executor.island { %r:2 = tf_device.replicate {n = 2 : i32} ` + negation + `
			tf_executor.yield %r#0, %r#1 : !f, !f }`,
	}, {
		pass: device.ParallelExecuteToIslands(device.WholeIslands), head: "tf_executor.graph {", tail: "}",
		step: `%x$N, %done$N = tf_executor.island wraps "tf_device.parallel_execute"() ({ tf_device.return }, ` + negation + `) : () -> !f`,
	}, {
		pass: device.LaunchToDeviceAttribute(device.WholeIslands), step: `%x$N = "tf_device.launch"() (` + negation + `) {device = "a"} : () -> !f`,
	}, {
		pass: device.EmbeddingProgramKey(), head: `%none = "tf.Const"() {value = dense<""> : !k} : () -> !k
			"tf_device.launch"() ({`,
		step: `%x$N = "tf.Enqueue"(%none, %x$P) {mini_batch_splits = ""} : (!k, !f) -> !f`,
		tail: `tf_device.return }) {device = "cpu"} : () -> ()
			%key = "tf_device.launch"() ({ %c:2 = "tf._TPUCompileMlir"() {metadata = ""} : () -> (tensor<!tf_type.string>, !k)
			tf_device.return %c#1 : !k }) {device = "cpu"} : () -> !k`,
	}}
}

const (
	openCluster  = `"tf_device.cluster"() ({`
	closeCluster = `tf_device.return }) {allow_soft_placement = true} : () -> ()`
	transfer     = `%a$N = "tf._XlaHostComputeMlir"(%x$P) {send_key = "s$N", recv_key = "r$N"} : (!f) -> !f
		%x$N = "tf.Neg"(%a$N) : (!f) -> !f`
)

func outsideCompilation() []workload {
	const mark = ` {_xla_outside_compilation = "h"} `
	inCluster := func(pass rewrite.Pass, variant, step string) workload {
		return workload{pass: pass, variant: variant, head: openCluster, step: step, tail: closeCluster}
	}
	return []workload{
		inCluster(outside.MarkOps(), "", `%a$N = "tf.Lookup"(%x$P) : (!f) -> !f
			%x$N = "tf.Neg"(%a$N) : (!f) -> !f`),
		inCluster(outside.Extract(), "", `%a$N = "tf.Lookup"(%x$P)`+mark+`: (!f) -> !f
			%x$N = "tf.Neg"(%a$N) : (!f) -> !f`),
		inCluster(outside.Extract(), "+branches", `%x$N = "tf.IfRegion"(%p) ({ %a = "tf.Lookup"(%x$P)`+mark+`: (!f) -> !f
			"tf.Yield"(%a) : (!f) -> () }, { "tf.Yield"(%y) : (!f) -> () }) {is_stateless = false} : (!b) -> !f`),
		inCluster(outside.Extract(), "+dynamic", `%a$N = "tf.Lookup"(%x$P)`+mark+`: (!f) -> !d
			%x$N = "tf.Lookup"(%a$N)`+mark+`: (!d) -> !f`),
		{pass: outside.PrepareForExport(), step: transfer},
	}
}
