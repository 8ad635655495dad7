package legalize

import (
	"context"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
)

// execution is the pass of [ForExecution], which is also an executor's Interpreter of tf ops.
type execution struct {
	rewrite.Pass
	plain rewrite.Conversion
}

func (e execution) LowerPlain(ctx context.Context, fn *ir.FuncOp) error { return e.plain.Run(ctx, fn) }

type staticKey struct{}

func (e execution) LowerStatic(ctx context.Context, root ir.Op) error {
	return e.Run(context.WithValue(ctx, staticKey{}, true), root)
}

// lowersLater reports whether op, which could be lowered with dimensions unknown, will
// be brought back when they are known. In a loop it is lowered for what that tells of the state.
func lowersLater(op ir.Op, rw *rewrite.Rewriter) bool {
	_, outermost := op.ParentOp().(*ir.FuncOp)
	return outermost && ir.HasDynamicInputs(op) && rw.Context().Value(staticKey{}) != nil
}

func (execution) MovesElements(op ir.Op) bool {
	switch op.(type) {
	case *tf.IdentityOp, *tf.CastOp, *tf.LessOp, *tf.LessEqualOp, *tf.GreaterOp, *tf.GreaterEqualOp,
		*tf.LowerBoundOp, *tf.UpperBoundOp, *tf.BucketizeOp, *tf.ArgMaxOp, *tf.ArgMinOp, *tf.IsNanOp,
		*tf.MaxOp, *tf.MinOp, *tf.MaximumOp, *tf.MinimumOp:
		return true
	}
	return movesAnyElements(op)
}

func (execution) Measures(op ir.Op) bool {
	switch op.(type) {
	case *tf.ShapeOp, *tf.ShapeNOp, *tf.SizeOp, *tf.RankOp:
		return true
	}
	return false
}

func (execution) RoundsOnce(op ir.Op) bool {
	switch op.(type) {
	case *tf.AddOp, *tf.AddV2Op, *tf.AddNOp, *tf.BiasAddOp, *tf.SubOp, *tf.MulOp, *tf.RealDivOp, *tf.NegOp:
		return true
	}
	return false
}

func (execution) KeepsRows(op ir.Op) bool {
	operands := op.AllOperands()
	switch op := op.(type) {
	case *tf.MatMulOp:
		return !isConstant(op.A) && !op.TransposeA && isConstant(op.B)
	case *tf.BiasAddOp:
		return !isConstant(op.Value) && isConstant(op.Bias)
	case *tf.SoftmaxOp, *tf.LogSoftmaxOp, *tf.ReluOp, *tf.Relu6Op, *tf.LeakyReluOp, *tf.EluOp, *tf.SeluOp, *tf.SoftplusOp,
		*tf.SigmoidOp, *tf.TanhOp, *tf.ErfOp, *tf.ExpOp, *tf.LogOp, *tf.Log1pOp, *tf.SqrtOp, *tf.RsqrtOp, *tf.SquareOp, *tf.NegOp,
		*tf.AddOp, *tf.AddV2Op, *tf.SubOp, *tf.MulOp, *tf.RealDivOp, *tf.MaximumOp, *tf.MinimumOp:
		return slices.ContainsFunc(operands, func(v *ir.Value) bool { return !isConstant(v) }) &&
			!slices.ContainsFunc(operands, func(v *ir.Value) bool { return isConstant(v) && v.Type().Rank() > 1 })
	}
	return false
}

func (execution) ServesAllShapes(fn *ir.FuncOp) bool { return servesAllShapes(fn) }

// servesAllShapes reports whether root is best lowered once, before its shapes are known, as data
// decides some of them anyway. Not so if it has a loop in which data decides none: that loop's
// lists become buffers only if it is lowered together with all that touches them.
func servesAllShapes(root ir.Op) bool {
	isPlainLoop := func(op ir.Op) bool {
		switch op.(type) {
		case *tf.WhileOp, *tf.WhileRegionOp:
			return !reaches(op, decidesShape)
		}
		return false
	}
	return reaches(root, decidesShape) && !reaches(root, isPlainLoop)
}

// reaches is [contains] that also looks into the functions which root refers to.
func reaches(root ir.Op, wanted func(ir.Op) bool) bool {
	pending, seen := []ir.Op{root}, map[ir.Op]bool{root: true}
	for i := 0; i < len(pending); i++ {
		for op := range ir.Walk(pending[i]) {
			if wanted(op) {
				return true
			}
			for ref := range ir.SymbolRefs(op) {
				if fn, ok := ir.Resolve[*ir.FuncOp](op, ref); ok && !seen[fn] {
					pending, seen[fn] = append(pending, fn), true
				}
			}
		}
	}
	return false
}

// decidesShape reports whether the number of op's results' elements goes by its data.
func decidesShape(op ir.Op) bool {
	switch op.(type) {
	case *tf.WhereOp, *tf.UniqueOp, *tf.UniqueV2Op, *tf.UniqueWithCountsOp, *tf.UniqueWithCountsV2Op, *tf.ListDiffOp, *tf.DynamicPartitionOp,
		*tf.NonMaxSuppressionOp, *tf.NonMaxSuppressionV2Op, *tf.NonMaxSuppressionV3Op,
		*tf.StringSplitOp, *tf.StringSplitV2Op, *tf.StringNGramsOp, *tf.UnicodeDecodeOp, *tf.UnicodeDecodeWithOffsetsOp,
		*tf.ParseExampleOp, *tf.ParseExampleV2Op, *tf.ParseSequenceExampleOp, *tf.ParseSequenceExampleV2Op,
		*tf.SparseFillEmptyRowsOp, *tf.SparseCrossOp, *tf.SparseCrossV2Op, *tf.RaggedCrossOp, *tf.RaggedGatherOp, *tf.RaggedRangeOp:
		return true
	}
	return false
}

// movesAnyElements reports whether op only moves its elements or tests them for equality,
// so that their dtype does not matter.
func movesAnyElements(op ir.Op) bool {
	switch op.(type) {
	case *tf.ReshapeOp, *tf.SqueezeOp, *tf.ExpandDimsOp, *tf.TransposeOp, *tf.BroadcastToOp, *tf.TileOp,
		*tf.ReverseV2Op, *tf.ReverseSequenceOp, *tf.RollOp,
		*tf.SliceOp, *tf.StridedSliceOp, *tf.SplitOp, *tf.SplitVOp, *tf.UnpackOp,
		*tf.PackOp, *tf.ConcatV2Op, *tf.ConcatOp, *tf.PadOp, *tf.PadV2Op, *tf.MirrorPadOp,
		*tf.FillOp, *tf.ZerosLikeOp, *tf.OneHotOp,
		*tf.GatherV2Op, *tf.GatherOp, *tf.GatherNdOp,
		*tf.SelectOp, *tf.SelectV2Op, *tf.EqualOp, *tf.NotEqualOp:
		return true
	}
	return false
}
