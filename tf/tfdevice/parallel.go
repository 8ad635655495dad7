package tfdevice

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfir/tfir/internal/hostlink"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// ParallelExecuteOp runs its regions at once, and gives what they return, region by
// region. The first error cancels them all.
//
// The regions exchange host transfers: one may be the host half of another.
type ParallelExecuteOp struct {
	ir.Operation
	Regions []*ir.Region
	Results []*ir.Value `ir:"result"`
}

var _ = ir.Define[ParallelExecuteOp]("tf_device.parallel_execute")

func (op *ParallelExecuteOp) Infer() ([]*ir.Type, error) {
	if len(op.Regions) == 0 {
		return nil, errors.New("there must be at least one region")
	}
	var types []*ir.Type
	for i, region := range op.Regions {
		returned, err := returnedTypes(region)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", regionName(i), err)
		}
		types = append(types, returned...)
	}
	return types, nil
}

func regionName(i int) string { return fmt.Sprintf("region %d", i) }

func (op *ParallelExecuteOp) Eval(env *ir.Env, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	returned, err := hostlink.Run(env.Context(), len(op.Regions), regionName, func(ctx context.Context, i int) ([]*tensor.Tensor, error) {
		return env.WithContext(ctx).Run(op.Regions[i])
	})
	var out []*tensor.Tensor
	for _, values := range returned {
		out = append(out, values...)
	}
	return out, err
}
