package load

import (
	"strings"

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
