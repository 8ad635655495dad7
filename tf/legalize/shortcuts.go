package legalize

import (
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// Shortcut serves the ops that preprocessing is mostly made of, for which lowering at each
// new size would cost a hundred times their work. Each takes only the usual operands, and
// leaves it to the lowering to serve the others or to explain them.
func (execution) Shortcut(env *ir.Env, op ir.Op, in []*tensor.Tensor) *tensor.Tensor {
	switch op := op.(type) {
	case *tf.ShapeOp:
		return sizesAs(op.Output, in[0].Shape(), in[0].Rank())
	case *tf.SizeOp:
		return sizesAs(op.Output, []int{in[0].Len()})
	case *tf.ReshapeOp:
		return reshaped(in[0], in[1])
	case *tf.SqueezeOp:
		return squeezed(in[0], op.SqueezeDims)
	case *tf.ExpandDimsOp:
		return expanded(in[0], in[1])
	case *tf.SliceOp:
		return blockOf(in[0], in[1], in[2])
	case *tf.StridedSliceOp:
		return strided(in[0], in[1:], op.SliceMasks)
	case *tf.PackOp:
		return packed(env, in, op.Axis)
	case *tf.ConcatV2Op:
		return concatenated(env, in[:len(in)-1], in[len(in)-1])
	case *tf.TileOp:
		return tiled(in[0], in[1])
	case *tf.FillOp:
		return filled(in[0], in[1])
	case *tf.ZerosLikeOp:
		return tensor.Zeros(in[0].DType(), in[0].Shape()...)
	case *tf.GatherOp:
		return gathered(env, in[0], in[1])
	case *tf.GatherV2Op:
		if axis, ok := axisOf(in[2], in[0].Rank()); ok && axis == 0 && op.BatchDims == 0 {
			return gathered(env, in[0], in[1])
		}
	case *tf.GatherNdOp:
		return gatheredNd(env, in[0], in[1])
	case *tf.SelectOp:
		return selectedRows(in[0], in[1], in[2])
	case *tf.SelectV2Op:
		return selected(in[0], in[1], in[2])
	case *tf.CastOp:
		if to := op.Y.Type().DType(); !op.Truncate && (isUsual(to) || isBool(to)) && (isUsual(in[0].DType()) || isBool(in[0].DType())) {
			return kernel.ThreadsOf(env).Convert(in[0], to)
		}
	case *tf.EqualOp:
		return compared(kernel.Equal, in)
	case *tf.NotEqualOp:
		return compared(kernel.NotEqual, in)
	case *tf.LessOp:
		return compared(kernel.Less, in)
	case *tf.LessEqualOp:
		return compared(kernel.LessOrEqual, in)
	case *tf.GreaterOp:
		return compared(kernel.Greater, in)
	case *tf.GreaterEqualOp:
		return compared(kernel.GreaterOrEqual, in)
	case *tf.AddOp, *tf.AddV2Op:
		return combined(kernel.Add, isUsual, in[0], in[1])
	case *tf.BiasAddOp:
		if x, bias := in[0], in[1]; op.DataFormat == "NHWC" && x.Rank() > 1 && bias.Shape().Equal(x.Shape()[x.Rank()-1:]) {
			return combined(kernel.Add, isUsual, x, bias)
		}
	case *tf.AddNOp:
		return summed(in)
	case *tf.SubOp:
		return combined(kernel.Subtract, isUsual, in[0], in[1])
	case *tf.MulOp:
		return combined(kernel.Multiply, isUsual, in[0], in[1])
	case *tf.RealDivOp:
		return combined(kernel.Divide, isUsualFloat, in[0], in[1])
	case *tf.MaximumOp:
		return combined(kernel.Maximum, isUsual, in[0], in[1])
	case *tf.MinimumOp:
		return combined(kernel.Minimum, isUsual, in[0], in[1])
	case *tf.LogicalAndOp:
		return combined(kernel.And, isBool, in[0], in[1])
	case *tf.LogicalOrOp:
		return combined(kernel.Or, isBool, in[0], in[1])
	case *tf.SumOp:
		return reduced(kernel.Sum, in[0], in[1], op.KeepDims)
	case *tf.ProdOp:
		return reduced(kernel.Product, in[0], in[1], op.KeepDims)
	case *tf.MaxOp:
		return reduced(kernel.Greatest, in[0], in[1], op.KeepDims)
	case *tf.CumsumOp:
		return runningSums(in[0], in[1], &op.Scan)
	case *tf.RangeOp:
		return counted(in[0], in[1], in[2])
	case *tf.BincountOp:
		return binCounts(in[0], in[1], in[2])
	case *tf.UpperBoundOp:
		return upperBounds(in[0], in[1], op.ResultAt(0).Type().DType())
	case *tf.ArgMaxOp:
		return firstMaxima(in[0], in[1], op.Output.Type().DType())
	}
	return nil
}

func isBool(dtype tensor.DType) bool       { return dtype == tensor.Bool }
func isIndexType(dtype tensor.DType) bool  { return dtype == tensor.I32 || dtype == tensor.I64 }
func isUsualFloat(dtype tensor.DType) bool { return dtype == tensor.F32 || dtype == tensor.F64 }
func isUsual(dtype tensor.DType) bool      { return isIndexType(dtype) || isUsualFloat(dtype) }

// isModest reports whether a result of the dimensions may be made without asking for memory.
func isModest(dims tensor.Shape) bool { return dims.Check() == nil && dims.Len() <= 1<<20 }

// usualRank is room for a list of dimensions that then needs no allocation.
type usualRank [8]int

// list returns the elements of a vector of indices.
func (room *usualRank) list(vector *tensor.Tensor) ([]int, bool) {
	if !isIndexType(vector.DType()) || vector.Rank() != 1 {
		return nil, false
	}
	list := room[:0]
	for i := range vector.Len() {
		list = append(list, int(vector.IntAt(i)))
	}
	return list, true
}

// indexOf returns the only element of a tensor of indices.
func indexOf(t *tensor.Tensor) (int, bool) {
	if !isIndexType(t.DType()) || t.Len() != 1 {
		return 0, false
	}
	return int(t.IntAt(0)), true
}

// axisOf is [axisIn] for a tensor.
func axisOf(t *tensor.Tensor, rank int) (int, bool) {
	axis, ok := indexOf(t)
	if !ok || axis < -rank || axis >= rank {
		return 0, false
	}
	return (axis + rank) % rank, true
}
