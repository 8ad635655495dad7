// Package legalize lowers TensorFlow's ops to MHLO.
//
// The lowerings are ordinary patterns. They run from the top down with folding, so
// that when a function's arguments have static types, each replacement gives the
// next op its operands' shapes, and arithmetic on shapes becomes constants.
// Elementwise ops, reductions and matrix products also lower with dimensions unknown.
//
// An op whose shapes or constant operands are not known is declined, with that as
// the reason. What TensorFlow's CPU kernel would refuse is an error at the op or,
// if it depends on the data, a [Check] in the program.
package legalize

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"reflect"
	"sync"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/mhlo/chlo"
	"github.com/tfir/tfir/mhlo/jax"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/passes"
)

//go:generate go test -run TestOpsPage -update

// foldLimit is enough to fold arithmetic on shapes. What else is worth folding is
// for later passes to say: a broadcast, once spelled out, can no longer be fused.
const foldLimit = 64

// families holds every rule. An op has one.
var families = [][]rule{
	diagonalRules, linalgRules, spectralRules, countingRules, fakeQuantRules, quantizeRules, quantizedRules, uniformRules,
	controlRules, variableRules, optimizerRules,
	graphRules, unaryRules, castRules, binaryRules, choiceRules, activationRules, layerRules, matMulRules,
	convRules, poolRules, softmaxRules, reduceRules, shapeRules, layoutRules, blockRules, sliceRules, joinRules, gatherRules, resizeRules,
	colorRules, patchRules, scatterRules, shiftRules, layerGradientRules, xlaRules, xlaFunctionalRules, shardingRules, hostHalfRules,
	collectiveRules, tpuRules,
}

// Patterns returns the patterns that lower tf ops. They create mhlo and chlo ops,
// and checks.
func Patterns() []rewrite.Pattern { return append(plainPatterns(), regionLowering(false)) }

// plainPatterns is [Patterns] without the one for branches and loops.
func plainPatterns() []rewrite.Pattern {
	return append(append(patternsOf(families...), variantArithmetic()...), storeArguments(), dropPassedChecks(), dropPassedAssertions(), dropCountedChecks())
}

func patternsOf(families ...[]rule) (patterns []rewrite.Pattern) {
	for _, rules := range families {
		for _, r := range rules {
			patterns = append(patterns, r.pattern)
		}
	}
	return patterns
}

var _ = rewrite.RegisterWithOptions("lower TensorFlow's ops to MHLO", func(options *flag.FlagSet) rewrite.Pass {
	// TensorFlow has two sets of lowerings, and these options choose between them.
	const unused = "accepted as by TensorFlow, and without effect"
	options.String("device-type", "", unused)
	options.Bool("prefer-tf2xla", false, unused)
	options.Bool("use-tf2xla-fallback", false, unused)
	return newPass(options.Bool("legalize-chlo", true, "go on from chlo to mhlo"))
})

// Pass returns the pass "xla-legalize-tf". It lowers the tf ops that it can, and
// leaves all others alone. Its result is plain MHLO, which has no checks: as in XLA,
// an index out of range is clamped.
func Pass() rewrite.Pass { return newPass(new(true)) }

func newPass(lowerCHLO *bool) rewrite.Pass {
	return rewrite.NewPass("xla-legalize-tf", func(ctx context.Context, root ir.Op) error {
		if err := passes.FunctionalControlFlowToRegions().Run(ctx, root); err != nil {
			return err
		}
		if err := connectHalves().Run(ctx, root); err != nil {
			return err
		}
		patterns := append(Patterns(), DropChecks())
		if *lowerCHLO {
			patterns = append(patterns, chlo.Lowerings()...)
		} else {
			patterns = append(patterns, implicitBroadcasts()...)
		}
		return rewrite.Greedy{Patterns: patterns, FoldLimit: foldLimit}.Run(ctx, root)
	})
}

