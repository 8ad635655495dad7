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

var reduceRules = []rule{
	reduction[*tf.SumOp](sum),
	reduction[*tf.MeanOp](mean),
	reduction[*tf.ProdOp](mhlo.ReduceProduct),
	reduction[*tf.MaxOp](mhlo.ReduceMax),
	reduction[*tf.MinOp](mhlo.ReduceMin),
	reduction[*tf.AllOp](func(b *builder.Builder, x *ir.Value, axes ...int) *ir.Value {
		return mhlo.Reduce(b, x, scalarLike(b, x, 1), mhlo.And, axes...)
	}),
	reduction[*tf.AnyOp](func(b *builder.Builder, x *ir.Value, axes ...int) *ir.Value {
		return mhlo.Reduce(b, x, scalarLike(b, x, 0), mhlo.Or, axes...)
	}),
	reduction[*tf.EuclideanNormOp](euclideanNorm),
	argReduction[*tf.ArgMaxOp](mhlo.Lowest, mhlo.ArgMax),
	argReduction[*tf.ArgMinOp](mhlo.Highest, mhlo.ArgMin),
	lower(static, func(op *tf.CumsumOp, rw *rewrite.Rewriter) error { return scan(op, &op.Scan, rw, 0, mhlo.Add) }, "axis"),
	lower(static, func(op *tf.CumprodOp, rw *rewrite.Rewriter) error { return scan(op, &op.Scan, rw, 1, mhlo.Multiply) }, "axis"),
	lower(static, func(op *tf.CumulativeLogsumexpOp, rw *rewrite.Rewriter) error {
		return scan(op, &op.Scan, rw, math.Inf(-1), logAddExp)
	}, "axis"),
	lower(static, topK, "k"),
}

// reduction returns the rule for a [tf.Reduction]. reduce may give a wider dtype.
func reduction[T interface {
	ir.Op
	Form() *tf.Reduction
}](reduce func(b *builder.Builder, x *ir.Value, axes ...int) *ir.Value) rule {
	return lower(ranked, func(op T, rw *rewrite.Rewriter) error {
		b, r := rw.Builder, op.Form()
		t := r.Input.Type()
		axes, err := axesIn(r.ReductionIndices, t.Rank())
		if err != nil {
			return err
		}
		result := reduce(b, r.Input, axes...)
		if r.KeepDims {
			result = withUnitAxes(b, result, t.Rank(), axes)
		}
		return replaceConverted(op, rw, result)
	}, "reduction_indices")
}

// withUnitAxes returns x with the given rank, and dimensions of size 1 at the axes.
func withUnitAxes(b *builder.Builder, x *ir.Value, rank int, axes []int) *ir.Value {
	if len(axes) == 0 || b.Err() != nil {
		return x
	}
	sizes := mhlo.SizesOf(x)
	for axis := range rank {
		if slices.Contains(axes, axis) {
			sizes = slices.Insert(sizes, axis, mhlo.Fixed(1))
		}
	}
	return mhlo.ReshapeTo(b, x, sizes...)
}

func sum(b *builder.Builder, x *ir.Value, axes ...int) *ir.Value {
	return mhlo.ReduceSum(b, widen(b, x), axes...)
}

// mean sums integers in 64 bits. The mean of nothing is NaN, or 0 for integers.
func mean(b *builder.Builder, x *ir.Value, axes ...int) *ir.Value {
	switch dtype := x.Type().DType(); {
	case dtype.IsSigned():
		x = mhlo.Convert(b, x, tensor.I64)
	case dtype.IsUnsigned():
		x = mhlo.Convert(b, x, tensor.U64)
	}
	return mhlo.ReduceMean(b, widen(b, x), axes...)
}

func euclideanNorm(b *builder.Builder, x *ir.Value, axes ...int) *ir.Value {
	total := sum(b, squaredMagnitude(b, widen(b, x)), axes...)
	if x.Type().DType().IsInteger() {
		total = mhlo.Convert(b, total, tensor.F64)
	}
	return mhlo.Sqrt(b, total)
}

// argReduction returns the rule for a [tf.ArgReduction], to which a NaN is the worst value.
func argReduction[T ir.Op](worst func(*builder.Builder, tensor.DType) *ir.Value, find func(*builder.Builder, *ir.Value, int) *ir.Value) rule {
	return lower(static, func(op T, rw *rewrite.Rewriter) error {
		b, x, t := rw.Builder, op.OperandAt(0), op.OperandAt(0).Type()
		axis, err := axisIn(op.OperandAt(1), t.Rank())
		if err != nil {
			return err
		}
		if t.Dim(axis) == 0 {
			return fmt.Errorf("axis %d of %v is empty", axis, t)
		}
		if t.DType().IsFloat() {
			x = mhlo.Select(b, isNaN(b, x), spread(b, worst(b, t.DType()), t.Dims()), x)
		}
		return replaceConverted(op, rw, find(b, x, axis))
	}, "dimension")
}

// indexType returns the narrower of i32 and i64 that holds n.
func indexType(n int) tensor.DType {
	if n > math.MaxInt32 {
		return tensor.I64
	}
	return tensor.I32
}

// scan reduces a window as long as the axis, padded so that it ends at each element.
func scan(op ir.Op, s *tf.Scan, rw *rewrite.Rewriter, identity float64, combine mhlo.BinaryFunc) error {
	b, t := rw.Builder, s.X.Type()
	axis, err := axisIn(s.Axis, t.Rank())
	if err != nil {
		return err
	}
	if t.Len() == 0 {
		return rw.Replace(op, s.X)
	}
	x, start := widen(b, s.X), 0
	if s.Reverse {
		start = 1
	}
	init := scalarLike(b, x, identity)
	if s.Exclusive {
		shift := [2][]int{make([]int, t.Rank()), make([]int, t.Rank())}
		shift[start][axis], shift[1-start][axis] = 1, -1
		x = pad(b, x, init, shift[0], shift[1])
	}
	sizes, padding := intlist.Repeat(1, t.Rank()), make([][2]int, t.Rank())
	sizes[axis], padding[axis][start] = t.Dim(axis), t.Dim(axis)-1
	return replaceConverted(op, rw, mhlo.ReduceWindow(b, x, init, combine, sizes, nil, padding))
}

// logAddExp is log(eˣ + eʸ), without overflow.
func logAddExp(b *builder.Builder, x, y *ir.Value) *ir.Value {
	high, low := formula{b, mhlo.Maximum(b, x, y)}, formula{b, mhlo.Minimum(b, x, y)}
	return high.isNumber(mhlo.EQ, math.Inf(-1)).choose(high, high.add(low.sub(high).then(mhlo.Exp).then(mhlo.Log1p))).Value
}

func topK(op *tf.TopKV2Op, rw *rewrite.Rewriter) error {
	t := op.Input.Type()
	k, err := scalar(op.K, "k")
	if err != nil {
		return err
	}
	if k < 0 || k > t.Dim(t.Rank()-1) {
		return fmt.Errorf("k is %d, and must be between 0 and the last dimension of %v", k, t)
	}
	x := op.Input
	if t.DType().IsFloat() {
		x = plus(rw.Builder, x, 0) // turns -0 into 0, which MHLO would rank above it
	}
	values, indices := mhlo.TopK(rw.Builder, x, k)
	return replaceConverted(op, rw, values, indices)
}
