package legalize

import (
	"context"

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

func (execution) MovesElements(op ir.Op) bool {
	switch op.(type) {
	case *tf.IdentityOp, *tf.CastOp, *tf.LessOp, *tf.LessEqualOp, *tf.GreaterOp, *tf.GreaterEqualOp:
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
