package executor

import (
	"context"
	"sync"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/executor/internal/portable"
	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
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
		return portable.Lower(fn.Body.Entry(), func(op ir.Op) bool { return s.backend != nil && fuse.IsNative(op) })
	})
}

// addPortable adds an op that is not in a native kernel.
func (p *planner) addPortable(op ir.Op) error {
	routine, isRoutine := op.(*portable.Op)
	if !isRoutine && !portable.IsAlias(op) {
		return p.addEvaluation(op)
	}
	result, s := op.ResultAt(0), step{buffers: make([]int, 1), portable: true}
	for _, v := range op.AllOperands() {
		if err := p.checkSize(v); err != nil {
			return err
		}
		s.buffers = append(s.buffers, p.operand(v).slot)
	}
	if !isRoutine {
		p.operands[result] = operand{s.buffers[1], result.Type(), true}
		return nil
	}
	s.buffers[0] = p.define(result, slot{home: inArena, size: result.Type().Len() * result.Type().DType().Size()})
	s.op, s.task = routine.Main(), worker.NewTask(machine.Portable(routine.Routine()), routine.Routine().Cycles, p.threads)
	p.launch(s)
	return nil
}
