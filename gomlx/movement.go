package gomlx

import (
	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapeinference"
	"github.com/gomlx/compute/shapes"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
)

func (f *function) Iota(shape shapes.Shape, axis int) (value, error) {
	f.open()
	return f.result(mhlo.IotaOf(f.b, f.dtype(shape.DType), f.sizesFor(shape), axis), shape.AxisNames)
}

func (f *function) BroadcastInDim(operand value, shape shapes.Shape, axes []int) (value, error) {
	x, sizes := f.use(operand), f.sizesFor(shape)
	return f.result(mhlo.BroadcastTo(f.b, x, sizes, slices.Clone(axes)...), shape.AxisNames)
}

// Reshape matches the dynamic axes of dims with those of the operand, in order.
func (f *function) Reshape(operand value, dims ...int) (value, error) {
	x := f.use(operand)
	dynamic := slices.DeleteFunc(mhlo.SizesOf(x), func(s mhlo.Size) bool { return s.Dim() != ir.Dynamic })
	sizes := make([]mhlo.Size, len(dims))
	for axis, dim := range dims {
		switch {
		case dim != shapes.DynamicDim:
			sizes[axis] = mhlo.Fixed(dim)
		case len(dynamic) == 0:
			f.b.Errorf("tfir: the dimensions %v have more dynamic axes than %v", dims, x.Type())
		default:
			sizes[axis], dynamic = dynamic[0], dynamic[1:]
		}
	}
	return f.resultBy(mhlo.ReshapeTo(f.b, x, sizes...), func() (shapes.Shape, error) {
		return shapeinference.Reshape(f.shapeOf(x), dims)
	})
}

func (f *function) Transpose(operand value, permutation ...int) (value, error) {
	x := f.use(operand)
	return f.resultBy(mhlo.Transpose(f.b, x, slices.Clone(permutation)...), func() (shapes.Shape, error) {
		return shapeinference.Transpose(f.shapeOf(x), permutation)
	})
}

func (f *function) Reverse(operand value, axes ...int) (value, error) {
	x := f.use(operand)
	return f.resultLike(mhlo.Reverse(f.b, x, slices.Clone(axes)...), x)
}

func (f *function) Concatenate(axis int, operands ...value) (value, error) {
	parts := f.useAll(operands)
	return f.resultBy(mhlo.Concatenate(f.b, axis, parts...), func() (shapes.Shape, error) {
		partShapes := make([]shapes.Shape, len(parts))
		for i, part := range parts {
			partShapes[i] = f.shapeOf(part)
		}
		return shapeinference.Concatenate(partShapes, axis)
	})
}

func (f *function) Pad(operand, fill value, config ...compute.PadAxis) (value, error) {
	x := f.use(operand)
	rank := max(x.Type().Rank(), len(config))
	low, high, interior := make([]int, rank), make([]int, rank), make([]int, rank)
	for axis, c := range config {
		low[axis], high[axis], interior[axis] = c.Start, c.End, c.Interior
	}
	return f.resultBy(mhlo.Pad(f.b, x, f.use(fill), low, high, interior), func() (shapes.Shape, error) {
		return shapeinference.Pad(f.shapeOf(x), config...)
	})
}

func (f *function) Slice(operand value, starts, limits, strides []int) (value, error) {
	x := f.use(operand)
	if len(strides) == 0 {
		strides = ones(len(starts))
	}
	if f.b.Err() != nil || !slices.Contains(limits, shapes.DynamicDim) {
		return f.result(mhlo.Slice(f.b, x, slices.Clone(starts), slices.Clone(limits), slices.Clone(strides)), nil)
	}
	shape, err := shapeinference.Slice(f.shapeOf(x), starts, limits, strides)
	if err != nil {
		return nil, err
	}
	vector := func(dims []int) *ir.Value { return mhlo.ShapeFrom(f.b, sizesOrOwn(dims, x)...) }
	op := &mhlo.RealDynamicSliceOp{Operand: x, Starts: vector(starts), Limits: vector(limits), Strides: vector(strides)}
	return f.result(builder.Create(f.b, op, x.Type().WithDims(shape.Dimensions...)).Result, shape.AxisNames)
}

