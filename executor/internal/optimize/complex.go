package optimize

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor/internal/portable"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// productOfParts makes a product of complex matrices one of reals, which has native code. The
// left one's parts are summed over, and each number on the right becomes a 2×2 block.
func productOfParts(op *mhlo.DotGeneralOp, rw *rewrite.Rewriter) error {
	const leastWork = 1 << 14
	b, t, numbers := rw.Builder, op.Result.Type(), op.Dimensions
	if !t.DType().IsComplex() || op.LHS.Type().DType() != t.DType() || op.RHS.Type().DType() != t.DType() || !t.Static() || ir.HasDynamicInputs(op) ||
		float64(t.Len())*float64(tensor.Shape(intlist.Pick(dimsOf(op.LHS), numbers.LHSContracting)).Len()) < leastWork {
		return rw.Skip("it is not a large product of complex numbers")
	}
	left, right := op.LHS.Type().Rank(), op.RHS.Type().Rank()
	pairs := partsOf(b, op.RHS, 1, 2)
	re, im := sliceAlong(b, pairs, right+1, 0, 1), sliceAlong(b, pairs, right+1, 1, 1)
	blocks := mhlo.Concatenate(b, right, pairs, mhlo.Concatenate(b, right+1, mhlo.Negate(b, im), re))
	numbers.LHSContracting = append(slices.Clip(numbers.LHSContracting), left)
	numbers.RHSContracting = append(slices.Clip(numbers.RHSContracting), right)
	product := mhlo.DotGeneral(b, partsOf(b, op.LHS, 2), blocks, numbers)
	return rw.Replace(op, portable.Reinterpret(b, product, t.DType(), t.Dims()...))
}

// Pairs returns the patterns that make long elementwise arithmetic on complex numbers that of
// their parts, which has native code. Products may then round otherwise than in Eval.
func Pairs() []rewrite.Pattern {
	return []rewrite.Pattern{
		onPairs("real-of-pairs", func(b *builder.Builder, op *mhlo.RealOp) *ir.Value { return part(b, op.Operand, 0) }),
		onPairs("imag-of-pairs", func(b *builder.Builder, op *mhlo.ImagOp) *ir.Value { return part(b, op.Operand, 1) }),
		onPairs("make-pairs", func(b *builder.Builder, op *mhlo.ComplexOp) *ir.Value { return paired(b, op.LHS, op.RHS) }),
		onPairs("multiply-pairs", func(b *builder.Builder, op *mhlo.MultiplyOp) *ir.Value {
			times := func(i, j int) *ir.Value { return mhlo.Multiply(b, part(b, op.LHS, i), part(b, op.RHS, j)) }
			return paired(b, mhlo.Subtract(b, times(0, 0), times(1, 1)), mhlo.Add(b, times(1, 0), times(0, 1)))
		}),
	}
}

// onPairs returns the pattern that replaces a long op on complex numbers by the reals that build makes.
func onPairs[T ir.Op](name string, build func(*builder.Builder, T) *ir.Value) rewrite.Pattern {
	const fewest = 256
	return rewrite.For(name, func(op T, rw *rewrite.Rewriter) error {
		t := op.ResultAt(0).Type()
		if !t.DType().IsComplex() && !op.OperandAt(0).Type().DType().IsComplex() || t.Len() < fewest || ir.HasDynamicInputs(op) {
			return rw.Skip("it has no long array of complex numbers")
		}
		return rw.Replace(op, portable.Reinterpret(rw.Builder, build(rw.Builder, op), t.DType(), t.Dims()...))
	})
}

// part returns the real or the imaginary parts of z, as a column.
func part(b *builder.Builder, z *ir.Value, which int) *ir.Value {
	return sliceAlong(b, portable.Reinterpret(b, z, z.Type().DType().Real(), z.Type().Len(), 2), 1, which, 1)
}

func paired(b *builder.Builder, re, im *ir.Value) *ir.Value {
	return mhlo.Concatenate(b, 1, mhlo.Reshape(b, re, re.Type().Len(), 1), mhlo.Reshape(b, im, im.Type().Len(), 1))
}

// partsOf returns complex numbers as reals, in further dimensions that hold two.
func partsOf(b *builder.Builder, x *ir.Value, further ...int) *ir.Value {
	return portable.Reinterpret(b, x, x.Type().DType().Real(), append(slices.Clip(dimsOf(x)), further...)...)
}
