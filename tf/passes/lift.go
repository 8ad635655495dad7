package passes

import (
	"context"
	"fmt"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/analysis"
	"github.com/tfir/tfir/tf/passes/internal/outline"
	"github.com/tfir/tfir/tf/tfdevice"
)

var _ = rewrite.Register(ResourceOpLifting(), "move the reads and writes of variables out of clusters")

// ResourceOpLifting returns the pass "tf-resource-op-lifting". It moves the reads of
// variables in a [tfdevice.ClusterOp] before it, and their final writes after it. The
// branches, loops and partitioned calls inside pass values instead of handles; a callee is
// copied as NAME_resource_lifted for that. A variable stays where it is if it is used by
// other ops than [tf.ReadVariableOp] and [tf.AssignVariableOp].
//
// As in XLA, variables are taken to be initialized and to keep their shapes, and handles to
// differ unless [analysis.Analysis] finds them equal.
//
// In a cluster and its functions, the pass first removes identities, and replaces each
// handle that an op yields by the one that went in. It fails if there is no such one, if a
// loop's condition writes a variable, or if a write could reach a function by two ways.
func ResourceOpLifting() rewrite.Pass {
	return rewrite.NewPass("tf-resource-op-lifting", func(ctx context.Context, module *ir.ModuleOp) error {
		l := &lifter{rw: rewrite.NewRewriter(ctx), library: &library{module: module}, aliases: analysis.New()}
		var clusters []ir.Op
		l.note(module)
		for op := range outline.InnermostFirst(module.Body) {
			l.note(op)
			l.hasLocals = l.hasLocals || is[*tf.MlirLocalVarOp](op)
			if is[*tfdevice.ClusterOp](op) {
				clusters = append(clusters, op)
			}
		}
		for _, cluster := range clusters {
			if err := l.liftCluster(cluster); err != nil {
				return ir.Blame(cluster, err)
			}
		}
		return nil
	})
}

type lifter struct {
	*library
	rw           *rewrite.Rewriter
	aliases      *analysis.Analysis
	tied, lifted visits
	callees      ordered.Map[*ir.FuncOp, *liftedCallee]
	depth        int
	hasLocals    bool // the module has a [tf.MlirLocalVarOp]
}

// visits holds the functions that a step has begun, and whether it has finished them.
type visits = ordered.Map[*ir.FuncOp, bool]

// maxCallDepth keeps the steps that go into callees well within Go's stack.
const maxCallDepth = 1 << 16

// once runs a step on a function unless it has begun there before.
func (l *lifter) once(begun *visits, fn *ir.FuncOp, step func() error) error {
	if begun.Find(fn) != nil {
		return nil
	}
	if l.depth == maxCallDepth {
		return ir.Blame(fn, fault.Errorf(fault.ErrLimit, "calls nest more than %d deep", maxCallDepth))
	}
	begun.Set(fn, false)
	l.depth++
	err := l.rw.Context().Err()
	if err == nil {
		err = step()
	}
	l.depth--
	begun.Set(fn, true)
	return err
}

// variableID is the same for handles that are known to be.
type variableID struct {
	resource analysis.Resource
	handle   *ir.Value // if the resource is unknown
}

func (l *lifter) idOf(handle *ir.Value) variableID {
	op, declared := handle.Def().(*tf.VarHandleOp)
	if all := l.aliases.Resources(handle); len(all) == 1 && all[0] != analysis.Unknown && (!declared || op.SharedName != "") {
		return variableID{resource: all[0]}
	}
	return variableID{handle: handle}
}

func isResource(v *ir.Value) bool { return tf.IsResource(v.Type()) }

// isPartitionedCall tells the calls that are lifted. TensorFlow leaves the others.
func isPartitionedCall(op ir.Op) bool {
	return is[*tf.PartitionedCallOp](op) || is[*tf.StatefulPartitionedCallOp](op)
}

func (l *lifter) liftCluster(cluster ir.Op) error {
	if err := l.tieWithin(cluster.AllRegions()[0]); err != nil {
		return err
	}
	cluster, err := l.tieRegions(cluster)
	if err != nil {
		return err
	}
	if err := l.checkHiddenHandles(cluster); err != nil {
		return err
	}
	if err := l.liftWithin(cluster.AllRegions()[0].Entry()); err != nil {
		return err
	}
	if l.hasLocals {
		eraseUnreadLocals(cluster)
	}
	return l.liftRegions(cluster)
}

