package mhlo

import (
	"math"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// BroadcastBack returns reduced, a reduction of x along the axes, repeated along them
// to the shape of x.
func BroadcastBack(b *builder.Builder, reduced, x *ir.Value, axes ...int) *ir.Value {
	return BroadcastLike(b, reduced, x, intlist.Others(len(x.Type().Dims()), axes)...)
}

// ReduceMean returns the means of x along the axes, summed in its own dtype. The mean
// of nothing is NaN, or 0 for integers.
func ReduceMean(b *builder.Builder, x *ir.Value, axes ...int) *ir.Value {
	total, dtype, known := ReduceSum(b, x, axes...), x.Type().DType(), 1.0
	var unknown []int
	for _, axis := range axes {
		if size := x.Type().Dim(axis); size == ir.Dynamic {
			unknown = append(unknown, axis)
		} else {
			known *= float64(size)
		}
	}
	if len(unknown) == 0 {
		if dtype.IsInteger() {
			known = max(known, 1)
		}
		return Divide(b, total, FullLike(b, total, known))
	}
	count := Full(b, total.Type().WithDims(), known)
	for _, axis := range unknown {
		count = Multiply(b, count, Convert(b, GetDimensionSize(b, x, axis), dtype))
	}
	if dtype.IsInteger() {
		count = Maximum(b, count, FullLike(b, count, 1))
	}
	return Divide(b, total, BroadcastLike(b, count, total))
}

// ArgMax returns the index of the first greatest element along an axis, or of the
// first NaN. Indices are i32, or i64 if the axis needs it.
func ArgMax(b *builder.Builder, x *ir.Value, axis int) *ir.Value {
	return firstIndexOf(b, ReduceMax(b, x, axis), x, axis)
}

// ArgMin is [ArgMax] for the least element.
func ArgMin(b *builder.Builder, x *ir.Value, axis int) *ir.Value {
	return firstIndexOf(b, ReduceMin(b, x, axis), x, axis)
}

// firstIndexOf returns the least index along an axis at which x has the value best, or
// NaN. Two plain reductions vectorize, where one over pairs would not.
func firstIndexOf(b *builder.Builder, best, x *ir.Value, axis int) *ir.Value {
	dtype := tensor.I32
	switch n := x.Type().Dim(axis); {
	case n == 0:
		b.Errorf("axis %d of %v is empty", axis, x.Type())
	case n > math.MaxInt32:
		dtype = tensor.I64
	}
	found := Compare(b, x, BroadcastBack(b, best, x, axis), EQ)
	if x.Type().DType().IsFloat() {
		found = Or(b, found, Compare(b, x, x, NE))
	}
	indices := IotaOf(b, dtype, SizesOf(x), axis)
	return ReduceMin(b, Select(b, found, indices, BroadcastLike(b, Highest(b, dtype), x)), axis)
}
