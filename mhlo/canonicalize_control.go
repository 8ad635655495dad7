package mhlo

import (
	"errors"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/pattern"
	"github.com/tfir/tfir/rewrite"
)

// controlPatterns simplify branches, loops and tuples.
func controlPatterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.For("if-constant", ifConstant),
		rewrite.For("case-constant", caseConstant),
		rewrite.For("while-false", whileFalse),
		rewrite.For("while-invariants", rewrite.DropInvariants[*WhileOp]),
		rewrite.For("refine-while", refineWhile),
		elementOfTuple(),
		rewrite.For("tuple-of-elements", tupleOfElements),
	}
}

func ifConstant(op *IfOp, rw *rewrite.Rewriter) error {
	pred, ok := splatOf(op.Pred)
	if !ok {
		return rw.Skip("the predicate is not a constant")
	}
	branch := op.Else
	if pred.IntAt(0) != 0 {
		branch = op.Then
	}
	return rw.Replace(op, rw.InlineBlock(branch.Entry())...)
}

func caseConstant(op *CaseOp, rw *rewrite.Rewriter) error {
	index, ok := splatOf(op.Index)
	if !ok {
		return rw.Skip("the index is not a constant")
	}
	return rw.Replace(op, rw.InlineBlock(op.branchAt(index).Entry())...)
}

// whileFalse removes a loop whose body never runs.
func whileFalse(op *WhileOp, rw *rewrite.Rewriter) error {
	cond := op.Cond.Entry()
	if holds, ok := splatOf(cond.Last().OperandAt(0)); !ok || holds.IntAt(0) != 0 {
		return rw.Skip("the condition may hold")
	}
	rw.InlineBlock(cond, op.Operands...) // it runs once, and may have effects
	return rw.Replace(op, op.Operands...)
}

// without returns the items that are not dropped.
func without[T any](items []T, dropped []bool) []T {
	var kept []T
	for i, item := range items {
		if !dropped[i] {
			kept = append(kept, item)
		}
	}
	return kept
}

// replaceByFewer creates fewer, which is op without the dropped results, in its place.
// The value at the same index of standIns replaces a dropped result.
func replaceByFewer(rw *rewrite.Rewriter, op, fewer ir.Op, dropped []bool, standIns []*ir.Value) error {
	builder.Create(rw.Builder, fewer, ir.TypesOf(without(op.AllResults(), dropped))...).SetExtraAttrs(op.ExtraAttrs())
	values, kept := slices.Clone(standIns), fewer.AllResults()
	for i := range values {
		if !dropped[i] && len(kept) > 0 {
			values[i], kept = kept[0], kept[1:]
		}
	}
	return rw.Replace(op, values...)
}

// refineWhile gives a loop's state the types of its operands, as far as the body keeps
// them. It supposes that the body keeps all, and gives up each dimension that the body
// then turns out to change, since a loop may grow a tensor.
func refineWhile(op *WhileOp, rw *rewrite.Rewriter) error {
	declared, supposed := ir.TypesOf(op.Body.Entry().Args()), ir.TypesOf(op.Operands)
	for last := []*ir.Type(nil); ; {
		for i, t := range supposed {
			if t.Ranked() {
				t = t.WithDims(t.Dims()...) // a bound might be raised without end
			}
			met, ok := ir.Meet(declared[i], t)
			if !ok {
				return rw.Skip("operand %d does not fit the body", i)
			}
			supposed[i] = met
		}
		if slices.Equal(supposed, declared) {
			return rw.Skip("the state's types are as specific as they can be")
		}
		if slices.Equal(supposed, last) {
			break
		}
		next, err := typesAfterBody(rw, op, supposed)
		if last = supposed; err == nil {
			supposed, err = joinAll(last, next)
		}
		if err != nil {
			return rw.Skip("%v", err)
		}
	}
	for i, t := range supposed {
		rw.SetType(op.Cond.Entry().Args()[i], t)
		rw.SetType(op.Body.Entry().Args()[i], t)
	}
	return nil
}

// typesAfterBody returns what a copy of the loop's body yields for a state of the given types.
func typesAfterBody(rw *rewrite.Rewriter, op *WhileOp, state []*ir.Type) ([]*ir.Type, error) {
	ctx, affordable := rewrite.Trial(rw.Context(), op)
	if !affordable {
		return nil, errors.New("finding the state's types would take too long")
	}
	trial := ir.Clone(op, nil)
	defer ir.Erase(trial)
	for i, arg := range trial.Body.Entry().Args() {
		arg.SetType(state[i])
	}
	err := rewrite.Greedy{Patterns: Canonicalizations()}.Run(ctx, trial)
	return ir.TypesOf(trial.Body.Entry().Last().AllOperands()), err
}

func elementOfTuple() rewrite.Pattern {
	tuple := pattern.Op[*TupleOp]()
	element := pattern.Op[*GetTupleElementOp](tuple)
	return gives("element-of-tuple", element, func(m *pattern.Match) *ir.Value { return tuple.In(m).Operands[element.In(m).Index] })
}

// tupleOfElements is for a tuple that was taken apart and put together as it was.
func tupleOfElements(op *TupleOp, rw *rewrite.Rewriter) error {
	var whole *ir.Value
	for i, v := range op.Operands {
		element, ok := v.Def().(*GetTupleElementOp)
		if !ok || element.Index != i || i > 0 && element.Operand != whole {
			return rw.Skip("operand %d is not that element of one tuple", i)
		}
		whole = element.Operand
	}
	if whole == nil {
		return rw.Skip("the tuple is empty")
	}
	return forward(rw, op, whole)
}
