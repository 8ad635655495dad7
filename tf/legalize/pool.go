package legalize

import (
	"errors"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

var poolRules = []rule{
	lower(static, func(op *tf.MaxPoolOp, rw *rewrite.Rewriter) error { return pool(op, rw, op.PoolAttrs, maxPool) }),
	lower(static, func(op *tf.AvgPoolOp, rw *rewrite.Rewriter) error { return pool(op, rw, op.PoolAttrs, averagePool) }),
	lower(static, func(op *tf.MaxPool3DOp, rw *rewrite.Rewriter) error {
		return pool(op, rw, tf.PoolAttrs(op.Pool3DAttrs), maxPool)
	}),
	lower(static, func(op *tf.AvgPool3DOp, rw *rewrite.Rewriter) error {
		return pool(op, rw, tf.PoolAttrs(op.Pool3DAttrs), averagePool)
	}),
	lower(static, func(op *tf.MaxPoolV2Op, rw *rewrite.Rewriter) error {
		return pool(op, rw, tf.PoolAttrs{Ksize: ints(op.Ksize), Strides: ints(op.Strides), Padding: op.Padding, DataFormat: op.DataFormat}, maxPool)
	}, "ksize", "strides"),
	lower(static, maxPoolWithArgmax),

	lower(static, func(op *tf.MaxPoolGradOp, rw *rewrite.Rewriter) error { return maxPoolGrad(op, rw, op.PoolAttrs) }),
	lower(static, func(op *tf.MaxPoolGradV2Op, rw *rewrite.Rewriter) error {
		return maxPoolGrad(op, rw, tf.PoolAttrs{Ksize: ints(op.Ksize), Strides: ints(op.Strides), Padding: op.Padding, DataFormat: op.DataFormat})
	}, "ksize", "strides"),
	lower(static, maxPool3DGrad),
	lower(static, func(op *tf.AvgPoolGradOp, rw *rewrite.Rewriter) error { return averagePoolGrad(op, rw, op.PoolAttrs) }, "orig_input_shape"),
	lower(static, func(op *tf.AvgPool3DGradOp, rw *rewrite.Rewriter) error {
		return averagePoolGrad(op, rw, tf.PoolAttrs(op.Pool3DAttrs))
	}, "orig_input_shape"),
}

// planPool lays a pool's window over an input. The values must have the shape of its output.
func planPool(input *ir.Type, attrs tf.PoolAttrs, pooled ...*ir.Value) (*window, error) {
	if _, _, err := imageAxes(attrs.DataFormat, input); err != nil {
		return nil, err
	}
	w, err := slide(input.Dims(), attrs.Ksize, attrs.Strides, nil, attrs.Padding, attrs.ExplicitPaddings)
	if err != nil {
		return nil, err
	}
	if w.moves(0) {
		return nil, errors.New("the batch cannot be pooled")
	}
	for axis, amounts := range w.padding {
		if max(amounts[0], amounts[1]) >= w.sizes[axis] {
			return nil, fmt.Errorf("padding %v must be smaller than the window %v", w.padding, w.sizes)
		}
	}
	for _, v := range pooled {
		if !slices.Equal(v.Type().Dims(), w.positions) {
			return nil, fmt.Errorf("%v must have the shape %v, which pooling %v gives", v.Type(), w.positions, input)
		}
	}
	return w, nil
}

func pool(op ir.Op, rw *rewrite.Rewriter, attrs tf.PoolAttrs, reduce func(*builder.Builder, *ir.Value, *window) *ir.Value) error {
	w, err := planPool(op.OperandAt(0).Type(), attrs)
	if err != nil {
		return err
	}
	return replaceConverted(op, rw, reduce(rw.Builder, op.OperandAt(0), w))
}

// maxPool gives the lowest finite number for a window of -∞ in an image, as TensorFlow
// does. Its kernels for volumes and for pooling channels start from -∞.
func maxPool(b *builder.Builder, x *ir.Value, w *window) *ir.Value {
	t := x.Type()
	init := mhlo.Lowest(b, t.DType())
	if t.DType().IsFloat() && t.Rank() == 4 && (w.sizes[3] == 1 || w.sizes[1]*w.sizes[2] > 1) {
		init = scalarLike(b, x, -largestFinite(t.DType()))
	}
	return mhlo.ReduceWindow(b, x, init, mhlo.Maximum, w.sizes, w.strides, w.padding)
}

func averagePool(b *builder.Builder, x *ir.Value, w *window) *ir.Value {
	x = widen(b, x)
	return perElement(b, mhlo.ReduceWindow(b, x, scalarLike(b, x, 0), mhlo.Add, w.sizes, w.strides, w.padding), w)
}

// perElement divides the value for each position by how many elements of the input,
// padding apart, the window covers there.
func perElement(b *builder.Builder, sums *ir.Value, w *window) *ir.Value {
	if b.Err() != nil {
		return nil
	}
	dtype, whole, padded := sums.Type().DType(), 1.0, []int(nil)
	for axis, size := range w.sizes {
		if w.padding[axis] == [2]int{} {
			whole *= float64(size)
		} else {
			padded = append(padded, axis)
		}
	}
	places := intlist.Pick(w.positions, padded)
	divisors := mhlo.Full(b, ir.Tensor(dtype, places...), whole)
	for i, axis := range padded {
		place := mhlo.Iota(b, ir.Tensor(tensor.I64, places[i]), 0)
		number := func(n int) *ir.Value { return mhlo.FullLike(b, place, float64(n)) }
		start := mhlo.Subtract(b, mhlo.Multiply(b, place, number(w.strides[axis])), number(w.padding[axis][0]))
		end := mhlo.Minimum(b, mhlo.Add(b, start, number(w.sizes[axis])), number(w.input[axis]))
		covered := mhlo.Convert(b, mhlo.Subtract(b, end, mhlo.Maximum(b, start, number(0))), dtype)
		divisors = mhlo.Multiply(b, divisors, spread(b, covered, places, i))
	}
	return mhlo.Divide(b, sums, spread(b, divisors, w.positions, padded...))
}

// maxPoolWithArgmax pools pairs of an element and its index. The earlier of two wins
// unless it is less, so that a NaN stays only if it is first.
func maxPoolWithArgmax(op *tf.MaxPoolWithArgmaxOp, rw *rewrite.Rewriter) error {
	b, t := rw.Builder, op.Input.Type()
	w, err := planPool(t, op.PoolAttrs)
	if err != nil {
		return err
	}
	counted := t.Dims()
	if !op.IncludeBatchInIndex {
		counted = counted[1:]
	}
	indices := reshape(b, mhlo.Iota(b, ir.Tensor(tensor.I64, product(counted)), 0), counted...)
	value, index := t.WithDims(), ir.Tensor(tensor.I64)
	pairs := builder.Create(b, &mhlo.ReduceWindowOp{
		Inputs:           []*ir.Value{op.Input, broadcastTo(b, indices, t.Dims())},
		Inits:            []*ir.Value{mhlo.Lowest(b, t.DType()), mhlo.Highest(b, tensor.I64)},
		WindowDimensions: w.sizes, WindowStrides: w.strides, Padding: w.padding,
		Body: mhlo.Body(b, []*ir.Type{value, index, value, index}, func(args []*ir.Value) []*ir.Value {
			x, i, y, j := args[0], args[1], args[2], args[3]
			first := mhlo.Select(b, mhlo.Compare(b, i, j, mhlo.LT), mhlo.Not(b, mhlo.Compare(b, x, y, mhlo.LT)), mhlo.Compare(b, x, y, mhlo.GT))
			return []*ir.Value{mhlo.Select(b, first, x, y), mhlo.Select(b, first, i, j)}
		}),
	})
	if err := b.Err(); err != nil {
		return err
	}
	return replaceConverted(op, rw, pairs.AllResults()...)
}

func maxPoolGrad(op ir.Op, rw *rewrite.Rewriter, attrs tf.PoolAttrs) error {
	b, x, dy := rw.Builder, op.OperandAt(0), op.OperandAt(2)
	w, err := planPool(x.Type(), attrs, op.OperandAt(1), dy)
	if err != nil {
		return err
	}
	keep := func(b *builder.Builder, picked, next *ir.Value) *ir.Value {
		return mhlo.Not(b, mhlo.Compare(b, picked, next, mhlo.LT))
	}
	return rw.Replace(op, mhlo.SelectAndScatter(b, x, dy, scalarLike(b, dy, 0), keep, mhlo.Add, w.sizes, w.strides, w.padding))
}

// maxPool3DGrad cannot select and scatter, because it serves every one of several maxima.
func maxPool3DGrad(op *tf.MaxPool3DGradOp, rw *rewrite.Rewriter) error {
	b, t := rw.Builder, op.OrigInput.Type()
	w, err := planPool(t, tf.PoolAttrs(op.Pool3DAttrs), op.OrigOutput, op.Grad)
	if err != nil {
		return err
	}
	taps, err := w.taps()
	if err != nil {
		return err
	}
	padded, dx := w.pad(b, op.OrigInput, nil), mhlo.Full(b, op.Grad.Type().WithDims(t.Dims()...), 0)
	for _, tap := range taps {
		distance := mhlo.Abs(b, mhlo.Subtract(b, w.under(b, padded, tap), op.OrigOutput))
		dx = mhlo.Add(b, dx, w.putBack(b, masked(b, compareTo(b, distance, mhlo.LT, 1e-5), op.Grad), tap))
	}
	return rw.Replace(op, dx)
}

// averagePoolGrad spreads the shares apart by the strides, and sums those that reach each element.
func averagePoolGrad(op ir.Op, rw *rewrite.Rewriter, attrs tf.PoolAttrs) error {
	b, dy := rw.Builder, op.OperandAt(1)
	dims, err := shapeIn(op.OperandAt(0), "orig_input_shape")
	if err != nil {
		return err
	}
	w, err := planPool(dy.Type().WithDims(dims...), attrs, dy)
	if err != nil {
		return err
	}
	if dy.Type().Len() == 0 {
		return rw.Replace(op, mhlo.Full(b, dy.Type().WithDims(dims...), 0))
	}
	shares := perElement(b, widen(b, dy), w)
	sums := builder.Create(b, &mhlo.ReduceWindowOp{
		Inputs: []*ir.Value{shares}, Inits: []*ir.Value{scalarLike(b, shares, 0)},
		WindowDimensions: w.sizes, BaseDilations: w.strides, Padding: w.transposedPadding(),
		Body: mhlo.BinaryBody(b, shares.Type(), mhlo.Add),
	})
	if err := b.Err(); err != nil {
		return err
	}
	return replaceConverted(op, rw, sums.Results[0])
}
