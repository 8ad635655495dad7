package legalize

import (
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// Shortcut serves the commonest ops whose lowering needs every dimension. It works out their
// shapes as the lowering does, and leaves it to that to explain bad operands.
func (execution) Shortcut(op ir.Op, in []*tensor.Tensor) *tensor.Tensor {
	var dims []int
	var err error
	var x *tensor.Tensor
	switch op := op.(type) {
	case *tf.ShapeOp:
		return shapeOf(in[0], op.Output.Type().DType())
	case *tf.ReshapeOp:
		if x = in[0]; !areIndexVectors(in[1:], in[1].Len()) {
			return nil
		}
		dims = reshapedDims(x.Shape(), in[1].Ints())
	case *tf.SqueezeOp:
		x = in[0]
		dims, err = squeezedDims(ir.TypeOf(x), op.SqueezeDims)
	case *tf.StridedSliceOp:
		if !areIndexVectors(in[1:], in[1].Len()) {
			return nil
		}
		s, err := readStrides(ir.TypeOf(in[0]), in[1].Ints(), in[2].Ints(), in[3].Ints(), op.SliceMasks)
		if err != nil || len(s.reversed) > 0 {
			return nil
		}
		x, dims = kernel.SliceOrShare(in[0], s.starts, s.strides, s.counts()), s.dims
	}
	if x == nil || err != nil {
		return nil
	}
	x, _ = x.Reshape(dims...)
	return x
}

func shapeOf(x *tensor.Tensor, dtype tensor.DType) *tensor.Tensor {
	if !holdsSizes(dtype, x.Shape()) {
		return nil
	}
	return tensor.FromInts(dtype, x.Shape(), x.Rank())
}

func areIndexVectors(vectors []*tensor.Tensor, n int) bool {
	for _, v := range vectors {
		if !v.DType().IsSigned() || v.Rank() != 1 || v.Len() != n {
			return false
		}
	}
	return true
}
