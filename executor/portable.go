package executor

import (
	"context"
	"sync"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/executor/internal/portable"
	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// portablePreparations bring ops into the forms that have routines, where there is no back end.
var portablePreparations = sync.OnceValue(func() []rewrite.Pattern {
	return []rewrite.Pattern{
		mhlo.UnfuseBatchNormTraining(), mhlo.UnfuseBatchNormInference(), mhlo.UnfuseBatchNormGrad(),
		mhlo.ExpandEinsum(), fuse.SplitLongReduction(),
	}
})

// lowerToRoutines gives routines to the ops of fn that get no native code. No pass may follow it.
func (s settings) lowerToRoutines(fn *ir.FuncOp) rewrite.Pass {
	return rewrite.NewPass("lower-to-routines", func(context.Context, ir.Op) error {
		return portable.Lower(fn.Body.Entry(), func(op ir.Op) bool { return s.backend != nil && fuse.IsNative(op) }, s.footprint.tryAdd)
	})
}

// addPortable adds an op that is not in a native kernel.
func (p *planner) addPortable(op ir.Op) error {
	routine, isRoutine := op.(*portable.Op)
	switch {
	case isRoutine:
		if err := p.plan.budget.admits(int64(routine.Routine().Scratch)); err != nil {
			return err
		}
		task := worker.NewTask(machine.Portable(routine.Routine()), routine.Routine().Cycles, p.threads)
		buffers := append([]int{p.reserve(routine.Result)}, slotsOf(p.operandsOf(routine.Operands))...)
		s := step{action: &launch{task: task, buffers: buffers, portable: true}, op: routine.Main(), writes: buffers[:1]}
		if routine.Updates() && !slices.Contains(buffers[2:], buffers[1]) {
			s.inPlace = buffers[1:2]
		}
		p.addLaunch(s)
	case portable.IsAlias(op):
		p.alias(op.ResultAt(0), op.OperandAt(0))
	case spreadsString(op):
		if err := p.holdConstant(int64(sizeOf(op.ResultAt(0).Type()))); err != nil {
			return err
		}
		out, err := ir.NewEnv(p.ctx).Eval(op, []*tensor.Tensor{p.slots[p.operand(op.OperandAt(0)).slot].constant})
		if err != nil {
			return err
		}
		p.define(op.ResultAt(0), slot{home: inConstant, constant: out[0]})
	default:
		return p.addEvaluation(op)
	}
	return nil
}

// spreadsString reports whether op broadcasts constant strings. No kernel does that for
// free, so it is done once.
func spreadsString(op ir.Op) bool {
	broadcast, ok := op.(*mhlo.BroadcastInDimOp)
	if !ok || broadcast.Result.Type().DType() != tensor.String {
		return false
	}
	_, constant := ir.DenseValue(broadcast.Operand)
	return constant
}
