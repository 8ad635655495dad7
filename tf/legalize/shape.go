package legalize

import (
	"fmt"
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

var shapeRules = []rule{
	lower(anyType, shape[*tf.ShapeOp]),
	lower(anyType, shape[*tf.ShapeNOp]),
	lower(anyType, size),
	lower(anyType, rank),
	lower(anyType, ensureShape),
	lower(static, broadcastArgs, "s0", "s1"),
	lower(static, broadcastGradientArgs, "s0", "s1"),
	lower(static, fill, "dims"),
	lower(static, arange, "start", "limit", "delta"),
	lower(static, linSpace, "num"),
	lower(static, oneHot, "depth"),
}

// measurement returns sizes as a constant with the dtype of result, if they fit that.
func measurement(b *builder.Builder, result *ir.Value, sizes []int, dims ...int) *ir.Value {
	dtype := result.Type().DType()
	if !holdsSizes(dtype, sizes) {
		b.Errorf("the sizes %v do not fit the result, %v", sizes, result.Type())
		return nil
	}
	return mhlo.Constant(b, tensor.FromInts(dtype, sizes, dims...))
}

func holdsSizes(dtype tensor.DType, sizes []int) bool {
	return dtype == tensor.I64 || dtype == tensor.I32 && (len(sizes) == 0 || slices.Max(sizes) <= math.MaxInt32)
}

// shape lowers an op that yields the shape of each operand.
func shape[T ir.Op](op T, rw *rewrite.Rewriter) error {
	if op.NumOperands() != op.NumResults() {
		return fmt.Errorf("there are %d results for %d inputs", op.NumResults(), op.NumOperands())
	}
	b, values := rw.Builder, op.AllOperands()
	if slices.ContainsFunc(values, func(x *ir.Value) bool { return !x.Type().Ranked() }) {
		return rw.Skip("the rank of an input is not known")
	}
	if lowersLater(op, rw) {
		return rw.Skip("the shape of an input is not known")
	}
	for i, x := range values {
		if t := x.Type(); t.Static() {
			values[i] = measurement(b, op.ResultAt(i), t.Dims(), t.Rank())
		} else {
			values[i] = mhlo.ShapeOf(b, x)
		}
	}
	return replaceConverted(op, rw, values...)
}

func size(op *tf.SizeOp, rw *rewrite.Rewriter) error {
	b, t := rw.Builder, op.Input.Type()
	switch {
	case !t.Ranked():
		return rw.Skip("the rank of the input is not known")
	case lowersLater(op, rw):
		return rw.Skip("the shape of the input is not known")
	case t.Len() == ir.Dynamic:
		return rw.Replace(op, mhlo.ReduceProduct(b, mhlo.Convert(b, mhlo.ShapeOf(b, op.Input), op.Output.Type().DType()), 0))
	}
	return rw.Replace(op, measurement(b, op.Output, []int{t.Len()}))
}

func rank(op *tf.RankOp, rw *rewrite.Rewriter) error {
	if !op.Input.Type().Ranked() {
		return rw.Skip("the rank of the input is not known")
	}
	return rw.Replace(op, measurement(rw.Builder, op.Output, []int{op.Input.Type().Rank()}))
}

func ensureShape(op *tf.EnsureShapeOp, rw *rewrite.Rewriter) error {
	t, want := op.Input.Type(), op.Shape.Of(op.Input.Type().Elem())
	both, ok := ir.MeetShape(t, want)
	if !ok {
		return fmt.Errorf("the input is %v, want %v", t, want)
	}
	if both != t {
		return rw.Skip("whether %v fits %v is not known", t, want)
	}
	return rw.Replace(op, op.Input)
}

// broadcastShapes returns the shapes that two constants hold, and what they broadcast to.
func broadcastShapes(s0, s1 *ir.Value) (shapes [2][]int, common []int, err error) {
	if shapes[0], err = shapeIn(s0, "s0"); err != nil {
		return shapes, nil, err
	}
	if shapes[1], err = shapeIn(s1, "s1"); err != nil {
		return shapes, nil, err
	}
	both, err := tf.Broadcast(ir.Tensor(tensor.Bool, shapes[0]...), ir.Tensor(tensor.Bool, shapes[1]...))
	if err != nil {
		return shapes, nil, fmt.Errorf("the shapes %v and %v do not broadcast", shapes[0], shapes[1])
	}
	return shapes, both.Dims(), nil
}

func broadcastArgs(op *tf.BroadcastArgsOp, rw *rewrite.Rewriter) error {
	_, common, err := broadcastShapes(op.S0, op.S1)
	if err != nil {
		return err
	}
	return rw.Replace(op, measurement(rw.Builder, op.R0, common, len(common)))
}

// broadcastGradientArgs lists the axes that a shape lacks or has as 1, unless the two are equal.
func broadcastGradientArgs(op *tf.BroadcastGradientArgsOp, rw *rewrite.Rewriter) error {
	shapes, common, err := broadcastShapes(op.S0, op.S1)
	if err != nil {
		return err
	}
	results, equal := op.AllResults(), slices.Equal(shapes[0], shapes[1])
	for i, dims := range shapes {
		dims = append(intlist.Repeat(1, len(common)-len(dims)), dims...)
		axes := slices.DeleteFunc(intlist.Span(0, len(dims)), func(axis int) bool { return equal || dims[axis] != 1 })
		results[i] = measurement(rw.Builder, results[i], axes, len(axes))
	}
	return rw.Replace(op, results...)
}

func fill(op *tf.FillOp, rw *rewrite.Rewriter) error {
	dims, err := shapeIn(op.Dims, "dims")
	if err != nil {
		return err
	}
	return rw.Replace(op, spread(rw.Builder, reshape(rw.Builder, op.Value), dims))
}

func arange(op *tf.RangeOp, rw *rewrite.Rewriter) error {
	var bounds [3]*tensor.Tensor
	for i := range bounds {
		if op.OperandAt(i).Type().Len() != 1 {
			return fmt.Errorf("%s must be a scalar, but is %v", operandName(op, i), op.OperandAt(i).Type())
		}
		bounds[i], _ = ir.ConstantOf(op.OperandAt(i))
	}
	n, err := rangeLength(bounds[0], bounds[1], bounds[2])
	if err != nil {
		return err
	}
	b := rw.Builder
	each := func(v *ir.Value) *ir.Value { return spread(b, widen(b, reshape(b, v)), []int{n}) }
	start, delta := each(op.Start), each(op.Delta)
	values := mhlo.Iota(b, start.Type(), 0)
	if bounds[2].FloatAt(0) != 1 {
		values = mhlo.Multiply(b, values, delta)
	}
	if bounds[0].FloatAt(0) != 0 {
		values = mhlo.Add(b, values, start)
	}
	return replaceConverted(op, rw, values)
}

// rangeLength counts the steps in the precision of the bounds, as TensorFlow does.
func rangeLength(start, limit, delta *tensor.Tensor) (int, error) {
	step, dtype := delta.FloatAt(0), start.DType()
	distance := limit.FloatAt(0) - start.FloatAt(0)
	rounded := func(x float64) float64 { return x }
	if dtype.IsFloat() {
		rounded = func(x float64) float64 { return dtype.FloatFromBits(dtype.FloatBits(x)) }
	} else if exact := limit.IntAt(0) - start.IntAt(0); (exact < 0) == (limit.IntAt(0) < start.IntAt(0)) {
		distance = float64(exact)
	}
	if steps := rounded(rounded(distance) / step); step != 0 && steps >= 0 && steps < math.MaxInt/2 {
		return int(math.Ceil(steps)), nil
	}
	return 0, fmt.Errorf("steps of %v do not lead from %v to %v", step, start.FloatAt(0), limit.FloatAt(0))
}

func linSpace(op *tf.LinSpaceOp, rw *rewrite.Rewriter) error {
	n, err := scalar(op.Num, "num")
	if err != nil {
		return err
	}
	if n < 1 {
		return fmt.Errorf("num is %d, and must be positive", n)
	}
	b := rw.Builder
	start, stop := spread(b, op.Start, []int{n}), spread(b, op.Stop, []int{n})
	steps, last := mhlo.Iota(b, start.Type(), 0), float64(max(n-1, 1))
	step := mhlo.Divide(b, mhlo.Subtract(b, stop, start), mhlo.FullLike(b, start, last))
	return rw.Replace(op, mhlo.Select(b, compareTo(b, steps, mhlo.EQ, last), stop, mhlo.Add(b, start, mhlo.Multiply(b, steps, step))))
}

func oneHot(op *tf.OneHotOp, rw *rewrite.Rewriter) error {
	b, t := rw.Builder, op.Indices.Type()
	depth, err := scalar(op.Depth, "depth")
	if err != nil {
		return err
	}
	if depth < 0 || op.Axis < -1 || op.Axis > t.Rank() {
		return fmt.Errorf("%v cannot take a new axis %d of depth %d", t, op.Axis, depth)
	}
	hot := isIndex(b, op.Indices, (op.Axis+t.Rank()+1)%(t.Rank()+1), depth)
	everywhere := func(v *ir.Value) *ir.Value { return mhlo.BroadcastLike(b, v, hot) }
	return rw.Replace(op, mhlo.Select(b, hot, everywhere(op.OnValue), everywhere(op.OffValue)))
}

// isIndex adds an axis of length depth to indices, along which each is true at its value.
func isIndex(b *builder.Builder, indices *ir.Value, axis, depth int) *ir.Value {
	dims := splice(indices.Type().Dims(), axis, axis, depth)
	if indices.Type().DType() != tensor.I64 {
		indices = mhlo.Convert(b, indices, indexType(depth))
	}
	indices = spread(b, indices, dims, otherAxes(len(dims), axis)...)
	return mhlo.Compare(b, indices, mhlo.Iota(b, indices.Type(), axis), mhlo.EQ)
}