// eraseUnreadLocals erases the local variables that are only assigned, in all that root reaches.
func eraseUnreadLocals(root ir.Op) {
	var unread []ir.Op
	for op := range reachableOps(root) {
		if local, ok := op.(*tf.MlirLocalVarOp); ok && onlyAssigned(local.Resource) {
			unread = append(unread, local)
		}
	}
	for _, local := range unread {
		for use := range local.ResultAt(0).Uses() {
			ir.Erase(use.User())
		}
		ir.Erase(local)
	}
}

func onlyAssigned(handle *ir.Value) bool {
	for use := range handle.Uses() {
		if !is[*tf.AssignVariableOp](use.User()) || use.Index() != 0 {
			return false
		}
	}
	return true
}

// checkHiddenHandles refuses a variable that may be written and that an inner region or a
// function gets by name, since the accesses of other handles would be moved past that.
func (l *lifter) checkHiddenHandles(cluster ir.Op) error {
	type sighting struct {
		block              *ir.Block // of the first handle, or nil for those that the cluster's own ops see
		elsewhere, written bool
	}
	sightings := map[variableID]sighting{}
	around := map[*ir.Block]bool{cluster.AllRegions()[0].Entry(): true}
	for op := cluster; op.Block() != nil; op = op.ParentOp() {
		around[op.Block()] = true
	}
	for op := range reachableOps(cluster) {
		for i := range op.NumOperands() {
			handle := op.OperandAt(i)
			if !isResource(handle) {
				continue
			}
			id, block := l.idOf(handle), handle.Block()
			if around[block] {
				block = nil
			}
			s, seen := sightings[id]
			if !seen {
				s.block = block
			}
			s.elsewhere, s.written = s.elsewhere || s.block != block, s.written || !onlyReads(op)
			if sightings[id] = s; s.elsewhere && s.written {
				return ir.Errorf(op, "its variable may be written, and has handles that are made in different regions or functions")
			}
		}
	}
	return nil
}

// liftWithin lifts out of a block's branches, loops and calls. That leaves a variable's
// reads, and then one write, between any two ops that have another use for it.
func (l *lifter) liftWithin(block *ir.Block) error {
	var initialized *ir.Value
	for op := range block.Ops() {
		var err error
		switch in, invokes := invocationOf(op); {
		case is[*tf.VarIsInitializedOp](op):
			if at(l.rw.Builder, op); initialized == nil {
				initialized = constant(l.rw.Builder, tensor.Scalar(true))
			}
			err = l.rw.Replace(op, initialized)
		case invokes && is[tf.Functional](op):
			err = l.liftFunctional(in)
		case invokes && isPartitionedCall(op):
			err = l.liftCall(in)
		case tf.HasControlRegions(op):
			for _, region := range op.AllRegions() {
				if err == nil {
					err = l.liftWithin(region.Entry())
				}
			}
			if err == nil {
				err = l.liftRegions(op)
			}
		}
		if err != nil {
			return ir.Blame(op, err)
		}
	}
	l.forwardWrites(block)
	return l.rw.Builder.Err()
}

func (l *lifter) liftWithinFunction(fn *ir.FuncOp) error {
	if finished := l.lifted.Find(fn); finished != nil && !*finished {
		return fmt.Errorf("@%s is recursive", fn.Name)
	}
	return l.once(&l.lifted, fn, func() error { return l.liftWithin(fn.Body.Entry()) })
}

// forwardWrites replaces each read that follows a write by the value written, and removes
// the writes that a later one undoes.
func (l *lifter) forwardWrites(block *ir.Block) {
	b, last := l.rw.Builder, map[variableID]*tf.AssignVariableOp{}
	for op := range block.Ops() {
		switch op := op.(type) {
		case *tf.ReadVariableOp:
			if write := last[l.idOf(op.Resource)]; write != nil {
				value := write.Value
				if !ir.Compatible(value.Type(), op.Value.Type()) {
					b.Fail(ir.Errorf(op, "it reads %v from a variable that was given a %v", op.Value.Type(), value.Type()))
				} else if value.Type() != op.Value.Type() {
					b.SetAfter(write)
					b.SetLoc(write.Loc())
					value = cast(b, value, op.Value.Type())
				}
				op.Value.ReplaceAllUsesWith(value)
				ir.Erase(op)
			}
		case *tf.AssignVariableOp:
			id := l.idOf(op.Resource)
			if last[id] != nil {
				ir.Erase(last[id])
			}
			last[id] = op
		default:
			for _, v := range ir.Inputs(op) {
				if isResource(v) {
					delete(last, l.idOf(v))
				}
			}
		}
	}
}
