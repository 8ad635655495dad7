package legalize

import (
	"fmt"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
)

var xlaRules = []rule{
	lower(ranked, func(op *tf.XlaDotOp, rw *rewrite.Rewriter) error { return xlaDot(op, rw, op.XlaProduct) }),
	lower(ranked, func(op *tf.XlaDotV2Op, rw *rewrite.Rewriter) error { return xlaDot(op, rw, op.XlaProduct) }),
	lower(static, func(op *tf.XlaConvOp, rw *rewrite.Rewriter) error { return xlaConv(op, rw, &op.XlaConvolution, 1) }, xlaConvConstants...),
	lower(static, func(op *tf.XlaConvV2Op, rw *rewrite.Rewriter) error {
		return xlaConv(op, rw, &op.XlaConvolution, op.BatchGroupCount)
	}, xlaConvConstants...),
	lower(anyType, func(op *tf.XlaEinsumOp, rw *rewrite.Rewriter) error {
		return replaceByOp(op, rw, &tf.EinsumOp{Inputs: op.AllOperands(), Equation: op.Equation}, op.Product.Type())
	}),
	lower(anyType, func(op *tf.XlaSvdOp, rw *rewrite.Rewriter) error {
		return replaceByOp(op, rw, &tf.SvdOp{Input: op.A, ComputeUV: true, FullMatrices: true})
	}),
	lower(ranked, xlaEig),

	lower(static, func(op *tf.XlaDynamicSliceOp, rw *rewrite.Rewriter) error {
		starts, err := startsIn(rw.Builder, op.StartIndices, op.Input)
		if err != nil {
			return err
		}
		return rw.Replace(op, mhlo.DynamicSlice(rw.Builder, op.Input, starts, ints(op.SizeIndices)))
	}, "size_indices"),
	lower(static, func(op *tf.XlaDynamicUpdateSliceOp, rw *rewrite.Rewriter) error {
		starts, err := startsIn(rw.Builder, op.Indices, op.Input)
		if err != nil {
			return err
		}
		return rw.Replace(op, mhlo.DynamicUpdateSlice(rw.Builder, op.Input, op.Update, starts...))
	}),
	lower(ranked, func(op *tf.XlaPadOp, rw *rewrite.Rewriter) error {
		return rw.Replace(op, mhlo.Pad(rw.Builder, op.Input, op.PaddingValue, ints(op.PaddingLow), ints(op.PaddingHigh), ints(op.PaddingInterior)))
	}, "padding_low", "padding_high", "padding_interior"),
	lower(static, xlaGather, "slice_sizes"),

	lower(ranked, xlaSort[*tf.XlaSortOp]),
	lower(ranked, xlaSort[*tf.XlaKeyValueSortOp]),
	lower(ranked, func(op *tf.XlaReducePrecisionOp, rw *rewrite.Rewriter) error {
		return rw.Replace(op, mhlo.ReducePrecision(rw.Builder, op.Operand, op.ExponentBits, op.MantissaBits))
	}),
	lower(ranked, func(op *tf.XlaOptimizationBarrierOp, rw *rewrite.Rewriter) error {
		return rw.Replace(op, mhlo.OptimizationBarrier(rw.Builder, op.Input...)...)
	}),
	// Shapes follow the values here, so a bound has no use.
	lower(anyType, func(op *tf.XlaSetBoundOp, rw *rewrite.Rewriter) error { return rw.Replace(op, op.Input) }),
	lower(static, xlaSetDimensionSize, "dim_index"),
}

var xlaConvConstants = []string{"window_strides", "padding", "lhs_dilation", "rhs_dilation", "feature_group_count"}

// replaceByOp creates another op, with the given result types if it infers none, and
// replaces op by it.
func replaceByOp(op ir.Op, rw *rewrite.Rewriter, by ir.Op, resultTypes ...*ir.Type) error {
	builder.Create(rw.Builder, by, resultTypes...)
	if err := rw.Builder.Err(); err != nil {
		return err
	}
	return rw.Replace(op, by.AllResults()...)
}

