package load

import (
	"errors"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/pb"
)

// maxCopies bounds how often, on average, a node is built. Only a tangled graph needs one twice.
const maxCopies = 16

// dataflow builds the ops for a graph with TensorFlow 1's control flow. Each loop
// becomes a tf.WhileRegion, and the Merge nodes that one predicate decides become a
// tf.IfRegion, which holds the guarded nodes that they need.
//
// TensorFlow hands on a tensor that is not live until a Merge drops it. Here it is an
// error if a Merge finds none of its inputs live, whether or not the result is used.
type dataflow struct {
	*structure
	assumed guard                   // what the enclosing branches make true
	users   map[*pb.Node][]*pb.Node // with repeats
	built   map[*pb.Node]bool       // in the current block, or one around it
	trail   []*pb.Node              // those, in order
	ever    map[*pb.Node]bool       // built anywhere

	depth, budget int
}

// addDataflow adds the ops for the nodes, and returns where the results are now found.
func (b *body) addDataflow(nodes []*pb.Node, results []edge) ([]edge, error) {
	b.fed = map[edge]bool{}
	for e := range b.values {
		b.fed[e] = true
	}
	s, err := findStructure(b, nodes)
	if err != nil {
		return nil, err
	}
	d := &dataflow{structure: s, users: map[*pb.Node][]*pb.Node{}, built: map[*pb.Node]bool{}, ever: map[*pb.Node]bool{}, budget: maxCopies * (len(nodes) + len(results))}
	roots := slices.Clone(results)
	for _, target := range b.targets {
		roots = append(roots, edge{from: target, control: true})
	}
	for _, node := range nodes {
		if node.GetOp() == "ControlTrigger" {
			b.inputs[node] = d.unguarded(b.inputs[node])
		}
		for _, e := range b.inputs[node] {
			d.users[e.from] = append(d.users[e.from], node)
		}
	}
	roots = d.unguarded(roots)
	if err := d.build(d.sources(roots)); err != nil {
		return nil, err
	}
	_, err = d.valuesOf(roots[:len(results)])
	return roots[:len(results)], err
}

// unguarded returns the edges with a Merge after each one that may not be live.
func (d *dataflow) unguarded(edges []edge) []edge {
	for i, e := range edges {
		if len(d.guardOf(e)) > 0 {
			merge := &pb.Node{Name: e.from.GetName(), Op: "Merge"}
			edges[i] = edge{from: merge, control: e.control}
			d.inputs[merge], d.users[e.from] = []edge{e}, append(d.users[e.from], merge)
			if !e.control {
				d.used[merge] = []edge{edges[i]}
			}
		}
	}
	return edges
}

// sources returns the nodes that are still to be built for the edges.
func (d *dataflow) sources(edges []edge) (nodes []*pb.Node) {
	for _, e := range edges {
		if e.from != nil && !d.fed[e] && !d.built[e.from] {
			nodes = append(nodes, e.from)
		}
	}
	return nodes
}

func (d *dataflow) valuesOf(edges []edge) ([]*ir.Value, error) {
	for _, e := range edges {
		if !e.control && d.values[e] == nil {
			return nil, fmt.Errorf("tensor %q is needed where it is never live, or outside its loop", e)
		}
	}
	return d.operands(edges), nil
}

// undecided returns the first predicate of g that no enclosing branch has settled, or -1.
func (d *dataflow) undecided(g guard) int {
	assumed := d.assumed
	for _, l := range g {
		for len(assumed) > 0 && assumed[0] < l {
			assumed = assumed[1:]
		}
		if len(assumed) == 0 || assumed[0] != l {
			return l.predicate()
		}
	}
	return -1
}

// choice is how a Merge stands in the current block.
type choice struct {
	inputs    []edge // those that may be live, or just the one that is
	index     int    // of that one
	predicate int    // the next one to branch on, or -1
}

func (d *dataflow) choose(merge *pb.Node) choice {
	inputs := d.operandsOf(merge)
	if len(inputs) == 0 {
		inputs = d.inputs[merge] // it only waits for a node that may not run
	}
	c := choice{predicate: -1}
	for i, e := range inputs {
		g := d.guardOf(e)
		if d.assumed.and(g).impossible() {
			continue
		}
		predicate := d.undecided(g)
		if predicate < 0 {
			return choice{[]edge{e}, i, -1}
		}
		if c.inputs = append(c.inputs, e); c.predicate < 0 || predicate < c.predicate {
			c.predicate = predicate
		}
	}
	return c
}

// needs returns the nodes that must be built before node.
func (d *dataflow) needs(node *pb.Node) []*pb.Node {
	controls := slices.DeleteFunc(slices.Clone(d.inputs[node]), func(e edge) bool { return !e.control })
	switch f := d.frameOf[node]; {
	case f != nil && node.GetOp() == "Merge":
		return slices.DeleteFunc(slices.Clone(f.enters), func(enter *pb.Node) bool { return d.built[enter] })
	case f != nil:
		return d.sources(append(controls, d.operandsOf(node)[0]))
	case node.GetOp() == "Merge" && len(controls) < len(d.inputs[node]):
		return d.sources(append(controls, d.choose(node).inputs...))
	case node.GetOp() == "Merge":
		return d.sources(d.choose(node).inputs)
	}
	return d.sources(d.inputs[node])
}

