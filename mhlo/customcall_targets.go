package mhlo

import (
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// CustomCallFunc is the code of a [CustomCallOp]'s target. It has the contract of
// [ir.Evaluator], and must check the dtypes and shapes of in itself. Tensors are
// row-major whatever layouts the op names. It may be called concurrently and, for
// an op without side effects whose inputs are constants, while compiling.
type CustomCallFunc func(env *ir.Env, op *CustomCallOp, in []*tensor.Tensor) ([]*tensor.Tensor, error)

var customCalls sync.Map // string → CustomCallFunc

// RegisterCustomCall makes f the code of the named target, and returns the name.
// It is meant for a package-level variable, and panics if the name is taken.
func RegisterCustomCall(target string, f CustomCallFunc) string {
	if _, taken := customCalls.LoadOrStore(target, f); taken {
		panic(fmt.Sprintf("mhlo: custom call target %q is registered twice", target))
	}
	return target
}

// LookupCustomCall returns the code that is registered for a target.
func LookupCustomCall(target string) (CustomCallFunc, bool) {
	registered, _ := customCalls.Load(target)
	f, ok := registered.(CustomCallFunc)
	return f, ok
}

func (op *CustomCallOp) Eval(env *ir.Env, in []*tensor.Tensor) (out []*tensor.Tensor, err error) {
	f, ok := LookupCustomCall(op.Target)
	if !ok {
		return nil, fault.Errorf(fault.ErrUnsupported, "unknown target %q: no Go function is registered for it with mhlo.RegisterCustomCall", op.Target)
	}
	defer fault.Recover(&err, "target "+strconv.Quote(op.Target))
	if out, err = f(env, op, in); err != nil {
		return nil, fmt.Errorf("target %q: %w", op.Target, err)
	}
	return out, nil
}

// PlacementTargets returns the built-in targets that tell XLA where to keep a value.
// That changes nothing in one process, so they yield their operands.
func PlacementTargets() []string {
	return []string{"Sharding", "LayoutConstraint", "annotate_device_placement"}
}

func init() {
	for _, target := range PlacementTargets() {
		RegisterCustomCall(target, passThrough)
	}
}

// These targets go from a whole value to one device's shard of it, and back.
var (
	_ = RegisterCustomCall("SPMDFullToShardShape", passWhole)
	_ = RegisterCustomCall("SPMDShardToFullShape", passWhole)
)

func passWhole(_ *ir.Env, op *CustomCallOp, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if ir.MatchTypes("operand", op.Inputs, ir.TypesOf(op.Results)) != nil {
		return nil, errors.New("a program is not divided among devices, so a shard must be the whole value")
	}
	return in, nil
}

func passThrough(_ *ir.Env, _ *CustomCallOp, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return in, nil
}
