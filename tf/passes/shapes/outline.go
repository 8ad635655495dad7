package shapes

import (
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
)

// This file has what can be said of a result where no lowering can be tried: when the
// rank of an operand, an axis or a whole shape is not known.

// operandsNamed returns the positions of the operands in fields with one of the names, up to the first list.
func operandsNamed(op ir.Op, names ...string) (positions []int) {
	for i, field := range op.Info().Operands() {
		if field.Arity != ir.One {
			break
		}
		if slices.Contains(names, field.Name) {
			positions = append(positions, i)
		}
	}
	return positions
}

// outline refines op's results by what holds whatever the other operands are.
func (in *inference) outline(op ir.Op) {
	name, result := strings.TrimPrefix(op.OpName(), "tf."), op.ResultAt(0)
	if i, ok := sameShape[name]; ok && i < op.NumOperands() {
		in.refine(result, op.OperandAt(i).Type())
	}
	for _, result := range op.AllResults() {
		if rank, ok := fixedRank[name]; ok {
			in.refineRank(result, rank)
		} else if i, ok := sameRank[name]; ok && i < op.NumOperands() {
			in.refineRank(result, op.OperandAt(i).Type().Rank())
		}
	}
	for _, i := range operandsNamed(op, "shape", "dims", "input_sizes", "filter_sizes", "orig_input_shape", "output_shape") {
		// The input sizes of a convolution may be the spatial ones alone.
		if dims, ok := in.dimsIn(op.OperandAt(i)); ok && op.NumResults() == 1 && (len(dims) > 2 || !strings.Contains(name, "Backprop")) {
			in.refine(result, result.Type().WithDims(dims...))
		}
	}
	switch op := op.(type) {
	case *tf.BroadcastArgsOp:
		if a, b := op.S0.Type().Len(), op.S1.Type().Len(); a != ir.Dynamic && b != ir.Dynamic {
			in.refine(result, result.Type().WithDims(max(a, b)))
		}
	case *tf.EnsureShapeOp:
		in.refine(result, op.Shape.Of(result.Type().Elem()))
	case *tf.FakeParamOp:
		in.refine(result, op.Shape.Of(result.Type().Elem()))
	case *tf.TransposeOp:
		in.refineRank(result, op.Perm.Type().Len())
	case *tf.ReshapeOp:
		in.refine(result, filledIn(result.Type(), op.Tensor.Type().Len()))
	case *tf.SqueezeOp:
		in.refine(result, squeezed(op.Input.Type(), op.SqueezeDims))
	case interface{ Form() *tf.Reduction }:
		if r := op.Form(); r.KeepDims {
			in.refineRank(result, r.Input.Type().Rank())
		}
	}
}

func (in *inference) refineRank(result *ir.Value, rank int) {
	if rank >= 0 && rank <= maxValue && result.Type().IsTensor() {
		in.refine(result, result.Type().WithDims(intlist.Repeat(ir.Dynamic, rank)...))
	}
}

// filledIn returns t with the one dimension that is not known set so that it has n elements.
func filledIn(t *ir.Type, n int) *ir.Type {
	open := slices.Index(t.Dims(), ir.Dynamic)
	if open < 0 || n == ir.Dynamic {
		return t
	}
	dims := slices.Clone(t.Dims())
	dims[open] = 1
	if given := t.WithDims(dims...).Len(); given > 0 && n%given == 0 {
		dims[open] = n / given
		return t.WithDims(dims...)
	}
	return t
}

// squeezed returns t without the named axes, whose sizes need not be known.
func squeezed(t *ir.Type, named []int) *ir.Type {
	var axes []int
	for _, axis := range named {
		if axis, err := intlist.WrapAxis(axis, t.Rank()); err == nil {
			axes = append(axes, axis)
		}
	}
	if len(named) == 0 || len(axes) < len(named) {
		return ir.UnrankedOf(t.Elem())
	}
	return t.WithDims(intlist.Pick(t.Dims(), intlist.Others(t.Rank(), axes))...)
}

// sameShape gives, for an op whose first result has the shape of an operand, that operand's position.
var sameShape = numbered(`BiasAdd ClipByValue Conj Cumprod Cumsum CumulativeLogsumexp EnsureShape LogSoftmax MatrixBandPart
	MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3 PreventGradient ReverseSequence ReverseV2 Roll Snapshot Softmax AddN
	FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3 MaxPoolGrad MaxPool3DGrad
	TensorScatterAdd TensorScatterMax TensorScatterMin TensorScatterSub TensorScatterUpdate TensorStridedSliceUpdate
	XlaDynamicUpdateSlice XlaScatter XlaSelectAndScatter Real Imag Angle ComplexAbs InvertPermutation
	QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4 QuantizeV2 Dequantize
	UniformQuantize UniformDequantize UniformRequantize`, `Select StackPushV2`)

// sameRank is [sameShape] for ops of which every result has the rank of an operand.
var sameRank = numbered(`ConcatV2 ConjugateTranspose MirrorPad Pad PadV2 Slice SplitV Tile TopKV2 Transpose
	BatchToSpaceND SpaceToBatchND XlaDynamicSlice XlaPad XlaReduceWindow`, `Concat Split`)

// fixedRank gives the rank of every result of an op that allows only one.
var fixedRank = numbered(
	`TensorArrayScatterV3 TensorArraySizeV3 TensorArraySplitV3 TensorArrayWriteV3`,
	`Bincount BroadcastArgs BroadcastGradientArgs ConcatOffset InTopKV2 InvertPermutation LinSpace Range ShapeN`,
	`MatMul`, ``, `BatchToSpace Conv2D DepthwiseConv2dNative LRNGrad SpaceToBatch`, `Conv3D`)

// numbered maps each name in lists[i] to i.
func numbered(lists ...string) map[string]int {
	positions := map[string]int{}
	for i, list := range lists {
		for name := range strings.FieldsSeq(list) {
			positions[name] = i
		}
	}
	return positions
}
