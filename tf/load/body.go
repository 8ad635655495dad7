package load

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/pb"
)

// unknownTensor is the type of an unknown op's results.
var unknownTensor = ir.UnrankedOf(ir.Custom(ir.OpaqueType("!tf_type.unknown")))

// body builds one function from the nodes of a graph.
type body struct {
	im      *importer
	graph   *graph
	block   *ir.Block
	values  map[edge]*ir.Value
	inputs  map[*pb.Node][]edge
	used    map[*pb.Node][]edge // the outputs that are needed, with repeats
	targets []*pb.Node
	fed     map[edge]bool // set only for a graph with TensorFlow 1's control flow
	callees []string
}

func newBody(im *importer, g *graph) *body {
	return &body{
		im: im, graph: g, block: ir.NewBlock(),
		values: map[edge]*ir.Value{}, inputs: map[*pb.Node][]edge{}, used: map[*pb.Node][]edge{},
	}
}

func isPlaceholder(node *pb.Node) bool {
	return node.GetOp() == "Placeholder" || node.GetOp() == "PlaceholderV2"
}

func (b *body) addArg(standsFor edge, typ *ir.Type) { b.values[standsFor] = b.block.AddArg(typ) }

// schedule returns the nodes that results and targets need, in an order to run them in.
//
// The cycle of a TensorFlow 1 loop is cut before its NextIteration, which gets no
// operand. The loop's body comes later.
func (b *body) schedule(results []edge, targets []*pb.Node) ([]*pb.Node, error) {
	roots := append(b.producers(results), targets...)
	b.targets = targets
	nodes := sorter[*pb.Node]{
		dependencies: func(node *pb.Node) ([]*pb.Node, error) {
			inputs, err := b.graph.inputs(node)
			if node.GetOp() == "NextIteration" {
				roots = append(roots, b.producers(inputs)...)
				return nil, err
			}
			b.inputs[node] = inputs
			return b.producers(inputs), err
		},
		cycle: func(node *pb.Node) error { return fmt.Errorf("node %q depends on itself", node.GetName()) },
	}
	for i := 0; i < len(roots); i++ { //nolint:intrange // roots grows
		if err := nodes.add(roots[i]); err != nil {
			return nil, err
		}
	}
	return nodes.order, nil
}

// producers returns the nodes that must run for the edges, and notes their use.
func (b *body) producers(edges []edge) []*pb.Node {
	nodes := make([]*pb.Node, 0, len(edges))
	for _, e := range edges {
		if e.from == nil || b.values[e] != nil {
			continue
		}
		if nodes = append(nodes, e.from); !e.control {
			b.used[e.from] = append(b.used[e.from], e)
		}
	}
	return nodes
}

// finish completes fn with the ops for the nodes.
func (b *body) finish(fn *ir.FuncOp, nodes []*pb.Node, results []edge) (*ir.FuncOp, error) {
	add := b.addAll
	if slices.ContainsFunc(nodes, isDataflowNode) {
		add = b.addDataflow
	}
	results, err := add(nodes, results)
	if err != nil {
		return nil, err
	}
	loc := &ir.NameLoc{Name: fn.Name}
	ret := &ir.ReturnOp{Operands: b.operands(results)}
	if err := ir.Init(ret, loc); err != nil {
		return nil, err
	}
	b.block.Append(ret)
	fn.Type, fn.Body = ir.Function(ir.TypesOf(b.block.Args()), ir.TypesOf(ret.Operands)), ir.NewRegion(b.block)
	return fn, ir.Init(fn, loc)
}

