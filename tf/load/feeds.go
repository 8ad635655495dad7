package load

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/pb"
)

// scalarShapesSince is the first graph version in which a placeholder's empty shape
// means a scalar. Before, it meant any shape.
const scalarShapesSince = 22

// addFeedsAndFetches adds the signature that the caller spelled out.
func (im *importer) addFeedsAndFetches(feeds, fetches []string) error {
	e := &entry{Signature: &Signature{Name: GraphSignature}, adopts: true}
	for _, name := range feeds {
		feed, err := im.graph.tensor(name)
		if err != nil {
			return fault.Errorf(fault.ErrBadInput, "cannot feed %q: %w; the placeholders are %q", name, err, im.placeholders())
		}
		typ, err := im.feedType(feed)
		if err != nil {
			return err
		}
		e.feeds, e.Inputs = append(e.feeds, feed), append(e.Inputs, Port{name, typ})
	}
	if len(fetches) == 0 {
		if fetches = im.sinks(); len(fetches) == 0 {
			return errors.New("every node's output is used by another, so the tensors to fetch must be named")
		}
	}
	for _, name := range fetches {
		fetch, err := im.graph.tensor(name)
		if err != nil {
			return fault.Errorf(fault.ErrBadInput, "cannot fetch %q: %w; the nodes that nothing uses are %q", name, err, im.sinks())
		}
		e.fetches = append(e.fetches, fetch)
	}
	if err := im.build(e); err != nil {
		return err
	}
	for i, name := range fetches {
		e.Outputs = append(e.Outputs, Port{name, e.Func.Type.Results()[i]})
	}
	im.entries = append(im.entries, e)
	return nil
}

func (im *importer) placeholders() (names []string) {
	for _, node := range im.graph.nodes {
		if isPlaceholder(node) {
			names = append(names, node.GetName())
		}
	}
	return names
}

// sinks returns the nodes whose outputs nothing uses, but for those known to have none,
// and those that others wait for because of their effects.
func (im *importer) sinks() (names []string) {
	used := map[*pb.Node]bool{}
	for _, node := range im.graph.nodes {
		for _, input := range node.GetInput() {
			if e, err := im.graph.edge(input); err == nil && (!e.control || hasEffects(e.from)) {
				used[e.from] = true
				if name, ok := strings.CutSuffix(e.from.GetName(), handleSuffix); ok && node.GetName() != name { // it stands for a reference
					if ref, err := im.graph.edge(name); err == nil {
						used[ref.from] = true
					}
				}
			}
		}
	}
	for _, node := range im.graph.nodes {
		if used[node] || im.isPivot(node) {
			continue
		}
		if info, defined := ir.LookupOp("tf." + node.GetOp()); !defined || len(info.Results()) > 0 {
			names = append(names, node.GetName())
		}
	}
	// Freezing a tf.function's loops and branches leaves this placeholder, and other
	// debris, beside the function's results.
	if slices.Contains(names, "unused_control_flow_input") {
		return slices.DeleteFunc(names, func(name string) bool { return !functionResult.MatchString(name) })
	}
	return names
}

func hasEffects(node *pb.Node) bool {
	info, defined := ir.LookupOp("tf." + node.GetOp())
	return defined && !info.Has(ir.Pure)
}

var functionResult = regexp.MustCompile(`^Identity(_\d+)?$`)

// isPivot reports whether node is a copy of what a Switch yields. TensorFlow 1 makes one for
// each branch, whether or not anything waits for it.
func (im *importer) isPivot(node *pb.Node) bool {
	inputs := dataInputs(im.graph, node)
	return node.GetOp() == "Identity" && len(inputs) == 1 && inputs[0].from.GetOp() == "Switch"
}

// feedType returns the type of the values that may be fed for an output.
func (im *importer) feedType(feed edge) (*ir.Type, error) {
	typ, err := im.outputType(feed)
	if err != nil {
		return nil, fmt.Errorf("cannot feed %q: %w", feed, err)
	}
	return typ, nil
}

func (im *importer) outputType(e edge) (*ir.Type, error) {
	node, attrs := e.from, e.from.GetAttr()
	if isPlaceholder(node) || node.GetOp() == "PlaceholderWithDefault" {
		if e.index > 0 {
			return nil, errors.New("a placeholder has one output")
		}
		shape := attrs["shape"].GetShape()
		if node.GetOp() == "Placeholder" && im.producer < scalarShapesSince && len(shape.GetDim()) == 0 {
			shape = nil
		}
		return tensorType(attrs["dtype"].GetType(), shape)
	}
	info, defined := ir.LookupOp("tf." + node.GetOp())
	if !defined {
		return im.guessType(e)
	}
	converted, err := im.attributes(attrs, new([]string))
	if err != nil {
		return nil, err
	}
	outputs, err := tf.Outputs(info, converted)
	if err != nil {
		return nil, err
	}
	var types []*ir.Type
	for _, output := range outputs {
		types = append(types, output.Types...)
	}
	if e.index >= len(types) {
		return nil, fmt.Errorf("the node has %d outputs", len(types))
	}
	return ir.UnrankedOf(types[e.index].Elem()), nil
}

// guessType finds the type of an unknown op's output, so that a feed can cut off an
// input pipeline or a decoder. It goes by the attributes that list a node's types,
// or else by a node that takes the output as its first operand.
func (im *importer) guessType(e edge) (*ir.Type, error) {
	for _, name := range []string{"output_types", "component_types", "Tout"} {
		if types := e.from.GetAttr()[name].GetList().GetType(); e.index < len(types) {
			return tensorType(types[e.index], nil)
		}
	}
	for _, user := range im.graph.nodes {
		dtype := cmp.Or(user.GetAttr()["SrcT"], user.GetAttr()["T"]).GetType()
		if len(user.GetInput()) == 0 || dtype == pb.DataType_DT_INVALID {
			continue
		}
		if first, err := im.graph.edge(user.GetInput()[0]); err == nil && first == e {
			return tensorType(dtype, nil)
		}
	}
	if dtype := e.from.GetAttr()["dtype"]; dtype != nil {
		return tensorType(dtype.GetType(), nil)
	}
	return nil, fmt.Errorf("its type is not known, because the op %s is not", e.from.GetOp())
}
