package load

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/tf/internal/pb"
)

// graph is the nodes of a GraphDef or of a function, by name.
type graph struct {
	nodes  []*pb.Node
	byName map[string]*pb.Node
	params map[string]bool // nil unless it is a function's
}

// edge is a reference to a node's output, to a function's parameter, or to the
// completion of a node.
type edge struct {
	from    *pb.Node // nil for a parameter
	output  string   // the name of the parameter or, within a function, of the output
	index   int      // within the named output, or else among all the node's
	control bool
}

func (e edge) String() string {
	switch {
	case e.from == nil:
		return e.output
	case e.output != "":
		return fmt.Sprintf("%s:%s:%d", e.from.GetName(), e.output, e.index)
	case e.index > 0:
		return fmt.Sprintf("%s:%d", e.from.GetName(), e.index)
	}
	return e.from.GetName()
}

func newGraph(nodes []*pb.Node) (*graph, error) {
	const bytesPerEdge = 256 // in the lists and sets of the import
	meter := hostmemory.NewMeter()
	for _, node := range nodes {
		if err := meter.Spend(bytesPerEdge * int64(len(node.GetInput()))); err != nil {
			return nil, err
		}
	}
	g := &graph{nodes: nodes, byName: make(map[string]*pb.Node, len(nodes))}
	for _, node := range nodes {
		if g.byName[node.GetName()] != nil {
			return nil, fmt.Errorf("there are two nodes named %q", node.GetName())
		}
		g.byName[node.GetName()] = node
		spellAsDialect(node)
	}
	return g, nil
}

func functionGraph(def *pb.Function) (*graph, error) {
	g, err := newGraph(def.GetNodeDef())
	if err != nil {
		return nil, err
	}
	g.params = map[string]bool{}
	for _, arg := range def.GetSignature().GetInputArg() {
		g.params[arg.GetName()] = true
	}
	return g, nil
}

// edge resolves ^node, and in a GraphDef node and node:k, or in a function param
// and node:output:k.
func (g *graph) edge(text string) (edge, error) {
	name, control := strings.CutPrefix(text, "^")
	name, index, indexed := strings.Cut(name, ":")
	if g.params[name] && (!indexed || index == "0") {
		return edge{output: name, control: control}, nil
	}
	e := edge{from: g.byName[name], control: control}
	if e.from == nil {
		return edge{}, fmt.Errorf("there is no node %q", name)
	}
	if g.params != nil {
		e.output, index, indexed = strings.Cut(index, ":")
	}
	if indexed {
		k, err := strconv.ParseUint(index, 10, 31)
		if err != nil {
			return edge{}, fmt.Errorf("%q does not end in the number of an output", text)
		}
		e.index = int(k)
	}
	return e, nil
}

// tensor is [graph.edge] for a reference that must have a value.
func (g *graph) tensor(text string) (edge, error) {
	e, err := g.edge(text)
	if e.control {
		return edge{}, fmt.Errorf("%q is a control edge, not a tensor", text)
	}
	return e, err
}

// inputs resolves all of a node's inputs.
func (g *graph) inputs(node *pb.Node) ([]edge, error) {
	edges := make([]edge, len(node.GetInput()))
	for i, text := range node.GetInput() {
		var err error
		if edges[i], err = g.edge(text); err != nil {
			return nil, fmt.Errorf("node %q: input %d: %w", node.GetName(), i, err)
		}
	}
	return edges, nil
}
