package graph

import (
	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/tfexecutor"
)

var _ = rewrite.Register(SplitIntoIslandPerOp(), "give each op an island, without control edges")

// SplitIntoIslandPerOp returns the pass "tf-executor-split-into-island-per-op". Each
// function must be one graph of one island, and gets an island for each op. No control
// edge is left, so [UpdateControlDependencies] must follow.
func SplitIntoIslandPerOp() rewrite.Pass {
	return onFunctionGraphs("tf-executor-split-into-island-per-op", func(graphs []*tfexecutor.GraphOp) error {
		for _, graph := range graphs {
			if island, ok := graph.Body.Entry().First().(*tfexecutor.IslandOp); !ok || island.NextOp() != graph.Fetch() {
				return ir.Errorf(graph, "the graph must hold one island and its fetch")
			}
		}
		for _, graph := range graphs {
			if err := tfexecutor.SetControls(graph.Fetch()); err != nil {
				return err
			}
			if err := SplitIsland(graph.Body.Entry().First().(*tfexecutor.IslandOp)); err != nil {
				return err
			}
		}
		return nil
	})
}

// SplitIsland replaces an island by one for each of its ops, without control edges. Its
// own control must be unused. An empty island stays, and gets a NoOp or an identity.
func SplitIsland(island *tfexecutor.IslandOp) error {
	b := builder.New(nil)
	if settle(b, island) {
		return b.Err()
	}
	if !island.Done.Unused() {
		return ir.Errorf(island, "an island that others wait for cannot be split without control edges")
	}
	b.SetBefore(island)
	for op := range contents(island) {
		tfexecutor.Wrap(b, op)
	}
	island.Bypass()
	ir.Erase(island)
	return b.Err()
}

func isEmpty(island *tfexecutor.IslandOp) bool { return island.Yield().PrevOp() == nil }

func needsSplitting(island *tfexecutor.IslandOp) bool {
	return !isEmpty(island) && island.Wrapped() == nil
}

// settle gives an empty island an op that does what it did. It reports whether the
// island now wraps one op.
func settle(b *builder.Builder, island *tfexecutor.IslandOp) bool {
	if !isEmpty(island) {
		return island.Wrapped() != nil
	}
	yield := island.Yield()
	var op ir.Op = &tf.IdentityNOp{Input: yield.Operands}
	switch len(yield.Operands) {
	case 0:
		op = &tf.NoOp{}
	case 1:
		op = &tf.IdentityOp{Forward: tf.Forward{Input: yield.Operands[0]}}
	}
	b.SetBefore(yield)
	b.SetLoc(island.Loc())
	for i, result := range builder.Create(b, op, ir.TypesOf(yield.Operands)...).AllResults() {
		yield.UseAt(i).Set(result)
	}
	return true
}
