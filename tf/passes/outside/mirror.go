package outside

import (
	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
)

// mirrorFlow puts a mirror before each branch or loop of block that holds marked ops, and
// moves those into it. The mirror takes the same path and has no results. It is marked in
// turn, and so moves outwards with the other marked ops of its block.
func (x *extractor) mirrorFlow(block *ir.Block) {
	for op := range block.Ops() {
		if x.Err() != nil || len(op.AllRegions()) == 0 || !holdsMarks(op) {
			continue
		}
		if !tf.HasControlRegions(op) {
			x.Fail(ir.Errorf(op, "it holds a marked op, but only branches and loops can be mirrored on the host"))
			return
		}
		for _, region := range op.AllRegions() {
			x.mirrorFlow(region.Entry())
		}
		mirror := x.mirror(op)
		for i := 0; i < len(op.AllRegions()) && x.Err() == nil; i++ {
			// A mirror's region is only its end so far, which for a condition is two ops.
			x.moveMarked(op.AllRegions()[i].Entry(), mirror.AllRegions()[i].Entry().First())
		}
		x.Fail(op.SetAttr("is_stateless", ir.BoolAttr(false)))
	}
}

// mirror creates the empty mirror of a branch or loop.
func (x *extractor) mirror(op ir.Op) (mirror ir.Op) {
	x.SetLoc(op.Loc())
	regions := make([]*ir.Region, len(op.AllRegions()))
	for i := range regions {
		regions[i] = x.Region(nil, func([]*ir.Value) { builder.Create(x.Builder, &tf.YieldOp{}) })
	}
	var attrs []ir.NamedAttr
	switch op := op.(type) {
	case *tf.IfRegionOp:
		mirror = &tf.IfRegionOp{Cond: op.Cond, ThenFuncName: op.ThenFuncName, ElseFuncName: op.ElseFuncName, Then: regions[0], Else: regions[1]}
	case *tf.CaseRegionOp:
		mirror = &tf.CaseRegionOp{BranchIndex: op.BranchIndex, Branches: regions}
	case *tf.WhileRegionOp:
		mirror = &tf.WhileRegionOp{Cond: x.mirrorCondition(op), Body: regions[1]}
		attrs = append(attrs, ir.NamedAttr{Name: "parallel_iterations", Value: ir.Int(op.ParallelIterations)})
	}
	x.SetBefore(op)
	return create(x.Builder, mirror, nil, append(attrs, ir.NamedAttr{Name: MarkAttr, Value: ir.StringAttr("temp")})...)
}

// mirrorCondition makes a loop send its condition, and returns a region that receives it.
func (x *extractor) mirrorCondition(loop *tf.WhileRegionOp) *ir.Region {
	yield, key := loop.Cond.Entry().Last(), x.channelKey("while_condition_channel_%d")
	x.channels++
	x.SetBefore(yield)
	builder.Create(x.Builder, &tf.XlaSendToHostOp{Input: yield.OperandAt(0), Key: key})
	return x.Region(nil, func([]*ir.Value) {
		builder.Create(x.Builder, &tf.YieldOp{Operands: x.recvAtHost(key, yield.AllOperands())})
	})
}
