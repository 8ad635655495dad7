package tfdevice

import (
	"errors"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// ReturnOp ends the region of a tf_device op with its results.
type ReturnOp struct {
	ir.Operation
	Operands []*ir.Value
}

var _ = ir.Define[ReturnOp]("tf_device.return", ir.Pure|ir.Terminator).Syntax("#attrs [[$operands : #types(operands)]]")

// returnOf returns the op that ends a body of one block.
func returnOf(body *ir.Region) (*ReturnOp, error) {
	if len(body.Blocks()) != 1 {
		return nil, errors.New("the body must be one block")
	}
	returned, ok := body.Entry().Last().(*ReturnOp)
	if !ok {
		return nil, errors.New("the body must end in tf_device.return")
	}
	return returned, nil
}

// returnedTypes returns the types of the results of a body without arguments.
func returnedTypes(body *ir.Region) ([]*ir.Type, error) {
	returned, err := returnOf(body)
	if err != nil {
		return nil, err
	}
	if len(body.Entry().Args()) > 0 {
		return nil, errors.New("the body must take no arguments")
	}
	return ir.TypesOf(returned.Operands), nil
}

// Scope is the form of the ops that run their body once and give what it returns.
// The body takes no arguments, and uses the values around it.
type Scope struct {
	ir.Operation
	Body    *ir.Region
	Results []*ir.Value `ir:"result"`
}

func (op *Scope) Infer() ([]*ir.Type, error) { return returnedTypes(op.Body) }

func (op *Scope) Eval(env *ir.Env, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return env.Run(op.Body)
}

// ClusterOp holds ops that are compiled together. Its extra attributes, such as
// num_cores_per_replica, say how.
type ClusterOp struct {
	Scope
	Policy string `ir:"policy,optional"`
}

// LaunchOp holds ops that run on Device, which may be an alias of a [ReplicateOp] around it.
type LaunchOp struct {
	Scope
	Device string `ir:"device"`
}

// Call is the form of the ops that have a function in place of a body.
type Call struct {
	ir.Operation
	Args    []*ir.Value
	Func    ir.SymbolRef `ir:"func"`
	Results []*ir.Value  `ir:"result"`
}

// CalleeRef implements [ir.Caller].
func (op *Call) CalleeRef() ir.SymbolRef { return op.Func }

// IsBoundary implements rewrite.Boundary: the pass "inline" leaves the op.
func (*Call) IsBoundary() {}

// VerifySymbols implements [ir.SymbolUser].
func (op *Call) VerifySymbols() error {
	fn, err := ir.Callee(op)
	if err != nil {
		return err
	}
	if err := ir.MatchTypes("operand", op.Args, fn.Type.Inputs()); err != nil {
		return err
	}
	return ir.MatchTypes("result", op.Results, fn.Type.Results())
}

func (op *Call) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	fn, err := ir.Callee(op)
	if err != nil {
		return nil, err
	}
	return env.Run(fn.Body, in...)
}

// ClusterFuncOp is a [ClusterOp] whose body is a function.
type ClusterFuncOp struct{ Call }

// LaunchFuncOp is a [LaunchOp] whose body is a function.
type LaunchFuncOp struct {
	Call
	Device string `ir:"device"`
}

var (
	_ = ir.Define[ClusterOp]("tf_device.cluster")
	_ = ir.Define[LaunchOp]("tf_device.launch")
	_ = ir.Define[ClusterFuncOp]("tf_device.cluster_func")
	_ = ir.Define[LaunchFuncOp]("tf_device.launch_func")
)
