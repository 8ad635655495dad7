package load

import (
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/pb"
)

// spellAsDialect renames a branch or loop as package tf knows it, which has one op
// for the stateless and the stateful kind.
func spellAsDialect(node *pb.Node) {
	op, stateless := strings.CutPrefix(node.GetOp(), "Stateless")
	if op == "XlaWhile" {
		op = "While"
	}
	if op != "If" && op != "While" && op != "Case" || len(node.GetAttr()) == 0 || node.GetAttr()["is_stateless"] != nil {
		return
	}
	node.Op, node.Attr["is_stateless"] = op, &pb.Attr{Value: &pb.Attr_B{B: stateless}}
}

// statesShapes reports whether a node gives each of its outputs a static shape.
func statesShapes(attrs ir.DictAttr) bool {
	shapes, _ := attrs.Get("output_shapes").(ir.ListAttr)
	return len(shapes) > 0 && !slices.ContainsFunc(shapes, func(attr ir.Attribute) bool {
		shape, _ := attr.(tf.ShapeAttr)
		return !shape.Ranked || slices.Contains(shape.Dims, ir.Dynamic)
	})
}

// allowNewShapes tells shape inference, if op is a loop, that its state may change shape.
func allowNewShapes(op ir.Op) {
	switch loop := op.(type) {
	case *tf.WhileOp:
		loop.ShapeInvariant = true
	case *tf.WhileRegionOp:
		loop.ShapeInvariant = true
	}
}
