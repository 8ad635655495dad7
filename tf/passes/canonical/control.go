package canonical

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// controlPatterns returns the patterns for branches and loops.
func controlPatterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.For("tf-if-to-call", ifToCall),
		rewrite.For("tf-case-to-call", caseToCall),
		rewrite.For("tf-inline-branch", inlineBranch).WithBenefit(2),
		rewrite.For("tf-outer-results", outerResults[*tf.IfRegionOp](anyResult)),
		rewrite.For("tf-outer-results", outerResults[*tf.CaseRegionOp](anyResult)),
		rewrite.For("tf-while-invariants", rewrite.DropInvariants[*tf.WhileRegionOp]),
		rewrite.For("tf-to-bool", toBool),
	}
}

// truth returns the value of a constant scalar bool.
func truth(v *ir.Value) (holds, known bool) {
	value, ok := ir.DenseValue(v)
	if !ok || value.Type() != ir.Tensor(tensor.Bool) || !value.Known() {
		return false, false
	}
	return tensor.Data[bool](value.Tensor())[0], true
}

func ifToCall(op *tf.IfOp, rw *rewrite.Rewriter) error {
	switch holds, known := truth(op.Cond); {
	case !known:
		return rw.Skip("the condition is not a constant")
	case holds:
		return call(heir{rw, op}, op.ThenBranch, op.Input)
	}
	return call(heir{rw, op}, op.ElseBranch, op.Input)
}

func caseToCall(op *tf.CaseOp, rw *rewrite.Rewriter) error {
	index, known := ints(op.BranchIndex)
	if !known || op.BranchIndex.Type().Rank() != 0 || len(op.Branches) == 0 {
		return rw.Skip("the index is not a constant")
	}
	return call(heir{rw, op}, op.Branches[min(uint(index[0]), uint(len(op.Branches)-1))], op.Input)
}

// call replaces a branch by a call that has effects if the branch may.
func call(h heir, callee ir.SymbolRef, args []*ir.Value) error {
	attrs := attr("f", callee)
	for _, name := range []string{"config", "config_proto", "executor_type"} {
		attrs = attrs.With(name, ir.StringAttr(""))
	}
	if ir.EffectsOf(h.of) == 0 {
		return h.become("tf.PartitionedCall", attrs, args...)
	}
	return h.become("tf.StatefulPartitionedCall", attrs, args...)
}

func inlineBranch(op *tf.IfRegionOp, rw *rewrite.Rewriter) error {
	switch holds, known := truth(op.Cond); {
	case !known:
		return rw.Skip("the condition is not a constant")
	case holds:
		return replaceCast(rw, op, rw.InlineBlock(op.Then.Entry()))
	}
	return replaceCast(rw, op, rw.InlineBlock(op.Else.Entry()))
}

// outerResults drops each selected result for which all of an op's regions yield one value from outside.
func outerResults[T ir.Op](selected func(*ir.Value) bool) func(T, *rewrite.Rewriter) error {
	return func(op T, rw *rewrite.Rewriter) error { return dropOuterResults(op, rw, selected) }
}

func anyResult(*ir.Value) bool { return true }

func dropOuterResults(op ir.Op, rw *rewrite.Rewriter, selected func(*ir.Value) bool) error {
	regions := op.AllRegions()
	results := regions[0].Entry().Last().AllOperands()
	var kept []int
	for i, v := range results {
		differs := func(r *ir.Region) bool { return r.Entry().Last().OperandAt(i) != v || r.Contains(v.Block()) }
		if v.Type() != op.ResultAt(i).Type() || !selected(op.ResultAt(i)) || slices.ContainsFunc(regions, differs) {
			kept = append(kept, i)
		}
	}
	if len(kept) == len(results) {
		return rw.Skip("every result comes from inside")
	}
	for _, region := range regions {
		if err := rw.SetYielded(region.Entry(), intlist.Pick(region.Entry().Last().AllOperands(), kept)); err != nil {
			return err
		}
	}
	narrower, err := rw.Rebuild(op, op.AllOperands(), ir.TypesOf(intlist.Pick(op.AllResults(), kept)))
	if err != nil {
		return err
	}
	for n, i := range kept {
		results[i] = narrower.ResultAt(n)
	}
	return rw.Replace(op, results...)
}

func toBool(op *tf.ToBoolOp, rw *rewrite.Rewriter) error {
	switch t := op.Input.Type(); {
	case !t.Static() || t.DType() == tensor.Invalid:
		return rw.Skip("the shape of the operand is not known")
	case t.Rank() > 0:
		return rw.Replace(op, constant(rw, ir.Dense(tensor.Scalar(t.Len() > 0))))
	case t.DType() == tensor.Bool:
		return rw.Replace(op, op.Input)
	default:
		return heir{rw, op}.become("tf.NotEqual", attr(shapeError, ir.BoolAttr(true)), op.Input, constant(rw, ir.Dense(tensor.Zeros(t.DType()))))
	}
}
