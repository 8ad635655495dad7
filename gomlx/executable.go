package gomlx

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapes"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// signature is what a function takes and returns, as GoMLX sees it.
type signature struct {
	inputNames      []string
	inputs, outputs []shapes.Shape
}

type executable struct {
	signature
	name        string
	backend     *backend
	resultTypes []*ir.Type
	program     atomic.Pointer[executor.Program] // nil once finalized
}

func (e *executable) Inputs() ([]string, []shapes.Shape) { return e.inputNames, e.inputs }
func (e *executable) Outputs() []shapes.Shape            { return e.outputs }
func (e *executable) Finalize()                          { e.program.Store(nil) }

func (e *executable) Execute(inputs []compute.Buffer, donate []bool, device compute.DeviceNum) ([]compute.Buffer, error) {
	if err := checkDevice(device); err != nil {
		return nil, err
	}
	outputs, err := e.execute(inputs, donate)
	if err != nil {
		return nil, fmt.Errorf("tfir: running %q: %w", e.name, err)
	}
	return outputs, nil
}

func (e *executable) execute(inputs []compute.Buffer, donate []bool) ([]compute.Buffer, error) {
	if len(donate) != 0 && len(donate) != len(inputs) {
		return nil, fmt.Errorf("there are %d donation flags for %d inputs", len(donate), len(inputs))
	}
	args, err := e.arguments(inputs)
	if err != nil {
		return nil, err
	}
	results, err := e.run(args)
	if err != nil {
		return nil, err
	}
	outputs := make([]compute.Buffer, len(results))
	for i, t := range results {
		shape := e.outputs[i]
		if shape.IsDynamic() {
			shape = shapes.Make(shape.DType, t.Shape()...)
		}
		outputs[i] = e.backend.wrap(t, shape)
	}
	for i, donated := range donate {
		if donated {
			err = errors.Join(err, inputs[i].Finalize())
		}
	}
	return outputs, err
}

// arguments returns the tensors of the inputs, if these fit the parameters and give
// each named axis one size.
func (e *executable) arguments(inputs []compute.Buffer) ([]*tensor.Tensor, error) {
	if len(inputs) != len(e.inputs) {
		return nil, fmt.Errorf("there are %d inputs, want %d", len(inputs), len(e.inputs))
	}
	args, bindings := make([]*tensor.Tensor, len(inputs)), shapes.AxisBindings{}
	for i, input := range inputs {
		buf, ok := input.(*buffer)
		if !ok {
			return nil, fmt.Errorf("input %q is a %T, not a buffer of tfir's", e.inputNames[i], input)
		}
		if args[i] = buf.storage.Load(); args[i] == nil {
			return nil, fmt.Errorf("input %q: %w", e.inputNames[i], errFinalizedBuffer)
		}
		if want := e.inputs[i]; buf.shape.DType != want.DType {
			return nil, fmt.Errorf("input %q has the shape %v, want %v", e.inputNames[i], buf.shape, want)
		} else if err := bindings.Extract(want, buf.shape); err != nil {
			return nil, fmt.Errorf("input %q: %w", e.inputNames[i], err)
		}
	}
	return args, nil
}

func (e *executable) run(args []*tensor.Tensor) ([]*tensor.Tensor, error) {
	program := e.program.Load()
	switch {
	case program == nil || e.backend.IsFinalized():
		return nil, errors.New("the executable or its back end was finalized")
	case slices.ContainsFunc(e.outputs, shapes.Shape.IsDynamic):
		return program.Run(context.Background(), args...)
	}
	results := make([]*tensor.Tensor, len(e.resultTypes))
	for i, t := range e.resultTypes {
		results[i] = e.backend.memory.get(t)
	}
	return results, program.RunInto(context.Background(), results, args)
}
