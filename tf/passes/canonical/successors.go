package canonical

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/pattern"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// successorPatterns returns the patterns that replace an op by a later version of it, or
// by the simplest that does its work.
func successorPatterns() []rewrite.Pattern {
	number, y := anyOf(func(d tensor.DType) bool { return d.IsPlain() && d != tensor.Bool }), pattern.Any()
	return []rewrite.Pattern{
		substitute("tf-successor", pattern.Op[*tf.AddOp](number, y), "tf.AddV2", number, y),
		successor[*tf.QuantizeAndDequantizeV2Op]("tf.QuantizeAndDequantizeV4"),
		successor[*tf.XlaConvOp]("tf.XlaConvV2"),
		successor[*tf.XlaReduceOp]("tf.XlaVariadicReduceV2"),
		successor[*tf.XlaVariadicReduceOp]("tf.XlaVariadicReduceV2"),
		successor[*tf.FusedBatchNormOp]("tf.FusedBatchNormV3", ir.Unranked(tensor.F32)),
		successor[*tf.NonMaxSuppressionV3Op]("tf.NonMaxSuppressionV4", ir.Tensor(tensor.I32)),

		rewrite.For("tf-successor", func(op *tf.ConcatOp, rw *rewrite.Rewriter) error {
			return heir{rw, op}.become("tf.ConcatV2", nil, append(op.AllOperands()[1:], op.ConcatDim)...)
		}),
		rewrite.For("tf-successor", func(op *tf.GatherOp, rw *rewrite.Rewriter) error {
			return gatherRows(heir{rw, op}, op.Params, op.Indices)
		}),
		rewrite.For("tf-successor", func(op *tf.MatrixSetDiagOp, rw *rewrite.Rewriter) error {
			return heir{rw, op}.become("tf.MatrixSetDiagV3", aligned("RIGHT_LEFT"), op.Input, op.Diagonal, scalar(rw, 0))
		}),
		rewrite.For("tf-successor", func(op *tf.MatrixSetDiagV2Op, rw *rewrite.Rewriter) error {
			return heir{rw, op}.become("tf.MatrixSetDiagV3", aligned("LEFT_LEFT"), op.AllOperands()...)
		}),
		rewrite.For("tf-successor", matrixDiag),
		rewrite.For("tf-successor", batchToSpace),
		rewrite.For("tf-successor", batchMatMul),
		rewrite.For("tf-product-of-matrices", func(op *tf.BatchMatMulV2Op, rw *rewrite.Rewriter) error { return matMul(op, &op.BatchOperands, rw) }),
		rewrite.For("tf-product-of-matrices", func(op *tf.BatchMatMulOp, rw *rewrite.Rewriter) error { return matMul(op, &op.BatchOperands, rw) }),
	}
}

// successor replaces an op by the named one, which takes the same operands and attributes
// and may have further results.
func successor[T ir.Op](name string, further ...*ir.Type) rewrite.Pattern {
	return rewrite.For("tf-successor", func(op T, rw *rewrite.Rewriter) error {
		next := heir{rw, op}.create(name, append(ir.TypesOf(op.AllResults()), further...), op.InherentAttrs(), op.AllOperands()...)
		return rw.Replace(op, next.AllResults()[:op.NumResults()]...)
	})
}

func gatherRows(h heir, params, indices *ir.Value) error {
	return h.become("tf.GatherV2", attr("batch_dims", ir.Int(0)), params, indices, scalar(h.rw, 0))
}

func aligned(how string) ir.DictAttr { return attr("align", ir.StringAttr(how)) }

func matrixDiag(op *tf.MatrixDiagOp, rw *rewrite.Rewriter) error {
	dtype := op.Diagonal.Type().DType()
	if !dtype.IsPlain() {
		return rw.Skip("there is no zero to pad with")
	}
	main, fitted, zero := scalar(rw, 0), scalar(rw, -1), constant(rw, ir.Dense(tensor.Zeros(dtype)))
	return heir{rw, op}.become("tf.MatrixDiagV3", aligned("RIGHT_LEFT"), op.Diagonal, main, fitted, fitted, zero)
}

func batchToSpace(op *tf.BatchToSpaceOp, rw *rewrite.Rewriter) error {
	if op.Input.Type().Rank() != 4 || op.Crops.Type().Rank() != 2 || op.BlockSize < 2 {
		return rw.Skip("the operands are not known to be ones that the op takes")
	}
	return heir{rw, op}.become("tf.BatchToSpaceND", nil, op.Input, vector(rw, tensor.I64, op.BlockSize, op.BlockSize), op.Crops)
}

// batchMatMul needs equal batches, since the successor would broadcast others and not fail.
func batchMatMul(op *tf.BatchMatMulOp, rw *rewrite.Rewriter) error {
	x, y := op.X.Type(), op.Y.Type()
	if batch := x.Rank() - 2; !x.Static() || !y.Static() || batch < 0 || y.Rank() != x.Rank() || !slices.Equal(x.Dims()[:batch], y.Dims()[:batch]) {
		return rw.Skip("the batch dimensions are not known to be equal")
	}
	return heir{rw, op}.become("tf.BatchMatMulV2", op.InherentAttrs(), op.X, op.Y)
}

func matMul(op ir.Op, m *tf.BatchOperands, rw *rewrite.Rewriter) error {
	if m.X.Type().Rank() != 2 || m.Y.Type().Rank() != 2 {
		return rw.Skip("the operands are no matrices")
	}
	if (m.AdjX || m.AdjY) && m.X.Type().DType().IsComplex() {
		return rw.Skip("MatMul transposes without conjugating")
	}
	attrs := attr("transpose_a", ir.BoolAttr(m.AdjX)).With("transpose_b", ir.BoolAttr(m.AdjY))
	return heir{rw, op}.become("tf.MatMul", attrs, m.X, m.Y)
}
