package legalize

import (
	"fmt"
	"math/bits"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

var sliceRules = []rule{
	lower(static, sliceBlock, "size"),
	lower(static, stridedSlice, "strides"),
	lower(static, stridedSliceGrad, "shape", "begin", "end", "strides"),
	lower(static, stridedSliceUpdate, "begin", "end", "strides"),
	lower(static, split, "split_dim"),
	lower(static, splitV, "size_splits", "split_dim"),
	lower(static, unpack),
}

func sliceBlock(op *tf.SliceOp, rw *rewrite.Rewriter) error {
	t := op.Input.Type()
	sizes, err := vector(op.Size, "size", t.Rank())
	if err != nil {
		return err
	}
	if !isConstant(op.Begin) {
		return movingBlock(op, rw, sizes)
	}
	if err := wantIntegers(op.Begin, "begin"); err != nil {
		return err
	}
	starts, err := vector(op.Begin, "begin", t.Rank())
	if err != nil {
		return err
	}
	limits := slices.Clone(sizes)
	if !completeBlock(t.Dims(), starts, limits) {
		return fmt.Errorf("a block of size %v at %v does not fit in %v", sizes, starts, t)
	}
	for i := range limits {
		limits[i] += starts[i]
	}
	return rw.Replace(op, slice(rw.Builder, op.Input, starts, limits, nil))
}

// completeBlock replaces each -1 among sizes by all that is left, and reports whether the block fits.
func completeBlock(shape, starts, sizes []int) bool {
	for i, size := range sizes {
		if starts[i] < 0 || size < -1 || max(size, 0) > shape[i]-starts[i] {
			return false
		}
		if size == -1 {
			sizes[i] = shape[i] - starts[i]
		}
	}
	return true
}

// movingBlock lowers a slice whose start is known only when it runs.
func movingBlock(op *tf.SliceOp, rw *rewrite.Rewriter, sizes []int) error {
	b, t := rw.Builder, op.Input.Type()
	if slices.Contains(sizes, -1) {
		rw.Await(op.Begin)
		return rw.Skip("begin is not a constant, and the size %v depends on it", sizes)
	}
	starts, err := startsIn(b, op.Begin, op.Input)
	if err != nil {
		return err
	}
	limits := make([]int, t.Rank())
	for i := range limits {
		limits[i] = t.Dim(i) - sizes[i] + 1
	}
	checkRange(b, op.Begin, "begin", limits...)
	return rw.Replace(op, mhlo.DynamicSlice(b, op.Input, starts, sizes))
}

// startsIn returns the elements of a vector that must have one for each dimension of x.
func startsIn(b *builder.Builder, starts, x *ir.Value) ([]*ir.Value, error) {
	if t := starts.Type(); t.Rank() != 1 || t.Len() != x.Type().Rank() {
		return nil, fmt.Errorf("the start %v must be a vector with an index for each dimension of %v", t, x.Type())
	}
	return elementsOf(b, starts), nil
}

// elementsOf returns each element of a short, static tensor as a scalar.
func elementsOf(b *builder.Builder, x *ir.Value) []*ir.Value {
	n := x.Type().Len()
	elements := cut(b, reshape(b, x, n), 0, intlist.Repeat(1, n))
	for i := range elements {
		elements[i] = reshape(b, elements[i])
	}
	return elements
}

// selectionOf returns what operands 1 to 3 of op, a begin, an end and strides, select from t.
func selectionOf(op ir.Op, t *ir.Type, masks tf.SliceMasks) (*selection, error) {
	var bounds [3][]int
	for i := range bounds {
		var err error
		if bounds[i], err = vector(op.OperandAt(1+i), operandName(op, 1+i), op.OperandAt(1).Type().Len()); err != nil {
			return nil, err
		}
	}
	return readStrides(t.Dims(), bounds[0], bounds[1], bounds[2], masks)
}

func stridedSlice(op *tf.StridedSliceOp, rw *rewrite.Rewriter) error {
	if !isConstant(op.Begin) && onlyIndexes(op) {
		return movingIndex(op, rw)
	}
	if err := await(op, rw, static, []string{"begin", "end"}); err != nil {
		return err
	}
	s, err := selectionOf(op, op.Input.Type(), op.SliceMasks)
	if err != nil {
		return err
	}
	return rw.Replace(op, s.from(rw.Builder, op.Input))
}

// onlyIndexes reports whether no range of a strided slice has a bound, as in x[:, i],
// so that the shape of the result does not depend on begin and end.
func onlyIndexes(op *tf.StridedSliceOp) bool {
	boundless := op.ShrinkAxisMask | op.EllipsisMask | op.NewAxisMask | op.BeginMask&op.EndMask
	return bits.TrailingZeros(^uint(boundless)) >= op.Strides.Type().Len()
}

// movingIndex lowers a slice whose indices are known only when it runs, as in a loop.
func movingIndex(op *tf.StridedSliceOp, rw *rewrite.Rewriter) error {
	b, t, strides := rw.Builder, op.Input.Type(), ints(op.Strides)
	if begin := op.Begin.Type(); begin.Rank() != 1 || begin.Len() != len(strides) || !begin.DType().IsSigned() {
		return fmt.Errorf("begin must be a vector of %d integers, but is %v", len(strides), begin)
	}
	zeros := make([]int, len(strides))
	s, err := readStrides(t.Dims(), zeros, zeros, strides, op.SliceMasks)
	if err != nil {
		return err
	}
	begin, starts, sizes := elementsOf(b, op.Begin), make([]*ir.Value, t.Rank()), slices.Clone(t.Dims())
	for axis, size := range t.Dims() {
		if starts[axis] = scalarLike(b, op.Begin, 0); s.indexedBy[axis] > 0 {
			index := begin[s.indexedBy[axis]-1]
			starts[axis], sizes[axis] = whereNegative(b, index, plus(b, index, float64(size)), index), 1
			checkRange(b, starts[axis], fmt.Sprintf("the index for dimension %d", axis), size)
		}
	}
	return rw.Replace(op, s.from(b, mhlo.DynamicSlice(b, op.Input, starts, sizes)))
}

func stridedSliceGrad(op *tf.StridedSliceGradOp, rw *rewrite.Rewriter) error {
	b, dy := rw.Builder, op.Dy.Type()
	dims, err := shapeIn(op.Shape, "shape")
	if err != nil {
		return err
	}
	s, err := selectionOf(op, dy.WithDims(dims...), op.SliceMasks)
	if err != nil {
		return err
	}
	if !slices.Equal(dy.Dims(), s.dims) {
		return fmt.Errorf("dy %v must have the shape of the slice, %v", dy, s.dims)
	}
	return rw.Replace(op, unslice(b, s.forward(b, op.Dy), dims, s.starts, s.strides))
}

func stridedSliceUpdate(op *tf.TensorStridedSliceUpdateOp, rw *rewrite.Rewriter) error {
	b, t := rw.Builder, op.Input.Type()
	s, err := selectionOf(op, t, op.SliceMasks)
	if err != nil {
		return err
	}
	value := op.Value
	for value.Type().Rank() > len(s.dims) && value.Type().Dim(0) == 1 {
		value = reshape(b, value, value.Type().Dims()[1:]...)
	}
	if err := checkBroadcast(value.Type(), s.dims); err != nil {
		return err
	}
	value = s.forward(b, broadcastTo(b, value, s.dims))
	if all(s.strides, 1) {
		starts := elementsOf(b, mhlo.Constant(b, tensor.FromInts(indexType(t.Len()), s.starts, t.Rank())))
		return rw.Replace(op, mhlo.DynamicUpdateSlice(b, op.Input, value, starts...))
	}
	place := func(x *ir.Value) *ir.Value { return unslice(b, x, t.Dims(), s.starts, s.strides) }
	return rw.Replace(op, mhlo.Select(b, place(mhlo.Full(b, value.Type().WithDType(tensor.Bool), 1)), place(value), op.Input))
}

func split(op *tf.SplitOp, rw *rewrite.Rewriter) error {
	t, n := op.Value.Type(), len(op.Output)
	axis, err := axisIn(op.SplitDim, t.Rank())
	if err != nil {
		return err
	}
	if n == 0 || t.Dim(axis)%n != 0 {
		return fmt.Errorf("dimension %d of %v does not divide into %d equal parts", axis, t, n)
	}
	return rw.Replace(op, cut(rw.Builder, op.Value, axis, intlist.Repeat(t.Dim(axis)/n, n))...)
}

func splitV(op *tf.SplitVOp, rw *rewrite.Rewriter) error {
	t := op.Value.Type()
	axis, err := axisIn(op.SplitDim, t.Rank())
	if err != nil {
		return err
	}
	sizes, err := vector(op.SizeSplits, "size_splits", len(op.Output))
	if err != nil {
		return err
	}
	left := t.Dim(axis)
	for _, size := range sizes {
		left -= max(size, 0)
	}
	if open := slices.Index(sizes, -1); open >= 0 {
		sizes[open], left = left, 0
	}
	if left != 0 || slices.ContainsFunc(sizes, func(size int) bool { return size < 0 }) {
		return fmt.Errorf("the sizes %v do not add up to dimension %d of %v", ints(op.SizeSplits), axis, t)
	}
	return rw.Replace(op, cut(rw.Builder, op.Value, axis, sizes)...)
}

func unpack(op *tf.UnpackOp, rw *rewrite.Rewriter) error {
	b, t, n := rw.Builder, op.Value.Type(), len(op.Output)
	axis, err := intlist.WrapAxis(op.Axis, t.Rank())
	if err != nil {
		return err
	}
	if t.Dim(axis) != n {
		return fmt.Errorf("dimension %d of %v must be %d, the number of results", axis, t, n)
	}
	parts, dims := cut(b, op.Value, axis, intlist.Repeat(1, n)), splice(t.Dims(), axis, axis+1)
	for i := range parts {
		parts[i] = reshape(b, parts[i], dims...)
	}
	return rw.Replace(op, parts...)
}

// cut returns consecutive parts of x along an axis.
func cut(b *builder.Builder, x *ir.Value, axis int, sizes []int) []*ir.Value {
	parts, start := make([]*ir.Value, len(sizes)), 0
	for i, size := range sizes {
		parts[i] = sliceAxis(b, x, axis, start, start+size)
		start += size
	}
	return parts
}
