package tfexecutor

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
)

// NewIsland builds an island that waits for the controls. fill builds or moves in its
// ops, with b, and returns what it yields.
func NewIsland(b *builder.Builder, controls []*ir.Value, fill func() []*ir.Value) *IslandOp {
	body := b.Region(nil, func([]*ir.Value) { builder.Create(b, &YieldOp{Operands: fill()}) })
	return builder.Create(b, &IslandOp{Controls: controls, Body: body})
}

// Wrap moves op into a new island, which waits for the controls and whose outputs take
// the place of op's results.
func Wrap(b *builder.Builder, op ir.Op, controls ...*ir.Value) *IslandOp {
	b.SetLoc(op.Loc())
	island := NewIsland(b, controls, func() []*ir.Value {
		b.Insert(op)
		return op.AllResults()
	})
	for i, output := range island.Outputs {
		op.ResultAt(i).ReplaceAllUsesWith(output)
		island.Yield().UseAt(i).Set(op.ResultAt(i))
	}
	return island
}

// Substitute makes the ops inside an island use what stands for their operands in m.
func Substitute(island *IslandOp, m *ir.Mapping) {
	for top := range island.Body.Entry().Ops() {
		for op := range ir.Walk(top) {
			for i := range op.NumOperands() {
				op.UseAt(i).Set(m.Get(op.OperandAt(i)))
			}
		}
	}
}

// Node is an op of a graph that can wait for controls: any but a [NextIterationSourceOp].
type Node interface {
	ir.Op
	// tail returns the last operand field, which ends in the controls.
	tail() *[]*ir.Value
}

func (op *IslandOp) tail() *[]*ir.Value            { return &op.Controls }
func (op *FetchOp) tail() *[]*ir.Value             { return &op.Operands }
func (op *SwitchOp) tail() *[]*ir.Value            { return &op.Controls }
func (op *SwitchNOp) tail() *[]*ir.Value           { return &op.Controls }
func (op *MergeOp) tail() *[]*ir.Value             { return &op.Inputs }
func (op *Forward) tail() *[]*ir.Value             { return &op.Controls }
func (op *NextIterationSinkOp) tail() *[]*ir.Value { return &op.Controls }
func (op *ControlTriggerOp) tail() *[]*ir.Value    { return &op.Controls }

// Controls returns a new slice of the controls that a node waits for.
func Controls(node Node) []*ir.Value {
	return slices.DeleteFunc(slices.Clone(*node.tail()), func(v *ir.Value) bool { return !IsControl(v) })
}

// SetControls makes a node wait for the given controls and no others.
func SetControls(node Node, controls ...*ir.Value) error {
	*node.tail() = append(slices.DeleteFunc(slices.Clone(*node.tail()), IsControl), controls...)
	return ir.Sync(node)
}

// Dissolve replaces a graph by the ops of its islands, in order, which satisfies every
// control edge. It refuses a graph with any other node.
func (op *GraphOp) Dissolve() error {
	for node := range op.Body.Entry().Ops() {
		if _, ok := node.(*IslandOp); !ok && node != op.Fetch() {
			return ir.Errorf(node, "only islands can be lifted out of a graph")
		}
	}
	for node := range op.Body.Entry().Ops() {
		if island, ok := node.(*IslandOp); ok {
			for inner := island.Body.Entry().First(); inner != island.Yield(); inner = island.Body.Entry().First() {
				op.Block().Insert(inner, op)
			}
			island.Bypass()
		}
	}
	for i, result := range op.Results {
		result.ReplaceAllUsesWith(op.Fetch().Operands[i])
	}
	ir.Erase(op)
	return nil
}

// Bypass makes the users of the island's outputs use what it yields, once the ops that
// compute that have been moved out.
func (op *IslandOp) Bypass() {
	for i, output := range op.Outputs {
		output.ReplaceAllUsesWith(op.Yield().Operands[i])
	}
}
