package mhlo

import (
	"cmp"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// ConvolutionOp slides the kernel RHS over the spatial dimensions of LHS, which is
// dilated and padded with zeros, and sums the products at each position. Absent
// strides and dilations are 1, and absent padding is 0.
//
// With several groups, the input's features or its batch are cut into that many
// parts, and each is convolved with its own part of the output features. The
// result's elements are as for a [DotGeneralOp].
type ConvolutionOp struct {
	ir.Operation
	LHS, RHS          *ir.Value
	WindowStrides     []int                `ir:"window_strides,optional"`
	Padding           [][2]int             `ir:"padding,optional"`
	LHSDilation       []int                `ir:"lhs_dilation,optional"`
	RHSDilation       []int                `ir:"rhs_dilation,optional"`
	WindowReversal    []bool               `ir:"window_reversal,optional"`
	Dimensions        ConvDimensionNumbers `ir:"dimension_numbers"`
	FeatureGroupCount int                  `ir:"feature_group_count"`
	BatchGroupCount   int                  `ir:"batch_group_count"`
	Precision         []Precision          `ir:"precision_config,optional"`
	Result            *ir.Value            `ir:"result"`
}

var _ = ir.Define[ConvolutionOp]("mhlo.convolution", ir.Pure).
	Syntax("($lhs, $rhs) dim_numbers = #layouts(dimension_numbers), "+
		"window = {#window(window_strides, padding, lhs_dilation, rhs_dilation, window_reversal)} #attrs : #signature", convLayoutSyntax, convWindowSyntax)

// ChannelsLast returns the dimensions of a convolution whose input and output are
// [batch, spatial..., feature] and whose kernel is [spatial..., input, output].
func ChannelsLast(spatialRank int) ConvDimensionNumbers {
	n := max(spatialRank, 0)
	spatial := intlist.Span(1, n+1)
	return ConvDimensionNumbers{
		InputFeature: n + 1, InputSpatial: spatial,
		KernelInputFeature: n, KernelOutputFeature: n + 1, KernelSpatial: intlist.Span(0, n),
		OutputFeature: n + 1, OutputSpatial: spatial,
	}
}

// Convolution returns x convolved with weights, in one group and with the layout
// of [ChannelsLast]. Strides and padding may be nil.
func Convolution(b *builder.Builder, x, weights *ir.Value, strides []int, padding [][2]int) *ir.Value {
	return builder.Create(b, &ConvolutionOp{
		LHS: x, RHS: weights, WindowStrides: strides, Padding: padding,
		Dimensions: ChannelsLast(max(x.Type().Rank(), weights.Type().Rank()) - 2), FeatureGroupCount: 1, BatchGroupCount: 1,
	}).Result
}

func (op *ConvolutionOp) window(weights *ir.Type) windowAttrs {
	sizes := pickDims(weights, op.Dimensions.KernelSpatial)
	return windowAttrs{sizes, op.WindowStrides, op.Padding, op.LHSDilation, op.RHSDilation, op.WindowReversal}
}

// Window returns the window along each spatial dimension, with defaults filled in.
// A size is [ir.Dynamic] where the kernel's is.
func (op *ConvolutionOp) Window() []WindowDim { return op.window(op.RHS.Type()).dims() }

func (op *ConvolutionOp) Infer() ([]*ir.Type, error) {
	if err := op.Dimensions.checkQuantized(op); err != nil {
		return nil, err
	}
	return oneOrError(op.resultType(op.LHS.Type(), op.RHS.Type(), productElem(op)))
}

func (op *ConvolutionOp) resultType(lhs, rhs, elem *ir.Type) (*ir.Type, error) {
	d := op.Dimensions
	rank := len(d.InputSpatial) + 2
	if err := d.check(); err != nil && d.leavesUnnamed(lhs.Rank()) {
		return ir.TensorOf(elem, unknownDims(lhs.Rank())...), nil
	} else if err != nil {
		return nil, err
	}
	for _, t := range []*ir.Type{lhs, rhs} {
		if !t.IsTensor() || t.Ranked() && t.Rank() != rank {
			return nil, fmt.Errorf("%v must be a tensor of rank %d, as in %s", t, rank, ir.AttrString(d))
		}
	}
	if err := checkPrecision(op.Precision); err != nil {
		return nil, err
	}
	if err := op.checkGroups(lhs, rhs); err != nil {
		return nil, err
	}
	positions, err := op.window(rhs).positions(lhs, d.InputSpatial)
	if err != nil {
		return nil, err
	}
	dims := make([]int, rank)
	for i, axis := range d.OutputSpatial {
		dims[axis] = positions[i]
	}
	dims[d.OutputBatch], dims[d.OutputFeature] = lhs.Dim(d.InputBatch), rhs.Dim(d.KernelOutputFeature)
	if dims[d.OutputBatch] != ir.Dynamic {
		dims[d.OutputBatch] /= op.BatchGroupCount
	}
	return countable(ir.TensorOf(elem, dims...))
}

func (c ConvDimensionNumbers) check() error {
	rank := len(c.InputSpatial) + 2
	for _, layout := range c.layouts() {
		if axes := layout.axes(); len(axes) != rank || !isPermutation(axes) {
			return fmt.Errorf("%s must name each of %d dimensions once for the input, the kernel and the output", ir.AttrString(c), rank)
		}
	}
	return nil
}

// leavesUnnamed reports whether c gives no part to some dimensions of tensors of a
// rank, as in [b, 0, ?, f]. MHLO allows that in text, but gives it no meaning.
func (c ConvDimensionNumbers) leavesUnnamed(rank int) bool {
	layouts := c.layouts()
	return !slices.ContainsFunc(layouts[:], func(l convLayout) bool { return len(l.axes()) >= rank || !areAxes(l.axes(), rank) })
}

func (op *ConvolutionOp) checkGroups(lhs, rhs *ir.Type) error {
	d, byFeature, byBatch := op.Dimensions, op.FeatureGroupCount, op.BatchGroupCount
	batch, features := lhs.Dim(d.InputBatch), lhs.Dim(d.InputFeature)
	inputs, outputs := rhs.Dim(d.KernelInputFeature), rhs.Dim(d.KernelOutputFeature)
	switch {
	case min(byFeature, byBatch) != 1:
		return fmt.Errorf("feature group count %d and batch group count %d must be positive, and one of them 1", byFeature, byBatch)
	case !divisible(batch, byBatch):
		return fmt.Errorf("the batch of %v does not divide into %d groups", lhs, byBatch)
	case !divisible(features, byFeature):
		return fmt.Errorf("the features of %v do not divide into %d groups", lhs, byFeature)
	case !divisible(outputs, byFeature*byBatch):
		return fmt.Errorf("the output features of %v do not divide into %d groups", rhs, byFeature*byBatch)
	case features != ir.Dynamic && !dimsAgree(inputs, features/byFeature):
		return fmt.Errorf("kernel %v has %d input features, but a group of %v has %d", rhs, inputs, lhs, features/byFeature)
	}
	return nil
}

// divisible reports whether size, which may be unknown, can be a multiple of n.
func divisible(size, n int) bool { return size == ir.Dynamic || size%n == 0 }

func (op *ConvolutionOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.convolve(env, op, in[0], in[1])
}

// convolve computes the results of owner, which is op or has it as its static form.
func (op *ConvolutionOp) convolve(env *ir.Env, owner ir.Op, x, weights *tensor.Tensor) ([]*tensor.Tensor, error) {
	d, elem := op.Dimensions, productElem(owner)
	t, err := op.resultType(ir.TypeOf(x), ir.TypeOf(weights), elem)
	if err == nil {
		err = env.ReserveFor(t)
	}
	if err := cmp.Or(checkRunnable(owner), d.check(), err); err != nil {
		return nil, err
	}
	return one(kernel.Convolve(kernel.Convolution{
		Input:         kernel.Pixels(d.InputBatch, d.InputSpatial, d.InputFeature),
		Output:        kernel.Pixels(d.OutputBatch, d.OutputSpatial, d.OutputFeature),
		Kernel:        append(slices.Clip(d.KernelSpatial), d.KernelInputFeature, d.KernelOutputFeature),
		Window:        kernelWindow(op.window(ir.TypeOf(weights)).dims()),
		FeatureGroups: op.FeatureGroupCount, BatchGroups: op.BatchGroupCount,
	}, x.Shape(), weights.Shape(), elem.DType()).Apply(elem.DType(), x, weights))
}

// DynamicConvOp is a [ConvolutionOp] whose padding is an operand: a matrix with
// the low and high amount for each spatial dimension.
type DynamicConvOp struct {
	ir.Operation
	LHS, RHS, Padding *ir.Value
	WindowStrides     []int                `ir:"window_strides,optional"`
	LHSDilation       []int                `ir:"lhs_dilation,optional"`
	RHSDilation       []int                `ir:"rhs_dilation,optional"`
	WindowReversal    []bool               `ir:"window_reversal,optional"`
	Dimensions        ConvDimensionNumbers `ir:"dimension_numbers"`
	FeatureGroupCount int                  `ir:"feature_group_count"`
	BatchGroupCount   int                  `ir:"batch_group_count"`
	Precision         []Precision          `ir:"precision_config,optional"`
	Result            *ir.Value            `ir:"result"`
}

var _ = ir.Define[DynamicConvOp]("mhlo.dynamic_conv", ir.Pure)

// Static returns the op, not yet created, that means the same as this one when its
// padding operand has the given value, which may be nil for none.
func (op *DynamicConvOp) Static(padding *tensor.Tensor) *ConvolutionOp {
	static := &ConvolutionOp{
		LHS: op.LHS, RHS: op.RHS, WindowStrides: op.WindowStrides, LHSDilation: op.LHSDilation, RHSDilation: op.RHSDilation,
		WindowReversal: op.WindowReversal, Dimensions: op.Dimensions, Precision: op.Precision,
		FeatureGroupCount: op.FeatureGroupCount, BatchGroupCount: op.BatchGroupCount,
	}
	if padding != nil {
		for amounts := padding.Ints(); len(amounts) > 1; amounts = amounts[2:] {
			static.Padding = append(static.Padding, [2]int(amounts))
		}
	}
	return static
}

func (op *DynamicConvOp) Infer() ([]*ir.Type, error) {
	given, n := op.Padding.Type(), len(op.Dimensions.InputSpatial)
	if !given.DType().IsInteger() || !shapesAgree(given, given.WithDims(n, 2)) && given != given.WithDims(2*n) {
		return nil, fmt.Errorf("padding has type %v, want two integers for each of %d dimensions", given, n)
	}
	if err := op.Dimensions.checkQuantized(op); err != nil {
		return nil, err
	}
	padding, known := ir.ConstantOf(op.Padding)
	static := op.Static(padding)
	if !known { // the window is checked when all of it is known
		static.WindowStrides, static.LHSDilation, static.RHSDilation, static.WindowReversal = nil, nil, nil, nil
	}
	t, err := static.resultType(op.LHS.Type(), op.RHS.Type(), productElem(op))
	if err != nil || known {
		return oneOrError(t, err)
	}
	dims := slices.Clone(t.Dims())
	for _, axis := range op.Dimensions.OutputSpatial {
		dims[axis] = ir.Dynamic
	}
	return one(t.WithDims(dims...))
}

func (op *DynamicConvOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.Static(in[2]).convolve(env, op, in[0], in[1])
}
