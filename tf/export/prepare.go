package export

import (
	"context"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/passes"
	"github.com/tfir/tfir/tf/passes/graph"
	"github.com/tfir/tfir/tf/passes/outside"
)

// prepare makes each function that the roots reach one graph of islands of one op.
func prepare(ctx context.Context, module *ir.ModuleOp, roots []*ir.FuncOp, assets map[string]string) error {
	keepOnly(module, roots)
	if err := nameResources(module); err != nil {
		return err
	}
	if err := embedAssets(ctx, roots, assets); err != nil {
		return err
	}
	var pipeline rewrite.Pipeline
	// This pass changes the keys of transfers, so it is not for those that a graph can already hold.
	if reaches(roots, func(op ir.Op) bool { return op.OpName() == "tf._XlaHostComputeMlir" }) {
		pipeline = append(pipeline, outside.PrepareForExport())
	}
	return append(pipeline,
		passes.RegionControlFlowToFunctional(),
		rewrite.Nest("func.func", rewrite.NewPass("drop-dead-ops", dropDeadOps), graph.FunctionalToExecutor()),
		graph.BreakUpIslands(),
	).Run(ctx, module)
}

// keepOnly erases the functions that the roots do not need, whose faults then do no harm.
func keepOnly(module *ir.ModuleOp, roots []*ir.FuncOp) {
	needed := map[*ir.FuncOp]bool{}
	for _, fn := range append(referredFrom(roots), roots...) {
		needed[fn] = true
	}
	for fn := range module.Funcs() {
		if !needed[fn] {
			ir.Erase(fn)
		}
	}
}

func reaches(roots []*ir.FuncOp, wanted func(ir.Op) bool) bool {
	return slices.ContainsFunc(append(referredFrom(roots), roots...), func(fn *ir.FuncOp) bool {
		for op := range ir.Walk(fn) {
			if wanted(op) {
				return true
			}
		}
		return false
	})
}

// nameResources gives a shared name to each variable and table that goes by its node's,
// because the initializer has a node of its own for it, under another name.
func nameResources(module *ir.ModuleOp) error {
	for op := range ir.Walk(module) {
		_, isVariable := op.(*tf.VarHandleOp)
		shared, _ := op.Attr("shared_name").(ir.StringAttr)
		if name := nameAt(op.Loc()); (isVariable || op.Info().HasAttr("use_node_name_sharing")) && shared == "" && name != "" {
			if err := op.SetAttr("shared_name", ir.StringAttr(name)); err != nil {
				return ir.Blame(op, err)
			}
		}
	}
	return nil
}

// dropDeadOps keeps ops that nothing needs from looking like the graph's outputs.
func dropDeadOps(_ context.Context, fn *ir.FuncOp) error {
	for _, block := range fn.Body.Blocks() {
		for end := block.Last(); end.PrevOp() != nil; {
			if op := end.PrevOp(); ir.IsDead(op) {
				ir.Erase(op)
			} else {
				end = op
			}
		}
	}
	return nil
}
