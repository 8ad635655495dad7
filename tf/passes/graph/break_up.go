package graph

import (
	"slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/analysis"
	"github.com/tfir/tfir/tf/tfexecutor"
)

var _ = rewrite.Register(BreakUpIslands(), "give each op an island, with the control edges that effects need")

// BreakUpIslands returns the pass "tf-executor-break-up-islands". Each function must be
// one graph. Each op gets an island of its own, with the control edges that
// [analysis.Analysis.Order] asks for. What waited for an island or used an output of it
// waits for all its ops. Empty islands get a NoOp, or an identity if they yield values.
func BreakUpIslands() rewrite.Pass {
	return onFunctionGraphs("tf-executor-break-up-islands", func(graphs []*tfexecutor.GraphOp) error {
		a, orders := analysis.New(), &ordered.Map[*tfexecutor.IslandOp, *analysis.Order]{}
		for _, graph := range graphs {
			for island := range islands(graph) {
				if !needsSplitting(island) {
					continue
				}
				if _, err := forwardedControls(island); err != nil {
					return err
				}
				orders.Set(island, a.Order(island.Body.Entry()))
			}
		}
		for _, graph := range graphs {
			if err := breakUpGraph(graph, orders); err != nil {
				return err
			}
		}
		return nil
	})
}

// forwardedControls returns the controls of the islands whose outputs an island yields.
func forwardedControls(island *tfexecutor.IslandOp) (controls []*ir.Value, err error) {
	for _, v := range island.Yield().Operands {
		if v.Block() != island.Block() {
			continue
		}
		other, ok := v.Def().(*tfexecutor.IslandOp)
		if !ok {
			return nil, ir.Errorf(v.Def(), "an island of several ops yields this node's output, and breaking it up would run them although that is dead")
		}
		controls = append(controls, other.Done)
	}
	return controls, nil
}

type breaker struct {
	*builder.Builder
	// owed holds the controls that each node is still to wait for, last first. They are
	// added at the end, since adding one costs as much as adding all.
	owed *ordered.Map[ir.Op, []*ir.Value]
}

// breakUpGraph goes backwards, so that an island's users are single ops by its turn.
func breakUpGraph(graph *tfexecutor.GraphOp, orders *ordered.Map[*tfexecutor.IslandOp, *analysis.Order]) error {
	k := breaker{builder.New(nil), &ordered.Map[ir.Op, []*ir.Value]{}}
	for _, island := range slices.Backward(slices.Collect(islands(graph))) {
		if !settle(k.Builder, island) {
			k.breakUp(island, orders.Get(island))
		}
	}
	for node, controls := range k.owed.All() {
		slices.Reverse(controls)
		k.addUnless(node.(tfexecutor.Node), controls, (*ir.Value).Def)
	}
	var stateful []*ir.Value
	for island := range islands(graph) {
		if isStatefulFlow(island.Body.Entry().First()) {
			stateful = append(stateful, island.Done)
		}
	}
	k.addUnless(graph.Fetch(), stateful, func(v *ir.Value) ir.Op {
		if !tfexecutor.IsControl(v) {
			return nil
		}
		return v.Def()
	})
	return k.Err()
}

// addUnless adds to node each control whose source is not that of an operand already.
func (k breaker) addUnless(node tfexecutor.Node, controls []*ir.Value, source func(*ir.Value) ir.Op) {
	var awaited ordered.Set[ir.Op]
	for i := range node.NumOperands() {
		awaited.Add(source(node.OperandAt(i)))
	}
	controls = slices.DeleteFunc(controls, func(control *ir.Value) bool { return !awaited.Add(control.Def()) })
	k.Fail(addControls(node, controls...))
}

// isStatefulFlow holds for the ops that TensorFlow's runtime expands into many nodes, so
// that data edges alone neither hold back their effects nor wait for them.
func isStatefulFlow(op ir.Op) bool {
	_, ok := op.(tf.Functional)
	return ok && op.Attr("is_stateless") == ir.BoolAttr(false)
}

func (k breaker) breakUp(island *tfexecutor.IslandOp, order *analysis.Order) {
	k.SetBefore(island)
	forwarded, _ := forwardedControls(island) // checked before anything changed
	entry := k.gather(island, slices.Concat(island.Controls, forwarded))
	body := island.Body.Entry()
	type step struct {
		op           ir.Op
		source, sink bool
	}
	var steps []step
	for op := range contents(island) {
		waits := !isStatefulFlow(op) && slices.ContainsFunc(op.AllOperands(), func(v *ir.Value) bool { return v.Block() == body })
		awaited := !isStatefulFlow(op) && isUsedIn(op, body)
		steps = append(steps, step{op, !waits && len(order.Predecessors(op)) == 0, !awaited && len(order.Successors(op)) == 0})
	}
	var sinks []*ir.Value
	for _, s := range steps {
		var controls []*ir.Value
		if s.source {
			controls = entry
		}
		for _, before := range order.Predecessors(s.op) {
			controls = append(controls, before.ParentOp().(*tfexecutor.IslandOp).Done)
		}
		if done := tfexecutor.Wrap(k.Builder, s.op, controls...).Done; s.sink {
			sinks = append(sinks, done)
		}
	}
	exit := k.gather(island, sinks)[0]
	island.Done.ReplaceAllUsesWith(exit)
	for _, output := range island.Outputs {
		for use := range output.Uses() {
			owed := k.owed.At(nodeAround(use.User(), island.Block()))
			*owed = append(*owed, exit)
		}
	}
	island.Bypass()
	ir.Erase(island)
}

// isUsedIn reports whether a result of op is an operand in block, other than a yielded one.
func isUsedIn(op ir.Op, block *ir.Block) bool {
	for i := range op.NumResults() {
		for use := range op.ResultAt(i).Uses() {
			if use.User().Block() == block && use.User() != block.Last() {
				return true
			}
		}
	}
	return false
}

// gather returns at most one control that stands for all the given ones.
func (k breaker) gather(at ir.Op, controls []*ir.Value) []*ir.Value {
	if len(controls) <= 1 {
		return controls
	}
	k.SetLoc(at.Loc())
	return []*ir.Value{tfexecutor.Wrap(k.Builder, builder.Create(k.Builder, &tf.NoOp{}), controls...).Done}
}
