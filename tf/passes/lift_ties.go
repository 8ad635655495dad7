package passes

import (
	"errors"
	"fmt"
	"maps"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/passes/internal/outline"
)

// liftedSuffix is for the copy of a function that several branches or loops share.
const liftedSuffix = "_lifted"

var errConditionWrites = errors.New("the loop's condition writes a variable")

// tieWithin leaves no used handle in a region, or in the functions that it invokes, that is
// a copy of another or the result of a branch, a loop or a partitioned call.
func (l *lifter) tieWithin(region *ir.Region) error {
	for op := range outline.InnermostFirst(region) {
		if err := l.tie(op); err != nil {
			return ir.Blame(op, err)
		}
	}
	return nil
}

func (l *lifter) tie(op ir.Op) (err error) {
	switch in, invokes := invocationOf(op); {
	case isCopy(op) && (!is[*tf.CastOp](op) || isResource(op.OperandAt(0))):
		return l.rw.Replace(op, op.AllOperands()...)
	case invokes:
		return l.tieInvocation(in)
	case is[*tf.WhileRegionOp](op):
		return l.tieLoopRegions(op.(*tf.WhileRegionOp))
	case tf.HasControlRegions(op):
		_, err = l.tieRegions(op)
	}
	return err
}

// tieRegions returns the branch or cluster that has taken op's place, or op.
func (l *lifter) tieRegions(op ir.Op) (ir.Op, error) {
	handles, regions := positionsOf(op.AllResults(), isResource), op.AllRegions()
	if handles == nil {
		return op, nil
	}
	for i, result := range op.AllResults() {
		if !handles[i] {
			continue
		}
		handle := regions[0].Entry().Last().OperandAt(i)
		for _, region := range regions {
			if region.Entry().Last().OperandAt(i) != handle || region.Contains(handle.Block()) {
				return nil, fmt.Errorf("result %d is not the same captured handle in each region", i)
			}
		}
		result.ReplaceAllUsesWith(handle)
	}
	unused := positionsOf(op.AllResults(), (*ir.Value).Unused)
	for _, region := range regions {
		if err := refitYield(l.rw, region.Entry(), unused); err != nil {
			return nil, err
		}
	}
	return refit(l.rw, op, op.AllOperands(), unused)
}

func (l *lifter) tieLoopRegions(op *tf.WhileRegionOp) error {
	if assigns(op.Cond) {
		return errConditionWrites
	}
	handles, body := positionsOf(op.Output, isResource), op.Body.Entry()
	if handles == nil {
		return nil
	}
	for i, initial := range op.Input {
		if !handles[i] {
			continue
		}
		if next := body.Last().OperandAt(i); next != body.Args()[i] && next != initial {
			return fmt.Errorf("result %d is a handle that is not the body's argument %[1]d", i)
		}
		for _, v := range (tf.Carrier{Op: op, Index: i}).Values() {
			v.ReplaceAllUsesWith(initial)
		}
	}
	dropArgs(op.Cond.Entry(), handles)
	dropArgs(body, handles)
	if err := refitYield(l.rw, body, handles); err != nil {
		return err
	}
	_, err := refit(l.rw, op, without(op.Input, handles), handles)
	return err
}

func assigns(region *ir.Region) bool {
	for op := range outline.InnermostFirst(region) {
		if is[*tf.AssignVariableOp](op) {
			return true
		}
	}
	return false
}

func (l *lifter) tieInvocation(in invocation) error {
	for _, fn := range in.functions {
		if err := l.once(&l.tied, fn, func() error { return l.tieWithin(fn.Body) }); err != nil {
			return err
		}
	}
	if isPartitionedCall(in.op) {
		return tieResults(in)
	}
	if in.loops() && assigns(in.functions[0].Body) {
		return errConditionWrites
	}
	if is[ir.Caller](in.op) || positionsOf(in.op.AllResults(), isResource) == nil {
		return nil
	}
	if err := tieResults(in); err != nil {
		return err
	}
	if err := l.unshare(in, liftedSuffix); err != nil || in.loops() {
		return err
	}
	return l.dropUnused(in)
}

// tieResults makes the users of the handles that an invocation yields use its arguments.
func tieResults(in invocation) error {
	args := in.arguments()
	for i, result := range in.op.AllResults() {
		if !isResource(result) {
			continue
		}
		arg, err := tiedArgument(in, i)
		if err != nil {
			return err
		}
		result.ReplaceAllUsesWith(args[arg])
	}
	return nil
}

// tiedArgument returns the one argument that each function returns as result i.
func tiedArgument(in invocation, i int) (int, error) {
	arg := -1
	for k, fn := range in.functions {
		if !in.givesResults(k) {
			continue
		}
		switch returned := returnOf(fn).OperandAt(i); {
		case returned.Def() != nil:
			return 0, fmt.Errorf("result %d is a handle that is no argument of @%s", i, fn.Name)
		case in.loops() && returned.Index() != i:
			return 0, fmt.Errorf("result %d is a handle that is the body's argument %d, not %[1]d", i, returned.Index())
		case arg >= 0 && returned.Index() != arg:
			return 0, fmt.Errorf("result %d is a handle that is not the same argument in each branch", i)
		default:
			arg = returned.Index()
		}
	}
	return arg, nil
}

// dropUnused removes the results of a branch that nobody uses, and then such arguments.
func (l *lifter) dropUnused(in invocation) error {
	results := positionsOf(in.op.AllResults(), (*ir.Value).Unused)
	for _, fn := range in.functions {
		if err := refitYield(l.rw, fn.Body.Entry(), results); err != nil {
			return err
		}
	}
	args := positionsOf(in.functions[0].Args(), (*ir.Value).Unused)
	for _, fn := range in.functions {
		maps.DeleteFunc(args, func(i int, _ bool) bool { return !fn.Args()[i].Unused() })
	}
	for _, fn := range in.functions {
		dropArgs(fn.Body.Entry(), args)
	}
	_, err := refit(l.rw, in.op, append(in.op.AllOperands()[:in.first], without(in.arguments(), args)...), results)
	return err
}
