package legalize

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/passes"
)

// settleControlFlow applies the lowerings of all but branches and loops, while it finds
// the types of those and turns the lists that they carry into buffers. Each of the three
// makes way for the others.
func settleControlFlow(ctx context.Context, root ir.Op, lowerings []rewrite.Pattern) error {
	// What a loop does not change must be out of its state before its types are looked for.
	plumbing := append(passes.SimplifyRegions(), patternsOf(graphRules, controlRules)...)
	if err := (rewrite.Greedy{Patterns: plumbing, FoldLimit: foldLimit}).Run(ctx, root); err != nil {
		return err
	}
	r := &loopRefiner{tried: map[ir.Op][]*ir.Type{}}
	r.patterns = deferFailures(slices.Concat(passes.SimplifyRegions(), lowerings, []rewrite.Pattern{
		rewrite.RefineTypes(),
		rewrite.For("refine-loop", r.refine),
		passes.DecomposeLists(func(b *builder.Builder, index *ir.Value, name string, limit int) { checkRange(b, index, name, limit) }),
	}))
	if err := (rewrite.Greedy{Patterns: r.patterns, FoldLimit: foldLimit}).Run(ctx, root); err != nil {
		return err
	}
	sinkEmptyLists(root)
	return nil
}

func contains(root ir.Op, wanted func(ir.Op) bool) bool {
	for op := range ir.Walk(root) {
		if wanted(op) {
			return true
		}
	}
	return false
}

// hasFlow reports whether op is work for [settleControlFlow].
func hasFlow(op ir.Op) bool {
	switch op.(type) {
	case *tf.TensorArrayV3Op, *tf.StackV2Op:
		return true
	}
	return tf.HasControlRegions(op) || op.NumResults() > 0 && tf.IsVariant(op.ResultAt(0).Type())
}

// sinkEmptyLists makes each list that is left just before the loop that fills it, so that
// if the loop waits for shapes, the two are compiled together.
func sinkEmptyLists(root ir.Op) {
	for op := range ir.Walk(root) {
		if loop, ok := op.(*tf.WhileRegionOp); ok {
			for _, v := range loop.Input {
				if maker, ok := v.Def().(*tf.TensorListReserveOp); ok && v.HasOneUse() && maker.Block() == loop.Block() {
					loop.Block().Insert(maker, loop)
				}
			}
		}
	}
}

// loopRefiner gives a loop's state the types of its operands, as far as the body keeps
// them. It supposes that the body keeps all, lowers a copy to see, and gives up each
// dimension that turns out to change.
type loopRefiner struct {
	patterns []rewrite.Pattern
	tried    map[ir.Op][]*ir.Type // the types of each loop's inputs when it was last looked at
}

func (r *loopRefiner) refine(op *tf.WhileRegionOp, rw *rewrite.Rewriter) error {
	declared, supposed := ir.TypesOf(op.Body.Entry().Args()), ir.TypesOf(op.Input)
	if slices.Equal(declared, supposed) || ir.HasDynamicInputs(op) || slices.Equal(r.tried[op], ir.TypesOf(ir.Inputs(op))) {
		return rw.Skip("nothing more is known about the loop's state")
	}
	r.tried[op] = ir.TypesOf(ir.Inputs(op))
	for i, t := range supposed {
		if supposed[i], _ = ir.Meet(declared[i], t); supposed[i] == nil {
			return fmt.Errorf("operand %d has type %v, want %v", i, t, declared[i])
		}
	}
	for !slices.Equal(supposed, declared) {
		ctx, affordable := rewrite.Trial(rw.Context(), op)
		if !affordable {
			return rw.Skip("finding the state's types would take too long")
		}
		body, standIns, err := r.lowerCopy(ctx, op, supposed)
		if err != nil {
			return err
		}
		kept := true
		for i, v := range body.Entry().Last().AllOperands() {
			if t, ok := ir.Join(supposed[i], v.Type()); ok {
				if t, ok = ir.Meet(declared[i], t); ok && t != supposed[i] {
					supposed[i], kept = t, false
				}
			}
		}
		if kept {
			return adopt(op, rw, body, standIns)
		}
	}
	return rw.Skip("the state's types are as specific as they can be")
}

// adopt gives a loop the lowered copy of its body, so that nested loops are not lowered
// twice for each that is around them.
func adopt(op *tf.WhileRegionOp, rw *rewrite.Rewriter, body *ir.Region, standIns [][2]*ir.Value) error {
	for _, pair := range standIns {
		pair[0].ReplaceAllUsesWith(pair[1])
	}
	for i, arg := range body.Entry().Args() {
		rw.SetType(op.Cond.Entry().Args()[i], arg.Type())
	}
	if err := rw.EraseBlock(op.Body.Entry()); err != nil {
		return err
	}
	return rw.Modify(op, func() { op.Body = body.Take() })
}

// trialOp holds a copy of a loop's body, from which no pattern can reach into the program.
type trialOp struct {
	ir.Operation
	Body *ir.Region
}