// startIndices returns a scalar for each axis. GoMLX also lets one vector hold them all.
func (f *function) startIndices(starts []value) []*ir.Value {
	given := f.useAll(starts)
	if len(given) != 1 || given[0].Type().Rank() != 1 {
		return given
	}
	var scalars []*ir.Value
	for i := range given[0].Type().Dim(0) {
		scalars = append(scalars, mhlo.Reshape(f.b, mhlo.Slice(f.b, given[0], []int{i}, []int{i + 1}, nil)))
	}
	return scalars
}

func (f *function) DynamicSlice(operand value, starts []value, sizes []int) (value, error) {
	return f.result(mhlo.DynamicSlice(f.b, f.use(operand), f.startIndices(starts), slices.Clone(sizes)), nil)
}

func (f *function) DynamicUpdateSlice(operand, update value, starts []value) (value, error) {
	x := f.use(operand)
	return f.resultLike(mhlo.DynamicUpdateSlice(f.b, x, f.use(update), f.startIndices(starts)...), x)
}

func (f *function) Gather(operand, startIndices value, indexAxis int, offsetAxes, collapsedAxes, indexMap, sizes []int, sorted bool) (value, error) {
	x, indices := f.use(operand), f.use(startIndices)
	numbers := mhlo.GatherDimensionNumbers{
		OffsetDims: slices.Clone(offsetAxes), CollapsedSliceDims: slices.Clone(collapsedAxes),
		StartIndexMap: slices.Clone(indexMap), IndexVectorDim: indexAxis,
	}
	rule := func() (shapes.Shape, error) {
		return shapeinference.Gather(f.shapeOf(x), f.shapeOf(indices), indexAxis, offsetAxes, collapsedAxes, indexMap, sizes, sorted)
	}
	if f.b.Err() != nil || !slices.Contains(sizes, shapes.DynamicDim) {
		return f.resultBy(mhlo.Gather(f.b, x, indices, numbers, slices.Clone(sizes)), rule)
	}
	shape, err := rule()
	if err != nil {
		return nil, err
	}
	op := &mhlo.DynamicGatherOp{Operand: x, StartIndices: indices, SliceSizes: mhlo.ShapeFrom(f.b, sizesOrOwn(sizes, x)...), Dimensions: numbers}
	return f.result(builder.Create(f.b, op, x.Type().WithDims(shape.Dimensions...)).Result, shape.AxisNames)
}

func (f *function) scatter(combine mhlo.BinaryFunc, operand, indices, updates value, indexAxis int, windowAxes, insertedAxes, indexMap []int) (value, error) {
	x := f.use(operand)
	return f.resultLike(mhlo.Scatter(f.b, x, f.use(indices), f.use(updates), mhlo.ScatterDimensionNumbers{
		UpdateWindowDims: slices.Clone(windowAxes), InsertedWindowDims: slices.Clone(insertedAxes),
		ScatterDimsToOperandDims: slices.Clone(indexMap), IndexVectorDim: indexAxis,
	}, combine), x)
}

func (f *function) ScatterSum(x, indices, updates value, indexAxis int, windowAxes, insertedAxes, indexMap []int, _, _ bool) (value, error) {
	return f.scatter(mhlo.Add, x, indices, updates, indexAxis, windowAxes, insertedAxes, indexMap)
}

func (f *function) ScatterMax(x, indices, updates value, indexAxis int, windowAxes, insertedAxes, indexMap []int, _, _ bool) (value, error) {
	return f.scatter(mhlo.Maximum, x, indices, updates, indexAxis, windowAxes, insertedAxes, indexMap)
}

func (f *function) ScatterMin(x, indices, updates value, indexAxis int, windowAxes, insertedAxes, indexMap []int, _, _ bool) (value, error) {
	return f.scatter(mhlo.Minimum, x, indices, updates, indexAxis, windowAxes, insertedAxes, indexMap)
}
