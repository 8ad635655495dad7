package mhlo

import (
	"fmt"
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// ReduceOp combines the elements of its inputs along Dimensions, which the results
// lack. Body takes an accumulator for each input, then an element of each, and
// returns the new accumulators. How the elements are grouped is not defined, so
// Body should be associative and Inits its identity.
type ReduceOp struct {
	ir.Operation
	Inputs     []*ir.Value
	Inits      []*ir.Value `ir:"name=init_values"`
	Dimensions []int       `ir:"dimensions"`
	Body       *ir.Region
	Results    []*ir.Value `ir:"result"`
}

var _ = ir.Define[ReduceOp]("mhlo.reduce", ir.PureIfRegionsAre).
	Syntax("(#reduction(dimensions)", reduceSyntax)

// Reduce returns the elements of x along the axes, and the scalar init, combined
// by a function such as [Add].
func Reduce(b *builder.Builder, x, init *ir.Value, combine BinaryFunc, axes ...int) *ir.Value {
	return resultsOf(builder.Create(b, &ReduceOp{
		Inputs: []*ir.Value{x}, Inits: []*ir.Value{init}, Dimensions: axes, Body: BinaryBody(b, init.Type(), combine),
	}), 1)[0]
}

// ReduceSum returns the sums of x along the axes.
func ReduceSum(b *builder.Builder, x *ir.Value, axes ...int) *ir.Value {
	return Reduce(b, x, Full(b, x.Type().WithDims(), 0), Add, axes...)
}

// ReduceProduct returns the products of x along the axes.
func ReduceProduct(b *builder.Builder, x *ir.Value, axes ...int) *ir.Value {
	return Reduce(b, x, Full(b, x.Type().WithDims(), 1), Multiply, axes...)
}

// ReduceMax returns the greatest elements of x along the axes.
func ReduceMax(b *builder.Builder, x *ir.Value, axes ...int) *ir.Value {
	return Reduce(b, x, Lowest(b, x.Type().DType()), Maximum, axes...)
}

// ReduceMin returns the least elements of x along the axes.
func ReduceMin(b *builder.Builder, x *ir.Value, axes ...int) *ir.Value {
	return Reduce(b, x, Highest(b, x.Type().DType()), Minimum, axes...)
}

// Lowest returns the least scalar of a real dtype, the identity of [Maximum].
func Lowest(b *builder.Builder, dtype tensor.DType) *ir.Value { return extreme(b, dtype, -1) }

// Highest returns the greatest scalar of a real dtype, the identity of [Minimum].
func Highest(b *builder.Builder, dtype tensor.DType) *ir.Value { return extreme(b, dtype, 1) }

func extreme(b *builder.Builder, dtype tensor.DType, sign int) *ir.Value {
	if !dtype.IsPlain() || dtype.IsComplex() {
		b.Errorf("mhlo.constant: %v has no least or greatest value", dtype)
		return nil
	}
	var bits uint64
	switch {
	case dtype.IsFloat():
		bits = extremeFloat(dtype, float64(sign))
	case dtype.IsSigned():
		bits = 1<<(dtype.Bits()-1) - uint64(max(sign, 0))
	case sign > 0:
		bits = math.MaxUint64
	}
	scalar := tensor.Zeros(dtype)
	scalar.SetBitsAt(0, bits)
	return Constant(b, scalar)
}

func extremeFloat(dtype tensor.DType, sign float64) uint64 {
	if dtype.Bits() > 8 {
		return dtype.FloatBits(math.Inf(int(sign)))
	}
	var best uint64 // a small float may have no infinity
	for bits := range uint64(1) << dtype.Bits() {
		if sign*dtype.FloatFromBits(bits) > sign*dtype.FloatFromBits(best) {
			best = bits
		}
	}
	return best
}

func (op *ReduceOp) Infer() ([]*ir.Type, error) {
	shape, err := commonShape(op.Inputs)
	if err != nil {
		return nil, err
	}
	if !areAxes(op.Dimensions, shape.Rank()) {
		return nil, fmt.Errorf("dimensions %v must be distinct dimensions of %v", op.Dimensions, shape)
	}
	if shape.Ranked() {
		shape = pick(shape, intlist.Others(shape.Rank(), op.Dimensions))
	}
	types, err := accumulatorTypes(op.Body, ir.TypesOf(op.Inputs), ir.TypesOf(op.Inits), shape.Dims())
	return allShapedLike(shape, types), err
}

func (op *ReduceOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	inputs, inits, err := promote(op, op.Body, in)
	if err != nil {
		return nil, err
	}
	if monoid, ok := monoidOf(op.Body); ok {
		x := inputs[0]
		return one(kernel.Reduce(monoid, x.Shape(), x.DType(), op.Dimensions).Apply(x.DType(), x, inits[0]))
	}
	kept, reduced := intlist.Others(in[0].Rank(), op.Dimensions), slices.Clone(op.Dimensions)
	slices.Sort(reduced)
	return kernel.ReduceWith(lanes(env, op.Body), inputs, inits, kept, reduced)
}
