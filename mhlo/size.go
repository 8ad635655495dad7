package mhlo

import (
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// Size is the size of a dimension, which may be known only when the program runs.
// The constructors that take sizes make static ops if they can, so one piece of code
// serves static and dynamic shapes. The zero Size is a fixed 0.
type Size struct {
	dim    int       // or ir.Dynamic, for which source holds it
	source *ir.Value // an integer scalar, or a tensor that has this size along axis
	axis   int
}

// Fixed returns the size n.
func Fixed(n int) Size { return Size{dim: n} }

// Computed returns the size that an integer scalar holds.
func Computed(scalar *ir.Value) Size { return Size{dim: ir.Dynamic, source: scalar} }

// SizeOf returns the size of x along an axis.
func SizeOf(x *ir.Value, axis int) Size { return Size{x.Type().Dim(axis), x, axis} }

// SizesOf returns the size of each dimension of x, whose rank must be known.
func SizesOf(x *ir.Value) []Size {
	sizes := make([]Size, len(x.Type().Dims()))
	for axis := range sizes {
		sizes[axis] = SizeOf(x, axis)
	}
	return sizes
}

// Dim returns the size as a type has it: a number, or [ir.Dynamic].
func (s Size) Dim() int { return s.dim }

// Value returns the size as an i32 scalar.
func (s Size) Value(b *builder.Builder) *ir.Value { return s.shaped(b) }

// shaped returns the size as the one element of an i32 tensor.
func (s Size) shaped(b *builder.Builder, dims ...int) *ir.Value {
	var v *ir.Value
	switch {
	case s.dim < ir.Dynamic || s.dim > math.MaxInt32:
		b.Errorf("the size %d is negative or does not fit an i32", s.dim)
		return nil
	case s.dim != ir.Dynamic:
		return Constant(b, tensor.Of([]int32{int32(s.dim)}, dims...))
	case s.source.Type().Rank() == 0:
		v = Convert(b, s.source, tensor.I32)
	default:
		v = GetDimensionSize(b, s.source, s.axis)
	}
	if len(dims) == 0 {
		return v
	}
	return Reshape(b, v, dims...)
}

// SizeProduct returns how many elements a tensor of the sizes has.
func SizeProduct(b *builder.Builder, sizes ...Size) Size {
	fixed := 1
	for _, s := range sizes {
		if s.dim != ir.Dynamic {
			fixed *= s.dim
		}
	}
	product := Fixed(fixed)
	for _, s := range sizes {
		if s.dim == ir.Dynamic {
			product = Computed(Multiply(b, product.Value(b), s.Value(b)))
		}
	}
	return product
}

// dimsOfSizes returns the sizes as a type has them, and whether all are fixed.
func dimsOfSizes(sizes []Size) (dims []int, static bool) {
	dims = make([]int, len(sizes))
	for i, s := range sizes {
		dims[i] = s.dim
	}
	return dims, !slices.Contains(dims, ir.Dynamic)
}

// ShapeFrom returns the sizes as an i32 vector, which is a constant if all are fixed.
func ShapeFrom(b *builder.Builder, sizes ...Size) *ir.Value {
	if dims, static := dimsOfSizes(sizes); static && !slices.ContainsFunc(dims, func(n int) bool { return n > math.MaxInt32 }) {
		return Constant(b, tensor.FromInts(tensor.I32, dims, len(dims)))
	}
	parts := make([]*ir.Value, len(sizes))
	for i, s := range sizes {
		parts[i] = s.shaped(b, 1)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return Concatenate(b, 0, parts...)
}

// ReshapeTo is [Reshape] for sizes that may be dynamic.
func ReshapeTo(b *builder.Builder, x *ir.Value, sizes ...Size) *ir.Value {
	dims, static := dimsOfSizes(sizes)
	if static {
		return Reshape(b, x, dims...)
	}
	return builder.Create(b, &DynamicReshapeOp{Operand: x, OutputShape: ShapeFrom(b, sizes...)}, x.Type().WithDims(dims...)).Result
}

// BroadcastTo is [BroadcastInDim] for sizes that may be dynamic.
func BroadcastTo(b *builder.Builder, x *ir.Value, sizes []Size, dimensions ...int) *ir.Value {
	dims, static := dimsOfSizes(sizes)
	if static && x.Type().Static() {
		return BroadcastInDim(b, x, dims, dimensions...)
	}
	op := &DynamicBroadcastInDimOp{Operand: x, OutputDimensions: ShapeFrom(b, sizes...), Dimensions: dimensions}
	return builder.Create(b, op, ir.TensorOf(broadcastElem(x.Type(), dims, dimensions), dims...)).Result
}

// IotaOf is [Iota] for sizes that may be dynamic.
func IotaOf(b *builder.Builder, dtype tensor.DType, sizes []Size, dimension int) *ir.Value {
	dims, static := dimsOfSizes(sizes)
	if static {
		return Iota(b, ir.Tensor(dtype, dims...), dimension)
	}
	return builder.Create(b, &DynamicIotaOp{OutputShape: ShapeFrom(b, sizes...), Dimension: dimension}, ir.Tensor(dtype, dims...)).Result
}
