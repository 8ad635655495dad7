package shapes

import (
	"errors"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/passes/internal/trial"
	"github.com/tfir/tfir/tf/tfdevice"
	"github.com/tfir/tfir/tf/tfexecutor"
)

// results refines op's results, once what is inside op has been refined.
func (in *inference) results(op ir.Op) error {
	switch op := op.(type) {
	case *ir.FuncOp:
		in.leaveFunction(op)
	case ir.Caller:
		if declared, ok := ir.Resolve[*ir.FuncOp](op, op.CalleeRef()); ok {
			in.refineAll(op, declared.Type.Results())
		}
	case *tf.IfOp, *tf.CaseOp, *tf.IfRegionOp, *tf.CaseRegionOp:
		in.leaveBranches(op)
	case *tf.WhileOp:
		return in.leaveLoop(op, op.Loop)
	case *tf.WhileRegionOp:
		return in.leaveLoop(op, op.Loop)
	case *tfexecutor.GraphOp, *tfexecutor.IslandOp:
		in.leaveNode(op)
	case *tfexecutor.NextIterationSinkOp:
		in.refine(op.OperandAt(0).Def().ResultAt(0), op.OperandAt(1).Type())
	case *tfdevice.ClusterOp, *tfdevice.LaunchOp:
		in.refineAll(op, ir.TypesOf(yielded(op.AllRegions()[0])))
	case *tf.IdentityOp, *tf.IdentityNOp, *tf.StopGradientOp, *tf.XlaShardingOp:
		in.refineAll(op, ir.TypesOf(op.AllOperands()))
		in.forwardValues(op.AllResults(), op.AllOperands())
	case *tf.XlaHostComputeMlirOp:
		return in.hostComputation(op)
	default:
		switch op.Info().Dialect() {
		case "tf":
			return in.plainOp(op)
		case "tf_executor", "tf_device":
		default:
			return in.ask(op)
		}
	}
	return nil
}

// leaveNode gives a graph or an island just the types that it yields, as its syntax demands.
func (in *inference) leaveNode(op ir.Op) {
	data := slices.DeleteFunc(yielded(op.AllRegions()[0]), func(v *ir.Value) bool { return v.Type() == tfexecutor.Control })
	for i, v := range data {
		in.retype(op.ResultAt(i), v.Type())
	}
	in.forwardValues(op.AllResults(), data)
}

// plainOp refines the results of a tf op that has neither regions nor functions to run.
func (in *inference) plainOp(op ir.Op) error {
	if op.NumResults() == 0 {
		return nil
	}
	var err error
	switch cast, casts := op.(*tf.CastOp); {
	case !hasRefinableResult(op):
	case casts:
		// Refining it for users that all need a cast back would only add another.
		if slices.ContainsFunc(usesOf(cast.Y), func(use *ir.Use) bool { return acceptsRefinement(use.User()) }) {
			in.refine(cast.Y, cast.X.Type())
		}
	default:
		in.handles(op)
		in.outline(op)
		if err = in.ask(op); hasRefinableResult(op) && trial.HasLowering(op) && !is[ir.Inferrer](op) {
			in.refineAll(op, in.loweredTypes(op))
		}
	}
	in.fold(op)
	return err
}

func is[T ir.Op](op ir.Op) bool {
	_, ok := op.(T)
	return ok
}

// ask refines op's results with its Infer method, if it has one. That is shown the values
// that are known as constants.
func (in *inference) ask(op ir.Op) error {
	inferrer, ok := op.(ir.Inferrer)
	if !ok {
		return nil
	}
	if len(op.AllRegions()) == 0 && slices.ContainsFunc(op.AllOperands(), func(v *ir.Value) bool { return in.values[v] != nil }) {
		inferrer = trial.Copy(op, in.operands(op)).(ir.Inferrer)
	}
	types, err := inferrer.Infer()
	if err != nil {
		return err
	}
	in.refineAll(op, types)
	return ir.MatchTypes("result", op.AllResults(), types)
}

// hostComputation takes its results from the function that the host will run.
func (in *inference) hostComputation(op *tf.XlaHostComputeMlirOp) error {
	if op.HostModule == "" || !hasRefinableResult(op) {
		return nil
	}
	module, err := ir.Parse("host_mlir_module", []byte(op.HostModule))
	if err != nil {
		return err
	}
	fn, ok := module.Func("host_func")
	if !ok || fn.Body.Entry() == nil || ir.MatchTypes("operand", op.Inputs, fn.Type.Inputs()) != nil {
		return errors.New("its module has no function @host_func that takes its operands")
	}
	for i, arg := range fn.Args() {
		arg.SetType(op.Inputs[i].Type())
	}
	if err := infer(in.ctx, module, defaultIterations); err != nil {
		return err
	}
	in.refineAll(op, fn.Type.Results())
	return nil
}
