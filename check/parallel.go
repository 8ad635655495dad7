package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// RunParallelOp runs a grid of functions with [mhlo.RunGrid]. Its inputs and results
// are theirs, process by process.
//
// The grid is its own host: what one process sends to the host on a channel, another
// receives from it. Outfeed is dropped.
type RunParallelOp struct {
	ir.Operation
	Inputs []*ir.Value
	// Programs has a list for each replica, which names a function for each partition.
	Programs []ir.ListAttr `ir:"programs"`
	// Infeed names functions without arguments, whose results are the infeed's queue.
	Infeed  []ir.SymbolRef `ir:"infeed,optional"`
	Results []*ir.Value    `ir:"result"`
}

var _ = ir.Define[RunParallelOp]("interpreter.run_parallel", ir.ExplicitTypes)

// functions returns the function of each process, as module has it.
func (op *RunParallelOp) functions(module *ir.ModuleOp) (functions []*ir.FuncOp, err error) {
	for _, replica := range op.Programs {
		if len(replica) != len(op.Programs[0]) {
			return nil, errors.New("every replica must have as many partitions")
		}
		for _, program := range replica {
			name, _ := program.(ir.SymbolRef)
			fn, ok := module.Func(string(name))
			if !ok {
				return nil, fmt.Errorf("there is no function %s", ir.AttrString(program))
			}
			functions = append(functions, fn)
		}
	}
	if len(functions) == 0 {
		return nil, errors.New("there must be a program to run")
	}
	return functions, nil
}

// VerifySymbols implements [ir.SymbolUser].
func (op *RunParallelOp) VerifySymbols() error {
	module, ok := ir.Enclosing[*ir.ModuleOp](op)
	if !ok {
		return errors.New("the op must be in a module")
	}
	functions, err := op.functions(module)
	if err != nil {
		return err
	}
	var inputs, results []*ir.Type
	for _, fn := range functions {
		inputs, results = append(inputs, fn.Type.Inputs()...), append(results, fn.Type.Results()...)
	}
	for _, name := range op.Infeed {
		if _, ok := module.Func(string(name)); !ok {
			return fmt.Errorf("there is no function @%s", name)
		}
	}
	return errors.Join(ir.MatchTypes("operand", op.Inputs, inputs), ir.MatchTypes("result", op.Results, results))
}

func (op *RunParallelOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if err := op.VerifySymbols(); err != nil {
		return nil, err
	}
	ctx := env.Context()
	depth, _ := ctx.Value(depthKey{}).(int)
	if depth == maxDepth {
		return nil, fault.Errorf(fault.ErrLimit, "grids nest more than %d deep", maxDepth)
	}
	module, _ := ir.Enclosing[*ir.ModuleOp](op)
	host, err := op.host(env, module)
	if err != nil {
		return nil, err
	}
	functions, _ := op.functions(loopedBack(module))
	options, _ := ctx.Value(optionsKey{}).(executor.Options)
	programs, args := map[*ir.FuncOp]*executor.Program{}, make([][]*tensor.Tensor, len(functions))
	for id, fn := range functions {
		n := len(fn.Type.Inputs())
		if args[id], in = in[:n], in[n:]; programs[fn] == nil {
			if programs[fn], err = executor.Compile(fn, options); err != nil {
				return nil, err
			}
		}
	}
	ctx = mhlo.WithHost(context.WithValue(ctx, depthKey{}, depth+1), host)
	grid := mhlo.Grid{Replicas: len(op.Programs), Partitions: len(op.Programs[0])}
	results, err := mhlo.RunGrid(ctx, grid, func(ctx context.Context, p mhlo.Process) ([]*tensor.Tensor, error) {
		return programs[functions[p.ID]].Run(ctx, args[p.ID]...)
	})
	return slices.Concat(results...), err
}

// depthKey counts the grids around a run, so that endless recursion is an error.
type depthKey struct{}

const maxDepth = 4

// loopedBack returns a copy of module whose host transfers are between devices.
func loopedBack(module *ir.ModuleOp) *ir.ModuleOp {
	module = ir.Clone(module, nil)
	for op := range ir.Walk(module) {
		switch op := op.(type) {
		case *mhlo.SendOp:
			op.IsHostTransfer, op.Channel.Type = false, mhlo.DeviceToDevice
		case *mhlo.RecvOp:
			op.IsHostTransfer, op.Channel.Type = false, mhlo.DeviceToDevice
		}
	}
	return module
}

func (op *RunParallelOp) host(env *ir.Env, module *ir.ModuleOp) (mhlo.Host, error) {
	var queue []*tensor.Tensor
	for _, name := range op.Infeed {
		fn, _ := module.Func(string(name))
		values, err := env.Run(fn.Body)
		if err != nil {
			return mhlo.Host{}, err
		}
		queue = append(queue, values...)
	}
	var taken atomic.Int64
	return mhlo.Host{
		Infeed: func(context.Context, mhlo.Transfer) (*tensor.Tensor, error) {
			if i := int(taken.Add(1)) - 1; i < len(queue) {
				return queue[i], nil
			}
			return nil, errors.New("the infeed's queue is empty")
		},
		Outfeed: func(context.Context, mhlo.Transfer, *tensor.Tensor) error { return nil },
	}, nil
}
