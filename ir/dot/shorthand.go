package dot

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
)

// What follows finds the parts of a program that say nothing worth a node.

func tensorsOf(values []*ir.Value) []*ir.Value {
	return slices.DeleteFunc(slices.Clone(values), func(v *ir.Value) bool { return !v.Type().IsTensor() })
}

// soleBlock returns the block of an op that has one and ends it with a terminator, or nil.
func soleBlock(op ir.Op) *ir.Block {
	if regions := op.AllRegions(); len(regions) == 1 && len(regions[0].Blocks()) == 1 {
		if block := regions[0].Entry(); block.Last() != nil && block.Last().Info().Has(ir.Terminator) {
			return block
		}
	}
	return nil
}

// isGroup reports whether op only holds other ops and yields what they do, as an island,
// a device cluster or a kernel does.
func isGroup(op ir.Op) bool {
	block := soleBlock(op)
	if block == nil || len(block.Args()) > 0 || len(tensorsOf(op.AllOperands())) > 0 {
		return false
	}
	return len(tensorsOf(block.Last().AllOperands())) == len(tensorsOf(op.AllResults()))
}

// wrappedBy returns the one op of a group that exists to give it a control edge, or nil.
func wrappedBy(op ir.Op) ir.Op {
	if !isGroup(op) || op.NumResults() <= soleBlock(op).Last().NumOperands() {
		return nil
	}
	if only := soleOp(op); only != nil && len(only.AllRegions()) == 0 {
		return only
	}
	return nil
}

// combinerOf returns the op that is all of a region with arguments, such as a reduction's, or nil.
func combinerOf(op ir.Op) ir.Op {
	only := soleOp(op)
	if only == nil || len(only.AllRegions()) > 0 || len(ir.Captures(op)) > 0 || len(only.Block().Args()) == 0 {
		return nil
	}
	return only
}

func soleOp(op ir.Op) ir.Op {
	if block := soleBlock(op); block != nil && block.First().NextOp() == block.Last() {
		return block.First()
	}
	return nil
}

// source returns the value inside any groups that v is.
func source(v *ir.Value) *ir.Value {
	for v.Def() != nil && v.Type().IsTensor() && isGroup(v.Def()) && v.Index() < soleBlock(v.Def()).Last().NumOperands() {
		v = soleBlock(v.Def()).Last().OperandAt(v.Index())
	}
	return v
}

// maxInlined is the longest chain of ops that is written in the node that uses it.
const maxInlined = 3

// inlined returns the ops that v is, the last first, if they are a constant and a few
// pure ops of it alone, such as a broadcast. Otherwise it returns nil.
func inlined(v *ir.Value) (chain []ir.Op) {
	for len(chain) < maxInlined {
		op := source(v).Def()
		if op == nil || op.NumResults() != 1 || op.NumOperands() > 1 || len(op.AllRegions()) > 0 || needsNode(op) {
			return nil
		}
		chain = append(chain, op)
		if _, constant := op.(ir.Constant); constant {
			return chain
		}
		if op.NumOperands() == 0 || !ir.IsPure(op) {
			return nil
		}
		v = op.OperandAt(0)
	}
	return nil
}

// needsNode reports whether op has control edges, or is the result of a group of its own.
func needsNode(op ir.Op) bool {
	parent := op.ParentOp()
	if _, inFunc := parent.(*ir.FuncOp); inFunc || !isGroup(parent) {
		return false
	}
	if wrappedBy(parent) == nil {
		return op.NextOp() == op.Block().Last()
	}
	return parent.NumOperands() > 0 || !parent.ResultAt(parent.NumResults()-1).Unused()
}

// isInlined reports whether v is written in the nodes that use it.
func isInlined(v *ir.Value) bool {
	def := v.Def()
	return def != nil && (!isGroup(def) || wrappedBy(def) != nil) && inlined(v) != nil
}
