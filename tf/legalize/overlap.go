package legalize

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/hostlink"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/analysis"
	"github.com/tfir/tfir/tf/tfdevice"
	"github.com/tfir/tfir/tf/tfexecutor"
)

// This file lowers a graph in which the host half of a cluster and its compiled half are
// islands, neither of which can finish before the other has begun.

func isHostHalf(op ir.Op) bool {
	switch op.(type) {
	case *tf.XlaRecvAtHostOp, *tf.XlaRecvAtHostV2Op, *tf.XlaSendFromHostOp, *tf.XlaSendFromHostV2Op:
		return true
	}
	return false
}

// exchanges returns the wanted ops that running root may reach, without those in a
// parallel_execute, which has both halves.
func exchanges(root ir.Op, wanted func(ir.Op) bool) (found []ir.Op) {
	var called map[*ir.FuncOp]bool
	for pending := []ir.Op{root}; len(pending) > 0; pending = pending[1:] {
		op := pending[0]
		if _, whole := op.(*tfdevice.ParallelExecuteOp); whole {
			continue
		}
		if wanted(op) {
			found = append(found, op)
		}
		for ref := range ir.SymbolRefs(op) {
			if fn, ok := ir.Resolve[*ir.FuncOp](op, ref); ok && !called[fn] {
				if called == nil {
					called = map[*ir.FuncOp]bool{}
				}
				called[fn], pending = true, append(pending, fn)
			}
		}
		for _, region := range op.AllRegions() {
			for _, block := range region.Blocks() {
				pending = slices.AppendSeq(pending, block.Ops())
			}
		}
	}
	return found
}

// replicaOf returns the branches around the parallel_execute that an island came from, as
// far as its op tells. The two halves of a cluster have the same.
func replicaOf(island *tfexecutor.IslandOp) string {
	branches, _ := island.Body.Entry().First().Attr(analysis.ParallelAttr).(ir.StringAttr)
	return string(branches[:max(strings.LastIndexByte(string(branches), ','), 0)])
}

// overlap makes the islands of a replica that exchange values, and those between two such,
// the regions of one parallel_execute. The graph has only islands.
func overlap(graph *tfexecutor.GraphOp, replica string) error {
	var islands, halves []*tfexecutor.IslandOp
	follows, precedes := map[ir.Op]bool{}, map[ir.Op]bool{} // an exchange, or is one
	for node := graph.Body.Entry().First(); node != graph.Fetch(); node = node.NextOp() {
		island := node.(*tfexecutor.IslandOp)
		islands = append(islands, island)
		if replicaOf(island) == replica && exchanges(island, func(op ir.Op) bool { return isHostHalf(op) || isTransfer(op) }) != nil {
			halves, precedes[island] = append(halves, island), true
		}
		follows[island] = precedes[island] || slices.ContainsFunc(ir.Inputs(island), func(v *ir.Value) bool { return v.Def() != nil && follows[v.Def()] })
	}
	if err := checkKeysAreDistinct(halves); err != nil || len(halves) == 0 {
		return err
	}
	for _, island := range slices.Backward(islands) {
		for _, v := range ir.Inputs(island) {
			if v.Def() != nil && precedes[island] {
				precedes[v.Def()] = true
			}
		}
	}
	var middle []*tfexecutor.IslandOp
	for _, island := range islands {
		if follows[island] && precedes[island] {
			middle = append(middle, island)
		} else if follows[island] {
			graph.Body.Entry().Insert(island, graph.Fetch())
		}
	}
	b := builder.New(nil)
	b.SetLoc(graph.Loc())
	connect(b, middle)
	joinInParallel(b, middle, func(island ir.Op) bool { return follows[island] })
	return b.Err()
}