var _ = ir.Define[trialOp]("tfir.trial", ir.Isolated)

// lowerCopy returns the loop's body as it is lowered for a state of the given types, and
// each value that it uses in the place of an outer one, with that one.
func (r *loopRefiner) lowerCopy(ctx context.Context, op *tf.WhileRegionOp, state []*ir.Type) (_ *ir.Region, standIns [][2]*ir.Value, _ error) {
	var copies ir.Mapping
	var constants []ir.Op
	for _, v := range ir.Captures(op) {
		if isConstant(v) {
			constants = append(constants, ir.Clone(v.Def(), &copies))
		} else {
			copies.Set(v, ir.NewBlock(v.Type()).Args()[0])
			standIns = append(standIns, [2]*ir.Value{copies.Get(v), v})
		}
	}
	trial := &trialOp{Body: op.Body.Clone(&copies)}
	body := trial.Body.Entry()
	for _, constant := range constants {
		body.Insert(constant, body.First())
	}
	for i, arg := range body.Args() {
		arg.SetType(state[i])
	}
	err := ir.Init(trial, op.Loc())
	if err == nil {
		err = rewrite.Greedy{Patterns: r.patterns, FoldLimit: foldLimit}.Run(ctx, trial)
	}
	return trial.Body, standIns, err
}

// FailOp stands for an op that is bound to fail, in a branch or loop that may never run it.
type FailOp struct {
	ir.Operation
	Message string      `ir:"message"`
	Results []*ir.Value `ir:"result"`
}

var _ = ir.Define[FailOp]("tfir.fail", ir.ExplicitTypes)

func (op *FailOp) Eval(*ir.Env, []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return nil, errors.New(op.Message)
}

// deferFailures makes an error that the patterns find within a branch or loop a [FailOp].
func deferFailures(patterns []rewrite.Pattern) []rewrite.Pattern {
	patterns = slices.Clone(patterns)
	for i, p := range patterns {
		patterns[i] = p.OnError(func(op ir.Op, rw *rewrite.Rewriter, err error) error {
			if !mayNotRun(op) || rw.Context().Err() != nil {
				return err
			}
			if located, ok := errors.AsType[*ir.Error](err); ok {
				err = located.Err // the new op has the location
			}
			failure := &FailOp{Message: op.OpName() + ": " + err.Error()}
			return rw.Replace(op, builder.Create(rw.Builder, failure, ir.TypesOf(op.AllResults())...).Results...)
		})
	}
	return patterns
}

func mayNotRun(op ir.Op) bool {
	if op.Block() == nil || op.Info().Has(ir.Terminator) {
		return false
	}
	switch op.ParentOp().(type) {
	case *mhlo.IfOp, *mhlo.CaseOp, *mhlo.WhileOp, *trialOp:
		return true
	}
	return tf.HasControlRegions(op.ParentOp())
}

// dropCountedChecks removes the check of an index that a loop counts up from a constant
// for as long as it is below another.
func dropCountedChecks() rewrite.Pattern {
	return rewrite.For("drop-counted-checks", func(op *CheckRangeOp, rw *rewrite.Rewriter) error {
		counter := op.Values
		loop, ok := counter.Block().ParentOp().(*mhlo.WhileOp)
		if !ok || counter.Def() != nil || counter.Block() != loop.Body.Entry() || len(op.Limits) != 1 {
			return rw.Skip("the operand is not part of a loop's state")
		}
		i := counter.Index()
		first, known := smallConstant(loop.Operands[i])
		next, adds := loop.Body.Entry().Last().OperandAt(i).Def().(*mhlo.AddOp)
		if !known || first < 0 || !adds || next.LHS != counter {
			return rw.Skip("the operand does not count from a constant")
		}
		cond := loop.Cond.Entry()
		if step, known := smallConstant(next.RHS); !known || step < 0 || !impliesBelow(cond.Last().OperandAt(0), cond.Args()[i], op.Limits[0]) {
			return rw.Skip("the operand may leave the range")
		}
		return rw.Erase(op)
	})
}

// smallConstant returns the value of a constant scalar of which any two can be added.
func smallConstant(v *ir.Value) (int, bool) {
	if t := v.Type(); t != ir.Tensor(tensor.I32) && t != ir.Tensor(tensor.I64) || !isConstant(v) {
		return 0, false
	}
	n := ints(v)[0]
	return n, n < 1<<30
}

// impliesBelow reports whether x is below limit whenever holds is true.
func impliesBelow(holds, x *ir.Value, limit int) bool {
	pending, seen := []*ir.Value{holds}, map[*ir.Value]bool{}
	for i := 0; i < len(pending); i++ {
		switch op := pending[i].Def().(type) {
		case *mhlo.AndOp:
			if !seen[op.Result] {
				pending, seen[op.Result] = append(pending, op.LHS, op.RHS), true
			}
		case *mhlo.CompareOp:
			if bound, known := smallConstant(op.RHS); known && op.LHS == x && op.Direction == mhlo.LT && bound <= limit {
				return true
			}
		}
	}
	return false
}