// ForExecution returns a pass that makes a module ready to run: it inlines calls and
// lowers all tf and chlo ops. If any op is left that has no Eval method, it fails
// with a [*rewrite.ConversionError], which lists each one with the reason.
func ForExecution() rewrite.Pass {
	patterns := slices.Clip(append(append(plainPatterns(), forwardWrites()), chlo.Lowerings()...))
	prepare := []rewrite.Pass{
		lowerGraphs(), tpuClusters(), encloseClusterFuncs(), passes.FunctionalControlFlowToRegions(), rewrite.Inliner{IgnoreMarks: true},
		Communication(), connectHalves(), runPerShard(), oneProcess(),
	}
	pass := rewrite.NewPass("legalize-for-execution", func(ctx context.Context, root ir.Op) error {
		for _, pass := range prepare {
			if err := pass.Run(ctx, root); err != nil {
				return err
			}
		}
		patterns := patterns
		if callsStableHLO(root) {
			patterns = append(append(mhlo.Canonicalizations(), jax.Specializations()...), patterns...)
		}
		calls := countCalls(root)
		if contains(root, hasFlow) {
			if err := settleControlFlow(ctx, root, patterns); err != nil {
				return err
			}
			patterns = deferFailures(append(patterns, regionLowering(true)))
		}
		err := rewrite.Conversion{Legal: runnable, Patterns: patterns, FoldLimit: foldLimit}.Run(ctx, root)
		if errors.As(err, new(*rewrite.ConversionError)) && countCalls(root) > calls {
			return ForExecution().Run(ctx, root) // the functions that XLA's ops name lower once inlined
		}
		return err
	})
	return execution{pass, rewrite.Conversion{Legal: runnable, Patterns: patterns, FoldLimit: foldLimit}}
}

func countCalls(root ir.Op) (n int) {
	for op := range ir.Walk(root) {
		if _, ok := op.(ir.Caller); ok {
			n++
		}
	}
	return n
}

// callsStableHLO reports whether root has both tf and mhlo ops, as a model with an
// XlaCallModule does. Then the former may wait for shapes that the latter yield.
func callsStableHLO(root ir.Op) bool {
	seen := map[string]bool{}
	for op := range ir.Walk(root) {
		seen[op.Info().Dialect()] = true
	}
	return seen["tf"] && seen["mhlo"]
}

// runnable reports whether an executor can take op as it is.
func runnable(op ir.Op) bool {
	switch op.(type) {
	case ir.Evaluator, ir.Symbol:
		return true
	case ir.Constant:
		return op.Info().Dialect() != "tf"
	}
	return op.Info().Has(ir.Terminator)
}

// UnsupportedOp describes the ops of one name that cannot be run.
type UnsupportedOp struct {
	// Name has the dialect in front, as in "tf.DecodeJpeg". A custom call also has
	// its target, as in "mhlo.custom_call @cu_threefry2x32".
	Name  string
	Count int
	// Example is where the first of them came from, or nil.
	Example ir.Location
}

// String returns, for instance, "tf.DecodeJpeg (2, first at input/decode)".
func (u UnsupportedOp) String() string {
	if u.Example == nil {
		return fmt.Sprintf("%s (%d)", u.Name, u.Count)
	}
	return fmt.Sprintf("%s (%d, first at %v)", u.Name, u.Count, u.Example)
}

// Unsupported returns, sorted by name, the kinds of op inside root that have neither
// a lowering nor an Eval method. It needs no shapes, so [ForExecution] may still
// refuse an op of another kind.
func Unsupported(root ir.Op) []UnsupportedOp {
	var found []UnsupportedOp
	for op := range ir.Walk(root) {
		if runnable(op) || isLowered(op) || op.Info().Dialect() == "tf_executor" || op.Info().Dialect() == "chlo" && op.Info().Has(ir.Pure) {
			continue
		}
		i, seen := slices.BinarySearchFunc(found, op.OpName(), func(u UnsupportedOp, name string) int { return cmp.Compare(u.Name, name) })
		if !seen {
			found = slices.Insert(found, i, UnsupportedOp{Name: op.OpName(), Example: op.Loc()})
		}
		found[i].Count++
	}
	return found
}

// isLowered reports whether there is a lowering for tf ops of op's type.
func isLowered(op ir.Op) bool {
	return isTransfer(op) || tf.HasControlRegions(op) || lowered()[reflect.TypeOf(op)]
}

// lowered holds the types of the ops that have a rule.
var lowered = sync.OnceValue(func() map[reflect.Type]bool {
	ops := map[reflect.Type]bool{}
	for _, rules := range families {
		for _, r := range rules {
			ops[r.op] = true
		}
	}
	return ops
})