// addAll adds the ops for the nodes, and returns where the results are found.
func (b *body) addAll(nodes []*pb.Node, results []edge) ([]edge, error) {
	for _, node := range nodes {
		if isPlaceholder(node) && b.values[edge{from: node}] != nil {
			continue
		}
		if err := b.addNode(node); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (b *body) operands(edges []edge) []*ir.Value {
	values := make([]*ir.Value, 0, len(edges))
	for _, e := range edges {
		if !e.control {
			values = append(values, b.values[e])
		}
	}
	return values
}

// A few bytes can declare many outputs. Those beyond a node's first few are limited, in all.
const freeResults, maxResults = 16, 1 << 20

// addNode appends the op for a node, and records the values of its used outputs.
func (b *body) addNode(node *pb.Node) error {
	if err := b.im.meter.Spend(hostmemory.BytesPerOp + hostmemory.BytesPerPart*int64(len(b.inputs[node]))); err != nil {
		return err
	}
	given, holdsModule := node.GetAttr(), node.GetOp() == "XlaCallModule"
	if holdsModule {
		given = nil // it becomes a plain call
	}
	attrs, err := b.im.attributes(given, &b.callees)
	if err != nil {
		return fmt.Errorf("node %q: %w", node.GetName(), err)
	}
	state := &ir.State{
		Name: "tf." + node.GetOp(), Loc: &ir.NameLoc{Name: node.GetName()},
		Operands: b.operands(b.inputs[node]), Attrs: attrs,
	}
	info, defined := ir.LookupOp(state.Name)
	if !defined && !b.im.library.has(node.GetOp()) && !holdsModule {
		return b.addUnknown(state, b.used[node])
	}

	var op ir.Op
	var outputs []tf.Output
	if holdsModule {
		op, outputs, err = b.newXlaCall(node, state)
	} else if defined {
		if outputs, err = tf.Outputs(info, attrs); err == nil {
			op, err = tf.NewNode(info, state.Loc, state.Operands, attrs)
		}
	} else if outputs, err = b.im.functionOutputs(node.GetOp()); err == nil {
		op, err = b.newCall(node.GetOp(), state, outputs)
	}
	if err != nil {
		if _, located := errors.AsType[*ir.Error](err); !located {
			err = &ir.Error{Loc: state.Loc, Op: state.Name, Err: err}
		}
		return err
	}
	if b.im.results += max(op.NumResults()-freeResults, 0); b.im.results > maxResults {
		return ir.Blame(op, fault.Errorf(fault.ErrLimit, "the graph's nodes have more than %d outputs", maxResults))
	}
	if !statesShapes(attrs) {
		allowNewShapes(op)
	}
	b.block.Append(op)
	for _, e := range b.used[node] {
		i, ok := resultIndex(outputs, e)
		if !ok {
			return ir.Errorf(op, "there is no output %q; the op has %d", e, op.NumResults())
		}
		b.values[e] = op.ResultAt(i)
	}
	return nil
}

// newCall returns the op for a node that has a function's name for its op.
func (b *body) newCall(callee string, node *ir.State, outputs []tf.Output) (ir.Op, error) {
	b.callees = append(b.callees, callee)
	var types []*ir.Type
	for _, output := range outputs {
		types = append(types, output.Types...)
	}
	call := &ir.CallOp{Callee: ir.SymbolRef(callee), Operands: node.Operands}
	return call, ir.Init(call, node.Loc, types...)
}

func (b *body) addUnknown(state *ir.State, used []edge) error {
	slices.SortFunc(used, func(a, b edge) int { return cmp.Or(cmp.Compare(a.output, b.output), a.index-b.index) })
	used = slices.Compact(used)
	state.ResultTypes = slices.Repeat([]*ir.Type{unknownTensor}, len(used))
	op, err := ir.NewOp(state)
	if err != nil {
		return err
	}
	b.block.Append(op)
	for i, e := range used {
		b.values[e] = op.ResultAt(i)
	}
	return nil
}

func (im *importer) functionOutputs(name string) ([]tf.Output, error) {
	def, err := im.library.function(name)
	if err != nil {
		return nil, err
	}
	var outputs []tf.Output
	for _, arg := range def.GetSignature().GetOutputArg() {
		typ, err := argType(arg)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, tf.Output{Name: arg.GetName(), Types: []*ir.Type{typ}})
	}
	return outputs, nil
}

// resultIndex returns the position, among all results, of the one that e refers to.
func resultIndex(outputs []tf.Output, e edge) (int, bool) {
	before := 0
	for _, output := range outputs {
		if output.Name == e.output {
			return before + e.index, e.index < len(output.Types)
		}
		before += len(output.Types)
	}
	return e.index, e.output == "" && e.index < before
}
