package export

import (
	"strconv"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/internal/pb"
	"github.com/tfir/tfir/tf/tfexecutor"
)

// body is the nodes of one function, whose block holds a graph and a return.
type body struct {
	nodes    []*node
	results  []*ir.Value // what the function returns, as values of the graph
	controls []*ir.Value // what the graph waits for
	refs     map[*ir.Value]string
}

// newBody describes fn's nodes. It notes faults in ex, and leaves out the nodes that have one.
func (ex *exporter) newBody(fn *ir.FuncOp) *body {
	b := &body{refs: map[*ir.Value]string{}}
	block := fn.Body.Entry()
	graph, ok := block.First().(*tfexecutor.GraphOp)
	if !ok || graph.NextOp() != block.Last() {
		ex.refuse(ir.Errorf(fn, "the body must be either plain ops or one tf_executor.graph"))
		return b
	}
	for op := range graph.Body.Entry().Ops() {
		if n := newNode(op); n == nil {
			continue
		} else if err := ex.describe(n); err != nil {
			ex.refuse(ir.Blame(n.op, err))
		} else {
			b.nodes = append(b.nodes, n)
		}
	}
	fetched := graph.Body.Entry().Last().AllOperands()
	b.controls = fetched[len(graph.Results):]
	for _, v := range block.Last().AllOperands() {
		if v.Def() == graph {
			v = fetched[v.Index()]
		}
		b.results = append(b.results, v)
	}
	return b
}

// connect names the nodes that have no name yet, gives all their inputs, and returns them.
// The function's arguments must be in b.refs. Only a function's nodes name the outputs that they use.
func (b *body) connect(names namespace, inFunction bool) []*pb.Node {
	var unnamed []*pb.Node
	var wishes []string
	for _, n := range b.nodes {
		if n.message.GetName() == "" {
			unnamed, wishes = append(unnamed, n.message), append(wishes, n.wish())
		}
	}
	for i, name := range names.assign(wishes...) {
		unnamed[i].Name = name
	}
	for _, n := range b.nodes {
		for i, v := range n.results {
			b.refs[v] = n.ref(i, inFunction)
		}
	}
	messages := make([]*pb.Node, len(b.nodes))
	for i, n := range b.nodes {
		n.message.Input, messages[i] = b.refsOf(n.inputs), n.message
	}
	return messages
}

// ref returns how an input names result i of n.
func (n *node) ref(i int, inFunction bool) string {
	switch name := n.message.GetName(); {
	case i >= len(n.outputs):
		return "^" + name
	case inFunction:
		return name + ":" + n.outputs[i]
	case i > 0:
		return name + ":" + strconv.Itoa(i)
	default:
		return name
	}
}

// refsOf returns the inputs for data and then controls. The latter are sorted, and not repeated.
func (b *body) refsOf(values []*ir.Value) []string {
	refs := make([]string, len(values))
	for i, v := range values {
		refs[i] = b.refs[v]
	}
	data := len(dataOf(values))
	slices.Sort(refs[data:])
	return refs[:data+len(slices.Compact(refs[data:]))]
}