// build adds to the current block the roots and what they need. A guarded node is passed
// over until a Merge takes it into a branch. That is put off for as long as there is
// anything else to build, so that one branch serves all of its predicate's Merges.
func (d *dataflow) build(roots []*pb.Node) error {
	if d.depth++; d.depth > maxNesting {
		return fault.Errorf(fault.ErrLimit, "branches and loops nest more than %d deep", maxNesting)
	}
	defer func() { d.depth-- }()

	waiting, users := map[*pb.Node]int{}, map[*pb.Node][]*pb.Node{}
	nodes := sorter[*pb.Node]{
		dependencies: func(node *pb.Node) ([]*pb.Node, error) {
			needs := d.needs(node)
			for _, need := range needs {
				waiting[node], users[need] = waiting[node]+1, append(users[need], node)
			}
			return needs, nil
		},
		cycle: func(node *pb.Node) error {
			return fmt.Errorf("node %q depends on the end of its own loop", node.GetName())
		},
	}
	for _, root := range roots {
		if err := nodes.add(root); err != nil {
			return err
		}
	}
	if d.budget -= len(nodes.order) / d.depth; d.budget < 0 {
		return errors.New("the graph's control flow is too tangled to be given a structure")
	}

	merges := pendingMerges{ready: map[int][]*pb.Node{}, left: map[int]int{}}
	predicates := map[*pb.Node]int{} // of the Merges that need a branch
	for _, node := range nodes.order {
		if node.GetOp() == "Merge" && d.frameOf[node] == nil && d.undecided(d.guards[node]) < 0 {
			if predicate := d.choose(node).predicate; predicate >= 0 {
				predicates[node] = predicate
				merges.left[predicate]++
			}
		}
		waiting[node]++ // for its turn
	}
	var ready []*pb.Node
	release := func(nodes ...*pb.Node) {
		for _, node := range nodes {
			if waiting[node]--; waiting[node] == 0 {
				ready = append(ready, node)
			}
		}
	}
	for turns := nodes.order; ; {
		switch {
		case len(ready) > 0:
			node := ready[len(ready)-1]
			ready = ready[:len(ready)-1]
			if predicate, branches := predicates[node]; branches {
				merges.add(predicate, node)
				continue
			}
			if err := d.buildNode(node); err != nil {
				return err
			}
			release(users[node]...)
		case len(turns) > 0:
			release(turns[0])
			turns = turns[1:]
		default:
			predicate, group := merges.take()
			if group == nil {
				return nil
			}
			if err := d.buildBranches(predicate, group); err != nil {
				return err
			}
			for _, merge := range group {
				release(users[merge]...)
			}
		}
	}
}

// pendingMerges holds, by predicate, the Merges whose branches are still to be built.
type pendingMerges struct {
	ready          map[int][]*pb.Node
	left           map[int]int // how many are not ready
	complete, some []int       // the predicates with all of theirs ready, and with any
}

func (p *pendingMerges) add(predicate int, merge *pb.Node) {
	p.ready[predicate], p.some = append(p.ready[predicate], merge), append(p.some, predicate)
	if p.left[predicate]--; p.left[predicate] == 0 {
		p.complete = append(p.complete, predicate)
	}
}

// take removes the ready Merges of one predicate: all that it has, if that can be.
func (p *pendingMerges) take() (predicate int, merges []*pb.Node) {
	for _, queue := range []*[]int{&p.complete, &p.some} {
		for len(*queue) > 0 && merges == nil {
			predicate, *queue = (*queue)[0], (*queue)[1:]
			merges = p.ready[predicate]
		}
	}
	delete(p.ready, predicate)
	return predicate, merges
}

func (d *dataflow) markBuilt(node *pb.Node) {
	d.built[node], d.ever[node], d.trail = true, true, append(d.trail, node)
}

// buildNode builds a node whose needs are met, unless it is guarded.
func (d *dataflow) buildNode(node *pb.Node) error {
	if d.built[node] || d.undecided(d.guards[node]) >= 0 {
		return nil
	}
	f, inputs := d.frameOf[node], d.inputs[node]
	switch {
	case f != nil && node.GetOp() == "Merge":
		return d.buildLoop(f)
	case node.GetOp() == "NextIteration":
		return fmt.Errorf("node %q: a NextIteration must lead to a Merge", node.GetName())
	case node.GetOp() == "Merge":
		if c := d.choose(node); len(c.inputs) > 0 {
			d.bindMerge(node, d.values[c.inputs[0]], c.index)
		}
	case isDataflowNode(node):
		for _, e := range d.used[node] {
			if operands := d.operandsOf(node); len(operands) > 0 && port(e) < len(operands) && (f == nil || f.inBody == (port(e) == 1)) {
				d.values[e] = d.values[operands[0]]
			}
		}
	case !isPlaceholder(node) || !d.fed[edge{from: node}]:
		if _, err := d.valuesOf(inputs); err != nil {
			return fmt.Errorf("node %q: %w", node.GetName(), err)
		}
		if err := d.addNode(node); err != nil {
			return err
		}
	}
	d.markBuilt(node)
	return nil
}

func (d *dataflow) bindMerge(merge *pb.Node, value *ir.Value, index int) {
	for _, e := range d.used[merge] {
		switch port(e) {
		case 0:
			d.values[e] = value
		case 1:
			d.values[e] = constantOp(d.builderAt(d.block, merge), tensor.Scalar(int32(index)))
		}
	}
}

func (*dataflow) builderAt(block *ir.Block, node *pb.Node) *builder.Builder {
	b := builder.New(nil)
	b.SetEnd(block)
	b.SetLoc(&ir.NameLoc{Name: node.GetName()})
	return b
}

func constantOp(b *builder.Builder, t *tensor.Tensor) *ir.Value {
	return builder.Create(b, &tf.ConstOp{Value: ir.Dense(t)}).Output
}
