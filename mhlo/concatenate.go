package mhlo

import (
	"cmp"
	"errors"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// ConcatenateOp joins its operands along Dimension. They agree in all others.
type ConcatenateOp struct {
	ir.Operation
	Operands  []*ir.Value
	Dimension int       `ir:"dimension"`
	Result    *ir.Value `ir:"result"`
}

var _ = ir.Define[ConcatenateOp]("mhlo.concatenate", ir.Pure).
	SyntaxIn(StableHLO, "$operands, dim = $dimension #attrs : #signature")

// Concatenate returns the parts joined along a dimension.
func Concatenate(b *builder.Builder, dimension int, parts ...*ir.Value) *ir.Value {
	return builder.Create(b, &ConcatenateOp{Operands: parts, Dimension: dimension}).Result
}

func (op *ConcatenateOp) Infer() ([]*ir.Type, error) {
	if len(op.Operands) == 0 {
		return nil, errors.New("there must be at least one operand")
	}
	first, axis := op.Operands[0].Type(), op.Dimension
	common, size, limit := ir.UnrankedOf(first.Elem()), 0, 0
	for i, operand := range op.Operands {
		t := operand.Type()
		if err := cmp.Or(checkMovable(t), checkAxis(axis, t)); err != nil {
			return nil, err
		}
		var ok bool
		if common, ok = ir.Meet(common, withDim(t, axis, 0)); !ok {
			return nil, fmt.Errorf("operand %d has type %v, which differs from those before it in more than dimension %d", i, t, axis)
		}
		size, limit = addDims(size, t.Dim(axis)), addDims(limit, limitOf(t, axis))
	}
	if !common.Ranked() {
		return one(common)
	}
	dims := slices.Clone(common.Dims())
	dims[axis] = size
	return one(withLimits(common, dims, func(d int) int {
		if d == axis {
			return limit
		}
		return limitOf(common, d)
	}))
}

// addDims returns the sum of two sizes, which is unknown if either is or if it overflows.
func addDims(a, b int) int {
	if a == ir.Dynamic || b == ir.Dynamic || a+b < 0 {
		return ir.Dynamic
	}
	return a + b
}

func (op *ConcatenateOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	dims := kernel.JoinedDims(nil, in, op.Dimension)
	return one(kernel.Interleave(env.NewResult(in[0].DType(), dims...), in, dims[:op.Dimension].Len()))
}