// checkKeysAreDistinct refuses replicas that nothing tells apart, whose values could get crossed.
func checkKeysAreDistinct(islands []*tfexecutor.IslandOp) error {
	owners := map[string]ir.Op{}
	for _, island := range islands {
		for _, op := range exchanges(island, isTransfer) {
			key := fmt.Sprint(op.OpName(), op.Attr("key"), op.Attr("send_key"))
			if owner, taken := owners[key]; taken && owner != island {
				return ir.Errorf(op, "two islands transfer under this key, so their host halves cannot be told apart")
			}
			owners[key] = island
		}
	}
	return nil
}

// connect replaces the edges among the islands by channels.
func connect(b *builder.Builder, islands []*tfexecutor.IslandOp) {
	among, channels := map[ir.Op]bool{}, 0
	for _, island := range islands {
		var received ir.Mapping
		start := island.Body.Entry().First()
		for _, v := range ir.Inputs(island) {
			if v.Def() == nil || !among[v.Def()] {
				continue
			}
			var value *ir.Value
			yield := v.Def().(*tfexecutor.IslandOp).Yield()
			if b.SetBefore(yield); tfexecutor.IsControl(v) {
				value = builder.Create(b, &tf.ConstOp{Value: ir.Dense(tensor.Scalar(true))}).Output
			} else {
				value = yield.Operands[v.Index()]
			}
			channels++
			builder.Create(b, &putOp{Value: value, Edge: channels})
			b.SetBefore(start)
			received.Set(v, builder.Create(b, &takeOp{Edge: channels}, value.Type()).Value)
		}
		tfexecutor.Substitute(island, &received)
		among[island] = true
	}
}

// joinInParallel replaces unconnected islands by one that runs them at once. That goes
// after the islands that are not late, and so before all users.
func joinInParallel(b *builder.Builder, islands []*tfexecutor.IslandOp, late func(ir.Op) bool) {
	parallel := &tfdevice.ParallelExecuteOp{}
	var outputs []*ir.Value
	for _, island := range islands {
		yield := island.Yield()
		b.SetBefore(yield)
		builder.Create(b, &tfdevice.ReturnOp{Operands: yield.Operands})
		ir.Erase(yield)
		parallel.Regions, outputs = append(parallel.Regions, island.Body.Take()), append(outputs, island.Outputs...)
	}
	block := islands[0].Block()
	for _, island := range islands {
		ir.Erase(island)
	}
	next := block.First()
	for next != block.Last() && !late(next) {
		next = next.NextOp()
	}
	b.SetBefore(next)
	joined := tfexecutor.Wrap(b, builder.Create(b, parallel))
	for i, output := range joined.Outputs {
		outputs[i].ReplaceAllUsesWith(output)
	}
	for _, island := range islands {
		island.Done.ReplaceAllUsesWith(joined.Done)
	}
}

// putOp hands a value to the takeOp of the same edge, in another region of a parallel_execute.
type putOp struct {
	ir.Operation
	Value *ir.Value
	Edge  int `ir:"edge"`
}

// takeOp waits for the value of its edge.
type takeOp struct {
	ir.Operation
	Edge  int       `ir:"edge"`
	Value *ir.Value `ir:"result"`
}

var (
	_ = ir.Define[putOp]("tfir.put")
	_ = ir.Define[takeOp]("tfir.take", ir.ExplicitTypes)
)

func edgeLink(env *ir.Env, edge int) (hostlink.Link, hostlink.Channel, error) {
	link, linked := hostlink.From(env.Context())
	if !linked {
		return link, hostlink.Channel{}, fmt.Errorf("edge %d lies in no tf_device.parallel_execute", edge)
	}
	return link, hostlink.Channel{Key: "the edges among islands", Index: edge}, nil
}

func (op *putOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	link, channel, err := edgeLink(env, op.Edge)
	if err != nil {
		return nil, err
	}
	return nil, link.Send(env, channel, in[0])
}

func (op *takeOp) Eval(env *ir.Env, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	link, channel, err := edgeLink(env, op.Edge)
	if err != nil {
		return nil, err
	}
	value, err := link.Receive(env.Context(), channel, op.OpName)
	return []*tensor.Tensor{value}, err
}
