package graph

import (
	"slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/tfexecutor"
)

// edges is a graph's nodes, numbered in order, with what each uses. Until release, a
// node's number is in its mark.
type edges struct {
	nodes  []ir.Op
	inputs [][]int32 // by node: where its data and controls come from, maybe repeatedly
}

func edgesOf(graph *tfexecutor.GraphOp) *edges {
	block := graph.Body.Entry()
	e := &edges{nodes: slices.Collect(block.Ops())}
	e.inputs = make([][]int32, len(e.nodes))
	for i, node := range e.nodes {
		*node.Mark() = uint32(i)
		for op := range ir.Walk(node) {
			for j := range op.NumOperands() {
				if v := op.OperandAt(j); v.Block() == block {
					e.inputs[i] = append(e.inputs[i], numberOf(v.Def()))
				}
			}
		}
	}
	return e
}

func numberOf(node ir.Op) int32 { return int32(*node.Mark()) }

func (e *edges) release() {
	for _, node := range e.nodes {
		*node.Mark() = 0
	}
}
