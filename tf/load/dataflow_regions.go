package load

import (
	"cmp"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/pb"
)

// within runs fill with block as the current one, and then forgets what was built there.
func (d *dataflow) within(block *ir.Block, fill func() error) error {
	outer, mark := d.block, len(d.trail)
	d.block = block
	err := fill()
	for _, node := range d.trail[mark:] {
		delete(d.built, node)
		for _, e := range d.used[node] {
			delete(d.values, e)
		}
	}
	d.block, d.trail = outer, d.trail[:mark]
	return err
}

func (d *dataflow) buildLoop(f *frame) error {
	if f.cond == nil {
		return fmt.Errorf("the loop %.200q has no LoopCond, or a tensor is needed outside it", f.name)
	}
	var first, next, waits []edge
	for _, merge := range f.state {
		for _, e := range d.operandsOf(merge) {
			if !isBackEdge(e) {
				first = append(first, e)
				continue
			}
			inputs, _ := d.graph.inputs(e.from) // the schedule has resolved them
			operands := dataInputs(d.graph, e.from)
			if len(operands) != 1 {
				return fmt.Errorf("node %q: a NextIteration cannot have %d inputs", e.from.GetName(), len(operands))
			}
			next, waits = append(next, operands[0]), append(waits, inputs...)
		}
	}
	initial, err := d.valuesOf(first)
	if err != nil {
		return err
	}
	types := make([]*ir.Type, len(initial))
	for i, v := range initial {
		types[i] = looseType(v)
	}
	bind := func(state []*ir.Value) {
		for i, merge := range f.state {
			d.bindMerge(merge, state[i], 0)
			d.markBuilt(merge)
		}
	}
	fill := func(block *ir.Block, needed, yielded []edge) error {
		return d.within(block, func() error {
			bind(block.Args())
			if err := d.build(d.sources(needed)); err != nil {
				return err
			}
			values, err := d.valuesOf(yielded)
			builder.Create(d.builderAt(block, f.cond), &tf.YieldOp{Operands: values})
			return err
		})
	}
	cond, body := ir.NewBlock(types...), ir.NewBlock(types...)
	if err := fill(cond, d.inputs[f.cond], d.operandsOf(f.cond)); err != nil {
		return err
	}
	f.inBody = true
	err = fill(body, waits, next)
	if f.inBody = false; err != nil {
		return err
	}
	loop, err := d.addRegional("tf.WhileRegion", f.cond, initial, types, cond, body)
	if err == nil {
		allowNewShapes(loop)
		bind(loop.AllResults())
	}
	return err
}

// addRegional appends a branch or a loop. It is verified later, with its function, since
// the types of an unknown op's results would not pass.
func (d *dataflow) addRegional(name string, at *pb.Node, operands []*ir.Value, types []*ir.Type, blocks ...*ir.Block) (ir.Op, error) {
	state := &ir.State{
		Name: name, Loc: &ir.NameLoc{Name: at.GetName()}, Operands: operands, ResultTypes: types,
		Attrs: ir.DictAttr{{Name: "is_stateless", Value: ir.BoolAttr(false)}},
	}
	for _, block := range blocks {
		state.Regions = append(state.Regions, ir.NewRegion(block))
	}
	op, err := ir.NewOp(state)
	if err == nil {
		d.block.Append(op)
	}
	return op, err
}

// buildBranches builds Merges that the predicate decides. The branches also yield those
// of their tensors that nodes which are yet to be built will need.
func (d *dataflow) buildBranches(predicate int, merges []*pb.Node) error {
	cond, err := d.valuesOf([]edge{d.predicates[predicate]})
	if err != nil {
		return err
	}
	isMerge := map[*pb.Node]bool{}
	for _, merge := range merges {
		isMerge[merge] = true
	}
	var kept []*pb.Node
	blocks, yields := [2]*ir.Block{ir.NewBlock(), ir.NewBlock()}, [2]map[edge]*ir.Value{{}, {}}
	var results []edge
	for i, block := range blocks {
		outer, l := d.assumed, literal(2*predicate+1-i)
		d.assumed = outer.and(guard{l})
		err := d.within(block, func() error {
			mark := len(d.trail)
			err := d.build(merges)
			for _, node := range d.trail[mark:] {
				if !isMerge[node] && (!d.guards[node].has(l) || !slices.ContainsFunc(d.users[node], func(user *pb.Node) bool { return !d.ever[user] })) {
					continue
				}
				kept = append(kept, node)
				for _, e := range d.used[node] {
					if d.values[e] != nil && yields[0][e] == nil && yields[1][e] == nil {
						results = append(results, e)
					}
					yields[i][e] = d.values[e]
				}
			}
			return err
		})
		if d.assumed = outer; err != nil {
			return err
		}
	}

	types := make([]*ir.Type, len(results))
	for k, e := range results {
		types[k] = looseType(cmp.Or(yields[0][e], yields[1][e]))
	}
	for i, block := range blocks {
		b, values := d.builderAt(block, merges[0]), make([]*ir.Value, len(results))
		for k, e := range results {
			if values[k] = yields[i][e]; values[k] != nil {
				continue
			}
			if isMerge[e.from] {
				why := constantOp(b, tensor.Scalar(fmt.Sprintf("tensor %q is not live", e)))
				builder.Create(b, &tf.AssertOp{Condition: constantOp(b, tensor.Scalar(false)), Data: []*ir.Value{why}, Summarize: 1})
			}
			values[k] = builder.Create(b, &tf.FakeParamOp{}, types[k]).Output
		}
		builder.Create(b, &tf.YieldOp{Operands: values})
	}
	op, err := d.addRegional("tf.IfRegion", merges[0], cond, types, blocks[:]...)
	if err != nil {
		return err
	}
	for k, e := range results {
		d.values[e] = op.ResultAt(k)
	}
	for _, node := range kept {
		d.markBuilt(node)
	}
	return nil
}

// looseType returns the type of any value with v's elements.
func looseType(v *ir.Value) *ir.Type {
	if tf.IsVariant(v.Type()) {
		return ir.UnrankedOf(tf.Variant())
	}
	return ir.UnrankedOf(v.Type().Elem())
}
