package passes

import (
	"context"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

var _ = rewrite.Register(FunctionalControlFlowToRegions(), "give tf.If, tf.Case and tf.While regions that call their functions")

// FunctionalControlFlowToRegions returns the pass "tf-functional-control-flow-to-regions".
// It replaces each [tf.Functional] op by one whose regions hold a call each, with casts
// and [tf.ToBoolOp] where types need them. The device and the attributes that begin
// with an underscore are kept.
func FunctionalControlFlowToRegions() rewrite.Pass {
	return rewrite.NewPass("tf-functional-control-flow-to-regions", func(_ context.Context, root ir.Op) error {
		for op := range ir.Walk(root) {
			if functional, ok := op.(tf.Functional); ok {
				if err := toRegions(functional); err != nil {
					return ir.Blame(op, err)
				}
			}
		}
		return nil
	})
}

func toRegions(op tf.Functional) error {
	if err := op.(ir.SymbolUser).VerifySymbols(); err != nil {
		return err
	}
	b := builder.New(nil)
	at(b, op)
	call := func(name ir.SymbolRef, args []*ir.Value) []*ir.Value {
		fn, _ := ir.Resolve[*ir.FuncOp](op, name)
		args = slices.Clone(args)
		for i, t := range fn.Type.Inputs() {
			if args[i].Type() != t {
				args[i] = cast(b, args[i], t)
			}
		}
		return builder.Create(b, &ir.CallOp{Callee: name, Operands: args}, fn.Type.Results()...).Results
	}
	branch := func(name ir.SymbolRef) *ir.Region {
		return b.Region(nil, func([]*ir.Value) { yield(b, call(name, op.Arguments())...) })
	}

	var regional ir.Op
	switch op := op.(type) {
	case *tf.IfOp:
		regional = &tf.IfRegionOp{
			Cond: toBool(b, op.Cond), IsStateless: op.IsStateless, Then: branch(op.ThenBranch), Else: branch(op.ElseBranch),
			ThenFuncName: string(op.ThenBranch), ElseFuncName: string(op.ElseBranch),
		}
	case *tf.CaseOp:
		choice := &tf.CaseRegionOp{BranchIndex: op.BranchIndex, IsStateless: op.IsStateless}
		for _, name := range op.Branches {
			choice.Branches = append(choice.Branches, branch(name))
		}
		regional = choice
	case *tf.WhileOp:
		// The operands' types would claim that no trip changes a shape.
		body, _ := ir.Resolve[*ir.FuncOp](op, op.Body)
		state := body.Type.Inputs()
		regional = &tf.WhileRegionOp{
			Input: op.Input, Loop: op.Loop,
			Cond: b.Region(state, func(args []*ir.Value) {
				if holds := call(op.Cond, args); len(holds) == 1 {
					yield(b, toBool(b, holds[0]))
				}
			}),
			Body: b.Region(state, func(args []*ir.Value) { yield(b, call(op.Body, args)...) }),
		}
	}
	builder.Create(b, regional, ir.TypesOf(op.AllResults())...)
	if loop, ok := op.(*tf.WhileOp); ok {
		spellOut(b, regional, "parallel_iterations", ir.Int(loop.ParallelIterations))
	}
	if err := b.Err(); err != nil {
		return err
	}
	copyAnnotations(op, regional)
	for i, result := range op.AllResults() {
		result.ReplaceAllUsesWith(regional.ResultAt(i))
	}
	ir.Erase(op)
	return nil
}

func toBool(b *builder.Builder, v *ir.Value) *ir.Value {
	if want := ir.Tensor(tensor.Bool); v.Type() != want {
		return builder.Create(b, &tf.ToBoolOp{Input: v}, want).Output
	}
	return v
}
