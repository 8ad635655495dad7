package optimize

import (
	"context"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
)

// Check is an op without results whose only effect is to fail on bad operands.
type Check interface {
	ir.Evaluator
	// Passes builds bools that are all true only if Eval would succeed.
	Passes(b *builder.Builder) *ir.Value
}

// AssumeChecks returns the pass that assumes that fn's checks pass, as far as its first lasting
// effect. Kernels can tell that faster than the ops that explain a failure. inPlan says which
// ops have their regions compiled with fn.
func AssumeChecks(fn *ir.FuncOp, inPlan func(ir.Op) bool) rewrite.Pass {
	return speculation("assume-checks", fn, inPlan, func(b *builder.Builder, op ir.Op) ([]*ir.Value, bool) {
		check, ok := op.(Check)
		if ok = ok && fuse.HasNativeOperands(op); ok {
			fuse.Assume(b, check.Passes(b))
		}
		return nil, ok
	})
}

// SkipHoles is like [AssumeChecks]. It assumes that the weights of transposed convolutions are
// finite, and must come before [fuse.Preparations] spell out their holes.
func SkipHoles(fn *ir.FuncOp, inPlan func(ir.Op) bool) rewrite.Pass {
	return speculation("skip-holes", fn, inPlan, func(b *builder.Builder, op ir.Op) ([]*ir.Value, bool) {
		convolution, ok := op.(*mhlo.ConvolutionOp)
		if !ok {
			return nil, false
		}
		result := fuse.ConvolveByPhases(b, convolution)
		return []*ir.Value{result}, result != nil
	})
}

// Speculate is like [AssumeChecks]. It assumes that convolutions meet only finite numbers, that
// no angle is huge, and that screening rules out most items of a search.
func Speculate(fn *ir.FuncOp, inPlan func(ir.Op) bool) rewrite.Pass {
	return speculation("speculate", fn, inPlan, func(b *builder.Builder, op ir.Op) ([]*ir.Value, bool) {
		switch op := op.(type) {
		case *mhlo.ConvolutionOp:
			result := winograd(b, op)
			return []*ir.Value{result}, result != nil
		case *mhlo.SineOp, *mhlo.CosineOp:
			_, cosine := op.(*mhlo.CosineOp)
			result := fuse.OfNearAngles(b, op.OperandAt(0), cosine)
			return []*ir.Value{result}, result != nil
		case *mhlo.TopKOp:
			results := screen(b, op)
			return results, results != nil
		}
		return nil, false
	})
}

// speculation returns a pass that lets replace build the usual case of each op, until a run could
// not start again.
func speculation(name string, fn *ir.FuncOp, inPlan func(ir.Op) bool, replace func(*builder.Builder, ir.Op) ([]*ir.Value, bool)) rewrite.Pass {
	b := builder.New(nil)
	var visit func(block *ir.Block)
	visit = func(block *ir.Block) {
		for op := range block.Ops() {
			if !isRepeatable(op) {
				return
			}
			b.SetBefore(op)
			b.SetLoc(op.Loc())
			if results, ok := replace(b, op); ok {
				for i, v := range results {
					op.ResultAt(i).ReplaceAllUsesWith(v)
				}
				ir.Erase(op)
				continue
			}
			if regions := op.AllRegions(); len(regions) > 0 && inPlan(op) {
				for _, region := range regions {
					visit(region.Entry())
				}
			}
		}
	}
	return rewrite.NewPass(name, func(context.Context, ir.Op) error {
		visit(fn.Body.Entry())
		return b.Err()
	})
}

// isRepeatable reports whether running op twice is as good as running it once.
func isRepeatable(op ir.Op) bool {
	for inner := range ir.Walk(op) {
		_, checks := inner.(Check)
		_, assumes := inner.(*fuse.AssumeOp)
		if !checks && !assumes && !inner.Info().Has(ir.Terminator) && !inner.Info().Has(ir.PureIfRegionsAre) && ir.EffectsOf(inner)&^ir.Reads != 0 {
			return false
		}
	}
	return true
}
