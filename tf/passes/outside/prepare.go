package outside

import (
	"context"

	"golang.org/x/exp/slices"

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

// exportHostComputes goes from the last op to the first, as TensorFlow numbers the shape
// functions in that order.
func exportHostComputes(b *builder.Builder, module *ir.ModuleOp) {
	var ops []*tf.XlaHostComputeMlirOp
	for op := range ir.Walk(module) {
		if op, ok := op.(*tf.XlaHostComputeMlirOp); ok && !op.ManualSharding {
			ops = append(ops, op)
		}
	}
	slices.Reverse(ops)
	clashes := 0
	for _, op := range ops {
		exported := &tf.XlaHostComputeOp{Inputs: op.Inputs}
		if op.HostModule != "" {
			graph, err := shapeGraph(op)
			if err != nil {
				b.Fail(ir.Errorf(op, "the shape function: %w", err))
				return
			}
			graph.Name = outline.FreeSymbol(module.Top(), shapeFunctionName, &clashes)
			exported.ShapeGraph = ir.SymbolRef(graph.Name)
			module.Top().Insert(graph, topOf(op, module).NextOp())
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
}

// topOf returns the op of the module's own block that op is in.
func topOf(op ir.Op, module *ir.ModuleOp) ir.Op {
	for op.Block() != module.Top() {
		op = op.ParentOp()
	}
	return op
}