// factors returns the first two operands of op in the dtype of its result.
func factors(op ir.Op, b *builder.Builder) (lhs, rhs *ir.Value) {
	dtype := op.ResultAt(0).Type().DType()
	return mhlo.Convert(b, op.OperandAt(0), dtype), mhlo.Convert(b, op.OperandAt(1), dtype)
}

func xlaDot(op ir.Op, rw *rewrite.Rewriter, attrs tf.XlaProduct) error {
	numbers, err := readDimensionNumbers(attrs.DimensionNumbers)
	if err != nil {
		return err
	}
	lhs, rhs := factors(op, rw.Builder)
	return rw.Replace(op, mhlo.DotGeneral(rw.Builder, lhs, rhs, numbers.dot()))
}

func xlaConv(op ir.Op, rw *rewrite.Rewriter, c *tf.XlaConvolution, batchGroups int) error {
	numbers, err := readDimensionNumbers(c.DimensionNumbers)
	if err != nil {
		return err
	}
	groups, err := scalar(c.FeatureGroupCount, "feature_group_count")
	if err != nil {
		return err
	}
	padding, err := paddingIn(c.Padding)
	if err != nil {
		return err
	}
	lhs, rhs := factors(op, rw.Builder)
	return replaceByOp(op, rw, &mhlo.ConvolutionOp{
		LHS: lhs, RHS: rhs, WindowStrides: ints(c.WindowStrides), Padding: padding,
		LHSDilation: ints(c.LHSDilation), RHSDilation: ints(c.RHSDilation),
		Dimensions: numbers.conv(), FeatureGroupCount: groups, BatchGroupCount: batchGroups,
	})
}

// paddingIn is [ints] for an operand that must hold pairs of amounts, of either sign.
func paddingIn(v *ir.Value) ([][2]int, error) {
	if v.Type().Rank() != 2 || v.Type().Dim(1) != 2 {
		return nil, fmt.Errorf("padding must be a matrix of two columns, but is %v", v.Type())
	}
	amounts, pairs := ints(v), make([][2]int, v.Type().Dim(0))
	for i := range pairs {
		pairs[i] = [2]int(amounts[2*i:])
	}
	return pairs, nil
}

func xlaEig(op *tf.XlaSelfAdjointEigOp, rw *rewrite.Rewriter) error {
	b, a := rw.Builder, op.A
	if rank := a.Type().Rank(); !op.Lower && rank >= 2 {
		a = transpose(b, conjugate(b, a), append(intlist.Span(0, rank-2), rank-1, rank-2)...)
	}
	return replaceByOp(op, rw, &tf.SelfAdjointEigV2Op{Input: a, ComputeV: true})
}

func xlaGather(op *tf.XlaGatherOp, rw *rewrite.Rewriter) error {
	numbers, err := readDimensionNumbers(op.DimensionNumbers)
	if err != nil {
		return err
	}
	return replaceByOp(op, rw, &mhlo.GatherOp{
		Operand: op.Operand, StartIndices: op.StartIndices, SliceSizes: ints(op.SliceSizes),
		Dimensions: numbers.gather(), IndicesAreSorted: op.IndicesAreSorted,
	})
}

func xlaSort[T ir.Op](op T, rw *rewrite.Rewriter) error {
	return rw.Replace(op, mhlo.Sort(rw.Builder, -1, mhlo.LT, op.AllOperands()...)...)
}

func xlaSetDimensionSize(op *tf.XlaSetDynamicDimensionSizeOp, rw *rewrite.Rewriter) error {
	t := op.Input.Type()
	axis, err := axisIn(op.DimIndex, t.Rank())
	if err != nil {
		return err
	}
	checkRange(rw.Builder, op.Size, "size", t.Dim(axis)+1)
	return rw.Replace(op, mhlo.SetDimensionSize(rw.Builder, op.Input, op.Size, axis))
}
