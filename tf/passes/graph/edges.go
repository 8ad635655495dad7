package graph

import (
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/tfexecutor"
)

// edges is a graph's nodes, numbered in order, with what each uses. Until release, a
// node's number is in its mark.
type edges struct {
	nodes  []ir.Op   // nil for one that was erased
	inputs [][]int32 // by node: where its data and controls come from, maybe repeatedly
}

// edgesOf shows each op to see, with the number of its node, before it looks at the op's
// contents. So see may change those.
func edgesOf(graph *tfexecutor.GraphOp, see func(node int32, op ir.Op)) *edges {
	block := graph.Body.Entry()
	e := &edges{make([]ir.Op, 0, block.NumOps()), make([][]int32, 0, block.NumOps())}
	for node := range block.Ops() {
		number := int32(len(e.nodes))
		var inputs []int32
		for op := range ir.Walk(node) {
			see(number, op)
			for j := range op.NumOperands() {
				if v := op.OperandAt(j); v.Block() == block {
					inputs = append(inputs, numberOf(v.Def()))
				}
			}
		}
		e.nodes, e.inputs, *node.Mark() = append(e.nodes, node), append(e.inputs, inputs), uint32(number)
	}
	return e
}

// isGraphIn reports whether op is a graph with no other between it and outer.
func isGraphIn(op ir.Op, outer *tfexecutor.GraphOp) bool {
	if _, ok := op.(*tfexecutor.GraphOp); !ok {
		return false
	}
	around, _ := ir.Enclosing[*tfexecutor.GraphOp](op)
	return around == outer
}

func numberOf(node ir.Op) int32 { return int32(*node.Mark()) }

func (e *edges) release() {
	for _, node := range e.nodes {
		if node != nil {
			*node.Mark() = 0
		}
	}
}
