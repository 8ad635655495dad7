package export

import (
	"errors"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/internal/pb"
)

// graphVersion is that of TensorFlow 2.19, whose ops opdefs.txt lists.
const graphVersion = 2129

// exporter turns prepared functions into one GraphDef.
type exporter struct {
	roots         []*ir.FuncOp // the entry and, if there is one, the initializer
	library       []*ir.FuncOp
	functionNames map[ir.SymbolRef]string
	version       int32 // the newest that has all the ops so far

	faults  []error
	refused map[string]bool // the names of the ops in faults
}

func newExporter(roots []*ir.FuncOp) *exporter {
	ex := &exporter{roots: roots, version: graphVersion, refused: map[string]bool{}, library: referredFrom(roots)}
	ex.functionNames = nameFunctions(ex.library)
	return ex
}

// refuse notes a fault, unless there is one for an op of the same name. All of
// StableHLO counts as one op.
func (ex *exporter) refuse(err error) {
	if located, ok := errors.AsType[*ir.Error](err); ok {
		kind := located.Op
		if errors.Is(err, errStableHLO) {
			kind = "mhlo"
		}
		if ex.refused[kind] {
			return
		}
		ex.refused[kind] = true
	}
	if err != nil {
		ex.faults = append(ex.faults, err)
	}
}

func (ex *exporter) graph(feeds, fetches []string) (*Graph, error) {
	names := namespace{}
	names.claim(InitializerNode)
	ports := names.assign(append(feeds, fetches...)...)
	g := &Graph{Feeds: slices.Clip(ports[:len(feeds)]), Fetches: ports[len(feeds):], def: &pb.Graph{}}
	ex.addEntry(g, names)
	if len(ex.roots) > 1 {
		b := ex.newBody(ex.roots[1])
		g.def.Node = append(g.def.Node, b.connect(names, false)...)
		g.Initializer = g.add(InitializerNode, "NoOp", nil, b.refsOf(b.controls)...)
	}
	if len(ex.library) > 0 {
		g.def.Library = &pb.Graph_Library{Function: ex.functions()}
	}
	if len(ex.faults) > 0 {
		return nil, errors.Join(ex.faults...)
	}
	g.def.Versions = &pb.Graph_Versions{Producer: ex.version}
	return g, nil
}

func (ex *exporter) addEntry(g *Graph, names namespace) {
	entry := ex.roots[0]
	b := ex.newBody(entry)
	for i, arg := range entry.Args() {
		shape := &pb.Attr{Value: &pb.Attr_Shape{Shape: shapeOf(shapeAttrOf(arg.Type()))}}
		b.refs[arg] = g.add(g.Feeds[i], "Placeholder", map[string]*pb.Attr{"dtype": typeAttr(ex.portType(entry, arg.Type())), "shape": shape})
	}
	b.keepFetchedNames(g.Fetches)
	g.def.Node = append(g.def.Node, b.connect(names, false)...)
	var effects []string
	if len(b.controls) > 0 {
		g.Effects = g.add(names.assign("effects")[0], "NoOp", nil, b.refsOf(b.controls)...)
		effects = []string{"^" + g.Effects}
	}
	for i, v := range b.results {
		if b.refs[v] != g.Fetches[i] {
			g.add(g.Fetches[i], "Identity", map[string]*pb.Attr{"T": typeAttr(ex.portType(entry, v.Type()))}, append([]string{b.refs[v]}, effects...)...)
		}
	}
}

// keepFetchedNames lets a node be a fetch itself if it has that name and no other use,
// so that exporting an imported graph adds no copies.
func (b *body) keepFetchedNames(fetches []string) {
	if len(b.controls) > 0 {
		return
	}
	fetchedAs := map[*ir.Value]string{}
	for i, v := range b.results {
		fetchedAs[v] = fetches[i]
	}
	for _, n := range b.nodes {
		if first := n.results[0]; len(n.outputs) == 1 && first.HasOneUse() && fetchedAs[first] == n.wish() {
			n.message.Name = n.wish()
		}
	}
}

// portType returns the data type of an argument or a result of fn.
func (ex *exporter) portType(fn *ir.FuncOp, t *ir.Type) pb.DataType {
	dtype, err := pb.DataTypeOf(t)
	ex.refuse(ir.Blame(fn, err))
	return dtype
}

// add appends a node, and returns its name.
func (g *Graph) add(name, op string, attrs map[string]*pb.Attr, inputs ...string) string {
	g.def.Node = append(g.def.Node, &pb.Node{Name: name, Op: op, Input: inputs, Attr: attrs})
	return name
}
