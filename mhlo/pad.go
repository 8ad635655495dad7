package mhlo

import (
	"cmp"
	"fmt"
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// PadOp puts copies of the scalar PaddingValue before, after and between the
// elements along each dimension. A negative Low or High cuts elements off.
type PadOp struct {
	ir.Operation
	Operand, PaddingValue *ir.Value
	Low                   []int     `ir:"edge_padding_low"`
	High                  []int     `ir:"edge_padding_high"`
	Interior              []int     `ir:"interior_padding"`
	Result                *ir.Value `ir:"result"`
}

var _ = ir.Define[PadOp]("mhlo.pad", ir.Pure).
	SyntaxIn(StableHLO, "$operands, low = $edge_padding_low, high = $edge_padding_high, interior = $interior_padding #attrs : #signature")

// Pad returns x padded with the scalar value. A nil interior adds nothing.
func Pad(b *builder.Builder, x, value *ir.Value, low, high, interior []int) *ir.Value {
	if interior == nil {
		interior = make([]int, len(low))
	}
	return builder.Create(b, &PadOp{Operand: x, PaddingValue: value, Low: low, High: high, Interior: interior}).Result
}

func (op *PadOp) Infer() ([]*ir.Type, error) {
	if err := checkPaddingValue(op.Operand.Type(), op.PaddingValue.Type()); err != nil {
		return nil, err
	}
	return oneOrError(padType(op.Operand.Type(), op.Low, op.High, op.Interior))
}

func checkPaddingValue(t, value *ir.Type) error {
	if err := checkMovable(t); err != nil {
		return err
	}
	if !hasRank(value, 0) || t.Elem() != value.Elem() {
		return fmt.Errorf("the padding value has type %v, want %v", value, t.WithDims())
	}
	return nil
}

func checkInterior(interior []int) error {
	if len(interior) > 0 && slices.Min(interior) < 0 {
		return fmt.Errorf("interior padding %v must not be negative", interior)
	}
	return nil
}

func padType(t *ir.Type, low, high, interior []int) (*ir.Type, error) {
	if !hasRank(t, len(low)) || len(high) != len(low) || len(interior) != len(low) {
		return nil, fmt.Errorf("padding %v, %v and %v must have an entry for each dimension of %v", low, high, interior, t)
	}
	if err := checkInterior(interior); err != nil {
		return nil, err
	}
	dims, limits := unknownDims(len(low)), unknownDims(len(low))
	for d := range dims {
		n := limitOf(t, d)
		if n == ir.Dynamic {
			continue
		}
		reach := math.Abs(float64(low[d])) + math.Abs(float64(high[d])) + float64(max(n, 1))*(float64(interior[d])+1)
		if limits[d] = low[d] + high[d] + n + max(n-1, 0)*interior[d]; limits[d] < 0 || reach > math.MaxInt/2 {
			return nil, fmt.Errorf("padding %d, %d and %d leaves dimension %d of %v no valid size", low[d], high[d], interior[d], d, t)
		}
		if t.Dim(d) != ir.Dynamic {
			dims[d] = limits[d]
		}
	}
	return withLimits(t, dims, func(d int) int { return limits[d] }), nil
}

func (op *PadOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return evalPad(env, in[0], in[1], op.Low, op.High, op.Interior)
}

func evalPad(env *ir.Env, x, value *tensor.Tensor, low, high, interior []int) ([]*tensor.Tensor, error) {
	t, err := padType(ir.TypeOf(x), low, high, interior)
	if err == nil {
		err = cmp.Or(tensor.Shape(t.Dims()).Check(), env.ReserveFor(t))
	}
	if err != nil {
		return nil, err
	}
	return one(kernel.Pad(x, value, low, interior, t.Dims()))
}
