package export

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/pb"
	"github.com/tfir/tfir/tf/tfexecutor"
)

// node is a node of an executor graph on its way to being a message.
type node struct {
	message *pb.Node
	op      ir.Op // what has its attributes and its location
	// inputs and results are data and controls. The former may come from later nodes.
	inputs, results []*ir.Value
	outputs         []string // for each of the data among results, what a function calls it
}

// newNode returns the node for an op of a graph's block, or nil if it is part of another's.
func newNode(op ir.Op) *node {
	switch op := op.(type) {
	case *tfexecutor.IslandOp:
		n := &node{op: op, inputs: op.Controls, results: op.AllResults()}
		if wrapped := op.Wrapped(); wrapped != nil {
			n.op, n.inputs = wrapped, append(slices.Clip(wrapped.AllOperands()), op.Controls...)
		}
		return n
	case *tfexecutor.NextIterationSourceOp:
		n := &node{op: op, results: []*ir.Value{op.Output, op.Done}}
		for sink := range op.Token.Uses() {
			n.inputs = sink.User().AllOperands()[1:]
		}
		return n
	case *tfexecutor.NextIterationSinkOp, *tfexecutor.FetchOp:
		return nil
	}
	return &node{op: op, inputs: op.AllOperands(), results: op.AllResults()}
}

// dataOf returns the values before the controls.
func dataOf(values []*ir.Value) []*ir.Value {
	if i := slices.IndexFunc(values, func(v *ir.Value) bool { return v.Type() == tfexecutor.Control }); i >= 0 {
		return values[:i]
	}
	return values
}

// opName returns what a graph calls n's op.
func (n *node) opName() string {
	name := n.op.OpName()
	if _, ok := n.op.(*ir.CallOp); ok || name == "tf.LegacyCall" {
		return "StatefulPartitionedCall"
	}
	if flow, ok := strings.CutPrefix(name, "tf_executor."); ok {
		flow = strings.TrimSuffix(flow, ".Source")
		if _, isRef := n.results[0].Type().Elem().Def().(tf.RefType); isRef {
			return "Ref" + flow
		}
		return flow
	}
	if _, ok := n.op.(tf.Functional); ok && n.op.Attr("is_stateless") == ir.BoolAttr(true) {
		return "Stateless" + strings.TrimPrefix(name, "tf.")
	}
	return strings.TrimPrefix(name, "tf.")
}

// wish returns the name that n should have. The tokens of host transfers go by an attribute.
func (n *node) wish() string {
	original, _ := n.op.Attr("_xla_original_oc_node_name").(ir.StringAttr)
	return cmp.Or(string(original), nameAt(n.op.Loc()), n.opName())
}

var errStableHLO = errors.New("a GraphDef cannot hold StableHLO, as in a JAX function or in a model with an XlaCallModule")

// describe gives n its message, but for the name and the inputs.
func (ex *exporter) describe(n *node) error {
	if n.op.Info().Dialect() == "mhlo" {
		return errStableHLO
	}
	def := opDefs()[n.opName()]
	if def == nil || len(n.op.AllRegions()) > 0 {
		return errors.New("a GraphDef has no such op")
	}
	attrs, err := ex.nodeAttrs(n.op, def)
	if err != nil {
		return err
	}
	if _, err := bind(def.inputs, dataOf(n.inputs), segments(n.op, "operand"), attrs); err != nil {
		return fmt.Errorf("operands: %w", err)
	}
	sizes, err := bind(def.outputs, dataOf(n.results), segments(n.op, "result"), attrs)
	if err != nil {
		return fmt.Errorf("results: %w", err)
	}
	for i, size := range sizes {
		n.outputs = append(n.outputs, numbered(def.outputs[i].name+":", size)...)
	}
	if err := ex.typeEmptyLists(n.op, def, attrs); err != nil {
		return err
	}
	device, _ := n.op.Attr("device").(ir.StringAttr)
	n.message = &pb.Node{Op: def.name, Device: string(device), Attr: attrs}
	if def.removedIn > 0 {
		ex.version = min(ex.version, def.removedIn-1)
	}
	return nil
}

// segments returns the attribute that says how op's operands or results divide among its lists, or nil.
func segments(op ir.Op, of string) ir.Attribute {
	name := of + "SegmentSizes"
	if info := op.Info(); info.Has(ir.SegmentedOperands) || info.Has(ir.SegmentedResults) {
		return op.InherentAttrs().Get(name)
	}
	return op.Attr(name)
}

// nodeAttrs returns the attributes that def lists, and TensorFlow's own notes, whose
// names begin with an underscore.
func (ex *exporter) nodeAttrs(op ir.Op, def *opDef) (map[string]*pb.Attr, error) {
	implied := impliedAttrs(op)
	if call, ok := op.(*ir.CallOp); ok {
		implied = implied.With("f", call.Callee)
	}
	var attrs ir.DictAttr
	for _, attr := range def.attrs {
		value := cmp.Or(op.Attr(attr.name), implied.Get(attr.name))
		if value == nil && !attr.optional {
			if value = op.Info().DefaultAttr(attr.name); value == nil {
				return nil, fmt.Errorf("TensorFlow needs the attribute %s, which the op neither has nor implies by its types", attr.name)
			}
		}
		attrs = attrs.With(attr.name, value)
	}
	for _, attr := range op.ExtraAttrs() {
		if strings.HasPrefix(attr.Name, "_") {
			attrs = attrs.With(attr.Name, attr.Value)
		}
	}
	return ex.attributes(attrs, func(name string) (string, bool) { return name, true })
}

// typeEmptyLists adds the type attributes that only empty lists mention, if op has them.
func (ex *exporter) typeEmptyLists(op ir.Op, def *opDef, attrs map[string]*pb.Attr) (err error) {
	for _, arg := range append(slices.Clip(def.inputs), def.outputs...) {
		if t, ok := op.Attr(arg.dtype).(*ir.Type); ok && attrs[arg.dtype] == nil && err == nil {
			attrs[arg.dtype], err = ex.attribute(t)
		}
	}
	return err
}
