package outside

import (
	"context"
	"slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/sharding"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/passes/canonical"
	"github.com/tfir/tfir/tf/passes/internal/outline"
)

var _ = rewrite.Register(PrepareForExport(), "give shardings and host transfers the forms that a GraphDef holds")

// PrepareForExport returns the pass "prepare-tpu-computation-for-tf-export". The sharding
// of an argument becomes a [tf.XlaShardingOp], and a [tf.XlaHostComputeMlirOp] without
// manual sharding a [tf.XlaHostComputeOp]. Constants are folded and dead ops removed.
//
// A graph has no order of its own, so each transfer, and each op that holds or calls one,
// names the one before it in [tf.TokenInputsAttr]. That is an error for all but
// TensorFlow's branches and loops with regions, and its calls.
func PrepareForExport() rewrite.Pass {
	return rewrite.NewPass("prepare-tpu-computation-for-tf-export", func(ctx context.Context, module *ir.ModuleOp) error {
		b := builder.New(nil)
		for fn := range module.Funcs() {
			shardArguments(b, fn)
		}
		if exportHostComputes(b, module); b.Err() != nil {
			return b.Err()
		}
		if err := (rewrite.Greedy{Patterns: append(canonical.Folds(), rewrite.ConstantToTheRight()), HoistConstants: true}).Run(ctx, module); err != nil {
			return err
		}
		return chainTransfers(module)
	})
}

// shardArguments moves the shardings of fn's arguments into its body.
func shardArguments(b *builder.Builder, fn *ir.FuncOp) {
	if fn.Body.Entry() == nil {
		return
	}
	b.SetStart(fn.Body.Entry())
	b.SetLoc(fn.Loc())
	fn.ArgAttrs = slices.Clone(fn.ArgAttrs)
	for i, attrs := range fn.ArgAttrs {
		serialized, ok := attrs.Get(sharding.Attr).(ir.StringAttr)
		if !ok {
			continue
		}
		fn.ArgAttrs[i] = attrs.With(sharding.Attr, nil)
		if serialized == "" {
			continue
		}
		arg := fn.Args()[i]
		op := &tf.XlaShardingOp{Forward: tf.Forward{Input: arg}, Sharding: string(serialized)}
		if create(b, op, []*ir.Type{arg.Type()}, ir.NamedAttr{Name: shardingAttr, Value: serialized}); b.Err() == nil {
			arg.ReplaceAllUsesWith(op.Output)
			op.UseAt(0).Set(arg)
		}
	}
	if !slices.ContainsFunc(fn.ArgAttrs, func(attrs ir.DictAttr) bool { return len(attrs) > 0 }) {
		b.Fail(fn.SetAttr("arg_attrs", nil))
	}
}

func exportHostComputes(b *builder.Builder, module *ir.ModuleOp) {
	var shaped []shapedTransfer
	for op := range ir.Walk(module) {
		op, ok := op.(*tf.XlaHostComputeMlirOp)
		if !ok || op.ManualSharding {
			continue
		}
		exported := &tf.XlaHostComputeOp{Inputs: op.Inputs}
		if op.HostModule != "" {
			graph, err := shapeGraph(op)
			if err != nil {
				b.Fail(ir.Errorf(op, "the shape function: %w", err))
				return
			}
			shaped = append(shaped, shapedTransfer{exported, graph})
		}
		for _, v := range op.Outputs {
			exported.Shapes = append(exported.Shapes, shapeOf(v.Type()))
		}
		b.SetBefore(op)
		b.SetLoc(op.Loc())
		create(b, exported, ir.TypesOf(op.Outputs),
			ir.NamedAttr{Name: "send_key", Value: ir.StringAttr(op.SendKey)}, ir.NamedAttr{Name: "recv_key", Value: ir.StringAttr(op.RecvKey)},
			ir.NamedAttr{Name: "cost_estimate_ns", Value: ir.Int(1_000_000)}, ir.NamedAttr{Name: "tpu_core", Value: ir.Int(0)})
		if b.Err() != nil {
			return
		}
		for i, v := range op.Outputs {
			v.ReplaceAllUsesWith(exported.Outputs[i])
		}
		ir.Erase(op)
	}
	addShapeGraphs(module, shaped)
}

// shapedTransfer is a transfer, and the function that tells the shapes of its results.
type shapedTransfer struct {
	op    *tf.XlaHostComputeOp
	graph *ir.FuncOp
}

// addShapeGraphs goes from the last to the first, as TensorFlow numbers them in that order.
func addShapeGraphs(module *ir.ModuleOp, transfers []shapedTransfer) {
	clashes := 0
	for _, t := range slices.Backward(transfers) {
		t.graph.Name = outline.FreeSymbol(module.Top(), shapeFunctionName, &clashes)
		t.op.ShapeGraph = ir.SymbolRef(t.graph.Name)
		module.Top().Insert(t.graph, topOf(t.op, module).NextOp())
	}
}

// topOf returns the op of the module's own block that op is in.
func topOf(op ir.Op, module *ir.ModuleOp) ir.Op {
	for op.Block() != module.Top() {
		op = op.ParentOp()
	}
	return op
}
