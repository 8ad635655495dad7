package executor

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/dialect/quant"
	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/executor/internal/optimize"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/preempt"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/mhlo/chlo"
	"github.com/tfir/tfir/mhlo/jax"
	"github.com/tfir/tfir/mhlo/quantize"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// foldLimit lets folding make no tensor that is larger than its operands, bar
// shapes: a broadcast costs nothing in a kernel, and memory traffic once it is spelled out.
const foldLimit = 64

// Patterns are made once, as segments may be specialized on every run.
var (
	lowerings    = sync.OnceValue(func() []rewrite.Pattern { return append(chlo.Lowerings(), jax.Lowerings()...) })
	preparations = sync.OnceValue(fuse.Preparations)
	improvements = sync.OnceValue(optimize.Patterns)
	pairs        = sync.OnceValue(optimize.Pairs)
	splits       = sync.OnceValue(fuse.Splits)
)

// specialize compiles the function for what its keys say of args. It keeps those
// whose values count.
func (p *Program) specialize(ctx context.Context, args []*tensor.Tensor) (*plan, error) {
	ctx = preempt.Punctual(ctx)
	fn, _ := copyFunc(p.fn)
	b, values := builder.New(nil), make([]*tensor.Tensor, len(args))
	for i, param := range fn.Args() {
		if t := param.Type(); t.IsTensor() && p.keys[i] != byType {
			if err := checkQuantized(args[i], t); err != nil {
				return nil, fault.Errorf(fault.ErrBadInput, "argument %d %w", i, err)
			}
			param.SetType(t.WithDims(args[i].Shape()...))
		}
		if p.keys[i] == byValue {
			b.SetStart(fn.Body.Entry())
			values[i] = args[i]
			param.ReplaceAllUsesWith(builder.Create(b, &mhlo.ConstantOp{Value: ir.Dense(values[i])}, param.Type()).Result)
		}
	}
	fn.UpdateType()
	var plan *plan
	err := p.vault.open(func() (err error) {
		if err = p.prepare(ctx, fn); err == nil {
			plan, err = p.planInRoom(ctx, fn, p.fn)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	plan.params = ir.TypesOf(p.fn.Args())
	for i, arg := range args {
		if p.keys[i] != byType {
			plan.params[i] = ir.TypeOf(arg)
		}
	}
	if slices.Contains(p.keys, byValue) {
		plan.values = values
	}
	if !p.assumesNothing {
		twin := p.twin()
		twin.assumesNothing = true
		p.exact.CompareAndSwap(nil, twin)
		plan.exact = p.exact.Load()
	}
	return plan, nil
}

// prepare begins the compilation of fn, which has static arguments and a module of its own, and changes it.
func (s settings) prepare(ctx context.Context, fn *ir.FuncOp) error {
	return s.preparation(fn).Run(ctx, fn.ParentOp())
}

func (s settings) planPrepared(ctx context.Context, fn *ir.FuncOp) (*plan, error) {
	if d := s.findDivision(fn); d != nil {
		return s.planParts(ctx, fn, d)
	}
	return s.planWhole(ctx, fn)
}

// planWhole finishes the compilation of a prepared function.
func (s settings) planWhole(ctx context.Context, fn *ir.FuncOp) (*plan, error) {
	if err := s.optimization(fn).Run(ctx, fn.ParentOp()); err != nil {
		return nil, err
	}
	s.listing.function(fn)
	return newPlan(ctx, fn, s)
}

// checkQuantized reports what keeps t from being the stored integers of a quantized type.
func checkQuantized(t *tensor.Tensor, want *ir.Type) error {
	q, ok := quant.Of(want)
	if !ok {
		return nil
	}
	if err := checkTensor(t, quantize.StorageType(want)); err != nil {
		return err
	}
	if err := q.VerifyTensor(want.WithDims(t.Shape()...)); err != nil {
		return fmt.Errorf("does not fit: %w", err)
	}
	return nil
}

// preparation returns what brings fn, which has static arguments, into the forms that have code.
func (s settings) preparation(fn *ir.FuncOp) rewrite.Pipeline {
	var passes rewrite.Pipeline
	if s.lower != nil {
		passes = append(passes, rewrite.NewPass(s.lower.Name(), func(ctx context.Context, root ir.Op) error {
			lower := s.lower.Run
			if interpreter, ok := s.lower.(Interpreter); ok {
				lower = interpreter.LowerStatic
			}
			err := lower(ctx, root)
			if left, ok := errors.AsType[*rewrite.ConversionError](err); ok {
				return s.postpone(ctx, fn, left)
			}
			return err
		}))
	}
	passes = append(passes,
		rewrite.Inliner{IgnoreMarks: true},
		rewrite.NewPass("lower-quantized", lowerQuantized),
		simplify(lowerings()),
		// Shapes that were unknown may have turned out not to fit together.
		rewrite.NewPass("verify", func(_ context.Context, root ir.Op) error { return ir.Verify(root) }),
		rewrite.NewPass("cut-nests", func(context.Context, ir.Op) error { return s.cutNests(fn) }),
		rewrite.NewPass("segment", func(context.Context, ir.Op) error { return s.segment(fn, nil) }),
	)
	if s.backend == nil {
		return append(passes, simplify(portablePreparations()))
	}
	if s.assumesNothing {
		return append(passes, simplify(preparations()), rewrite.CSE())
	}
	return append(passes, optimize.SkipHoles(fn, hasInnerPlans), simplify(preparations()), rewrite.CSE(), optimize.AssumeChecks(fn, hasInnerPlans))
}

// optimization returns what makes a prepared function ready for planning.
func (s settings) optimization(fn *ir.FuncOp) rewrite.Pipeline {
	var passes rewrite.Pipeline
	if s.backend != nil {
		if !s.assumesNothing {
			passes = append(passes, optimize.Speculate(fn, hasInnerPlans))
		}
		patterns := improvements()
		if !s.unfused {
			patterns = append(slices.Clip(patterns), pairs()...)
		}
		passes = append(passes, rewrite.Greedy{Patterns: patterns, FoldLimit: foldLimit}.Pass("optimize"), simplify(splits()))
	}
	return append(passes, rewrite.CSE(), s.lowerToRoutines(fn))
}

// lowerQuantized leaves a program only integers in place of quantized types, if it has
// any. Shapes are refined first, as they decide how products are summed.
func lowerQuantized(ctx context.Context, root ir.Op) error {
	if !quantize.Uses(root) {
		return nil
	}
	return rewrite.Pipeline{simplify(nil), quantize.ForExecution()}.Run(ctx, root)
}

// simplify returns canonicalization together with further patterns.
func simplify(patterns []rewrite.Pattern) rewrite.Pass {
	return rewrite.Greedy{Patterns: append(rewrite.Canonicalizations(), patterns...), FoldLimit: foldLimit}.Pass("simplify")
}
