package legalize

import (
	"errors"
	"fmt"
	"math"

	"golang.org/x/exp/slices"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// contraction is a sum of products, with the axes along which its scales may vary.
type contraction struct {
	apply                     func(b *builder.Builder, lhs, rhs *ir.Value) *ir.Value
	lhsBatch, outputBatch     int
	rhsFeature, outputFeature int
}

// contractionFor returns the contraction for operands of two types.
type contractionFor func(lhs, rhs *ir.Type) (contraction, error)

func uniformDot(lhs, rhs *ir.Type) (contraction, error) {
	if lhs.Rank() != 2 || rhs.Rank() != 2 {
		return contraction{}, fmt.Errorf("%v and %v must be matrices", lhs, rhs)
	}
	return contraction{apply: mhlo.MatMul, rhsFeature: 1, outputFeature: 1}, nil
}

// scalesOf returns the scales of the right operand, for the sums of type t.
func (c contraction) scalesOf(b *builder.Builder, t *ir.Type, axis int, scales *ir.Value) (formula, error) {
	switch axis {
	case -1:
		return perChannel(b, t, -1, scales)
	case c.rhsFeature:
		return perChannel(b, t, c.outputFeature, scales)
	}
	return formula{}, fmt.Errorf("rhs_quantization_axis is %d, and must be -1 or %d", axis, c.rhsFeature)
}

func uniformProduct(op ir.Op, u *tf.UniformOperands, rw *rewrite.Rewriter, plan contractionFor) error {
	b := rw.Builder
	c, err := plan(u.LHS.Type(), u.RHS.Type())
	if err != nil {
		return err
	}
	if u.LHSAxis != -1 {
		return fmt.Errorf("lhs_quantization_axis is %d, and must be -1", u.LHSAxis)
	}
	lhs, rhs, err := operandAffines(b, u)
	if err != nil {
		return err
	}
	sums := formula{b, c.apply(b, lhs.centered(u.LHS).Value, rhs.centered(u.RHS).Value)}
	rhsScale, err := c.scalesOf(b, sums.Type(), u.RHSAxis, u.RHSScales)
	if err != nil {
		return err
	}
	out, err := affineIn(b, sums.Type(), u.OutputAxis, u.OutputScales, u.OutputZeroPoints)
	if err != nil {
		return err
	}
	step := lhs.scale.to(tensor.F64).mul(rhsScale.to(tensor.F64))
	return out.replaceLimited(op, rw, out.rescaled(sums, step), u.OutputMinVal, u.OutputMaxVal)
}

func hybridProduct(op ir.Op, h *tf.UniformHybrid, rw *rewrite.Rewriter, plan contractionFor) error {
	b := rw.Builder
	c, err := plan(h.LHS.Type(), h.RHS.Type())
	if err != nil {
		return err
	}
	rhs, err := affineIn(b, h.RHS.Type(), h.RHSAxis, h.RHSScales, h.RHSZeroPoints)
	if err != nil {
		return err
	}
	centered, scales, err := quantizeEach(formula{b, h.LHS}, c.lhsBatch)
	if err != nil {
		return err
	}
	sums := formula{b, c.apply(b, centered, rhs.centered(h.RHS).Value)}
	lhsScale, err := perChannel(b, sums.Type(), c.outputBatch, scales)
	if err != nil {
		return err
	}
	rhsScale, err := c.scalesOf(b, sums.Type(), h.RHSAxis, h.RHSScales)
	if err != nil {
		return err
	}
	return rw.Replace(op, sums.to(tensor.F32).mul(lhsScale).mul(rhsScale).Value)
}

// quantizeEach rounds each item of a batch to 8 bits, over the least range that holds
// it and 0. It returns the integers less their zero points, and a vector of scales.
func quantizeEach(x formula, batch int) (centered, scales *ir.Value, err error) {
	const lowest, highest = math.MinInt8, math.MaxInt8
	b, others, zero := x.b, otherAxes(x.Type().Rank(), batch), x.number(0).Value
	r, err := intervalIn(b, x.Type(), batch, mhlo.Reduce(b, x.Value, zero, mhlo.Minimum, others...), mhlo.Reduce(b, x.Value, zero, mhlo.Maximum, others...))
	if err != nil {
		return nil, nil, err
	}
	low, width := r.low.to(tensor.F64), r.high.to(tensor.F64).sub(r.low.to(tensor.F64))
	scale, density := width.over(highest-lowest).to(tensor.F32), width.number(highest-lowest).div(width).to(tensor.F32)
	zeroPoint := low.number(lowest).sub(low.div(scale.to(tensor.F64))).clamp(lowest, highest).then(mhlo.RoundNearestAfz).to(tensor.F32)
	x = x.mul(density).then(roundHalfUp).add(zeroPoint).clamp(lowest, highest).sub(zeroPoint).orZero(density.then(mhlo.IsFinite))
	return x.to(tensor.I32).Value, reshape(b, scale.Value, scale.Type().Len()), nil
}

func uniformConv(attrs tf.UniformConvAttrs) contractionFor {
	return func(lhs, rhs *ir.Type) (contraction, error) {
		conv, err := uniformConvolution(attrs, lhs, rhs)
		if err != nil {
			return contraction{}, err
		}
		apply := func(b *builder.Builder, lhs, rhs *ir.Value) *ir.Value {
			conv.LHS, conv.RHS = lhs, rhs
			return builder.Create(b, conv).Result
		}
		d := conv.Dimensions
		return contraction{apply, d.InputBatch, d.OutputBatch, d.KernelOutputFeature, d.OutputFeature}, nil
	}
}

// uniformConvolution returns the op that attrs describe, still without its operands.
func uniformConvolution(attrs tf.UniformConvAttrs, lhs, rhs *ir.Type) (*mhlo.ConvolutionOp, error) {
	if !lhs.Ranked() || !rhs.Static() {
		return nil, fmt.Errorf("the rank of %v and the shape of %v must be known", lhs, rhs)
	}
	d, err := readConvDimensions([]byte(attrs.DimensionNumbers), lhs.Rank())
	if err != nil {
		return nil, fmt.Errorf("dimension_numbers: %w", err)
	}
	n := len(d.InputSpatial)
	orOnes := func(list []int) []int { return append(slices.Clip(list), intlist.Repeat(1, n-min(n, n*len(list)))...) }
	strides, lhsDilation, rhsDilation := orOnes(attrs.WindowStrides), orOnes(attrs.LHSDilation), orOnes(attrs.RHSDilation)
	if rhs.Rank() != lhs.Rank() || len(lhsDilation) != n || slices.Min(lhsDilation) < 1 || slices.Max(lhsDilation) > maxWindow {
		return nil, fmt.Errorf("%v and %v must have one rank, and lhs_dilation %v must be %d positive numbers", lhs, rhs, lhsDilation, n)
	}
	dims := intlist.Pick(lhs.Dims(), d.InputSpatial)
	for i, size := range dims {
		switch {
		case size != ir.Dynamic:
			dims[i] = max((size-1)*lhsDilation[i]+1, 0)
		case attrs.Padding == "SAME":
			return nil, fmt.Errorf("SAME padding needs the spatial dimensions of %v", lhs)
		default:
			dims[i] = maxWindow / 2 // any size that the window fits gives the same padding
		}
	}
	w, err := slide(dims, intlist.Pick(rhs.Dims(), d.KernelSpatial), strides, rhsDilation, attrs.Padding, attrs.ExplicitPadding)
	if err != nil {
		return nil, err
	}
	return &mhlo.ConvolutionOp{
		WindowStrides: strides, Padding: w.padding, LHSDilation: lhsDilation, RHSDilation: rhsDilation,
		Dimensions: d, FeatureGroupCount: attrs.FeatureGroupCount, BatchGroupCount: attrs.BatchGroupCount,
	}, nil
}

// readConvDimensions decodes the message in [tf.UniformConvAttrs.DimensionNumbers]. Its
// fields, all of integers, are those of [mhlo.ConvDimensionNumbers] in order.
func readConvDimensions(message []byte, rank int) (mhlo.ConvDimensionNumbers, error) {
	spatial := intlist.Span(2, rank)
	fields := map[protowire.Number][]int{}
	if len(message) == 0 {
		fields = map[protowire.Number][]int{2: {1}, 3: spatial, 4: {1}, 6: spatial, 8: {1}, 9: spatial}
	}
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return mhlo.ConvDimensionNumbers{}, protowire.ParseError(size)
		}
		payload := message[protowire.SizeTag(number):size]
		if message = message[size:]; kind == protowire.BytesType {
			payload, _ = protowire.ConsumeBytes(payload)
		}
		for _, axis := range payload { // an axis fits one byte of a varint
			if int(axis) >= min(rank, math.MaxInt8) {
				return mhlo.ConvDimensionNumbers{}, fmt.Errorf("field %d must name dimensions below %d", number, rank)
			}
			fields[number] = append(fields[number], int(axis))
		}
	}
	if rank < 3 || len(fields[3]) != len(spatial) || len(fields[6]) != len(spatial) {
		return mhlo.ConvDimensionNumbers{}, errors.New("all dimensions but two must be spatial, and at least one")
	}
	single := func(number protowire.Number) int { return append(fields[number], 0)[0] }
	return mhlo.ConvDimensionNumbers{
		InputBatch: single(1), InputFeature: single(2), InputSpatial: fields[3],
		KernelInputFeature: single(4), KernelOutputFeature: single(5), KernelSpatial: fields[6],
		OutputBatch: single(7), OutputFeature: single(8), OutputSpatial: fields[9],
	}, nil
}
