package legalize

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/rows"
)

// This file has the shortcuts that move elements. Each returns nil for operands that it does not take.

func sizesAs(result *ir.Value, sizes []int, dims ...int) *tensor.Tensor {
	if dtype := result.Type().DType(); holdsSizes(dtype, sizes) {
		return tensor.FromInts(dtype, sizes, dims...)
	}
	return nil
}

func withDims(x *tensor.Tensor, dims []int) *tensor.Tensor {
	if !x.Shape().Equal(dims) {
		x, _ = x.Reshape(dims...)
	}
	return x
}

func reshaped(x, shape *tensor.Tensor) *tensor.Tensor {
	dims, ok := new(usualRank).list(shape)
	if !ok {
		return nil
	}
	return withDims(x, reshapedDims(x.Shape(), dims))
}

func squeezed(x *tensor.Tensor, named []int) *tensor.Tensor {
	dims, err := squeezedDims(x.Shape(), named)
	if err != nil {
		return nil
	}
	return withDims(x, dims)
}

func expanded(x, dim *tensor.Tensor) *tensor.Tensor {
	axis, ok := axisOf(dim, x.Rank()+1)
	if !ok {
		return nil
	}
	return withDims(x, new(usualRank).inserted(x.Shape(), axis, 1))
}

// inserted returns dims with a further one at an axis.
func (room *usualRank) inserted(dims []int, axis, size int) tensor.Shape {
	return append(append(append(room[:0], dims[:axis]...), size), dims[axis:]...)
}

func blockOf(x, begin, size *tensor.Tensor) *tensor.Tensor {
	starts, _ := new(usualRank).list(begin)
	sizes, _ := new(usualRank).list(size)
	if x.Rank() == 0 || len(starts) != x.Rank() || len(sizes) != x.Rank() || !completeBlock(x.Shape(), starts, sizes) {
		return nil
	}
	if x.Rank() == 1 {
		return x.Part(starts[0], sizes[0])
	}
	return kernel.Slice(x, starts, nil, sizes)
}

func strided(x *tensor.Tensor, bounds []*tensor.Tensor, masks tf.SliceMasks) *tensor.Tensor {
	begin, hasBegin := new(usualRank).list(bounds[0])
	end, hasEnd := new(usualRank).list(bounds[1])
	strides, hasStrides := new(usualRank).list(bounds[2])
	if !hasBegin || !hasEnd || !hasStrides || len(end) != len(begin) || len(strides) != len(begin) {
		return nil
	}
	if x.Rank() == 1 && slices.Equal(strides, []int{1}) && masks.EllipsisMask|masks.NewAxisMask == 0 {
		return stretchOf(x, begin[0], end[0], masks)
	}
	s, err := readStrides(x.Shape(), begin, end, strides, masks)
	if err != nil || len(s.reversed) > 0 {
		return nil
	}
	if !x.Shape().Equal(s.counts) {
		x = kernel.Slice(x, s.starts, s.strides, s.counts)
	}
	return withDims(x, s.dims)
}

// stretchOf is x[begin] or x[begin:end] of a vector, which is most often a shape.
func stretchOf(x *tensor.Tensor, begin, end int, masks tf.SliceMasks) *tensor.Tensor {
	if masks.ShrinkAxisMask&1 == 0 {
		first, count := clampRange(x.Len(), begin, end, 1, masks.BeginMask&1 != 0, masks.EndMask&1 != 0)
		return x.Part(first, count)
	}
	if begin < -x.Len() || begin >= x.Len() {
		return nil
	}
	return x.Part((begin + x.Len()) % x.Len())
}

func packed(env *ir.Env, parts []*tensor.Tensor, axis int) *tensor.Tensor {
	if len(parts) == 0 || slices.ContainsFunc(parts, func(x *tensor.Tensor) bool { return !areAlike(x, parts[0]) }) {
		return nil
	}
	axis, err := intlist.WrapAxis(axis, parts[0].Rank()+1)
	if err != nil {
		return nil
	}
	return interleaved(env, parts, new(usualRank).inserted(parts[0].Shape(), axis, len(parts)), axis)
}

func areAlike(x, y *tensor.Tensor) bool { return x.DType() == y.DType() && x.Shape().Equal(y.Shape()) }

func concatenated(env *ir.Env, parts []*tensor.Tensor, along *tensor.Tensor) *tensor.Tensor {
	if len(parts) == 0 {
		return nil
	}
	first := parts[0].Shape()
	axis, ok := axisOf(along, len(first))
	if !ok || slices.ContainsFunc(parts, func(x *tensor.Tensor) bool {
		own := x.Shape()
		return x.DType() != parts[0].DType() || len(own) != len(first) || !own[:axis].Equal(first[:axis]) || !own[axis+1:].Equal(first[axis+1:])
	}) {
		return nil
	}
	return interleaved(env, parts, kernel.JoinedDims(new(usualRank)[:], parts, axis), axis)
}

func interleaved(env *ir.Env, parts []*tensor.Tensor, dims tensor.Shape, axis int) *tensor.Tensor {
	if !isModest(dims) {
		return nil
	}
	return kernel.Interleave(env.NewResult(parts[0].DType(), dims...), parts, dims[:axis].Len())
}

func tiled(x, times *tensor.Tensor) *tensor.Tensor {
	multiples, ok := new(usualRank).list(times)
	if !ok || len(multiples) != x.Rank() || !isModest(append(multiples, x.Shape()...)) {
		return nil
	}
	apart, axes, merged := tiling(x.Shape(), multiples)
	if tensor.Shape(merged).Len() == x.Len() {
		return withDims(x, merged)
	}
	return withDims(kernel.Broadcast(x, apart, axes), merged)
}

func filled(shape, value *tensor.Tensor) *tensor.Tensor {
	dims, ok := new(usualRank).list(shape)
	if !ok || value.Rank() != 0 || !isModest(dims) {
		return nil
	}
	return kernel.Broadcast(value, dims, nil)
}

func gathered(env *ir.Env, x, indices *tensor.Tensor) *tensor.Tensor {
	if x.Rank() == 0 || !isIndexType(indices.DType()) {
		return nil
	}
	picks := kernel.Indices(indices)
	if rows.CheckRange("indices", picks, x.Shape()[0]) != nil {
		return nil
	}
	return rowsAt(env, x, 1, picks, indices.Shape())
}

func gatheredNd(env *ir.Env, x, indices *tensor.Tensor) *tensor.Tensor {
	last := indices.Rank() - 1
	if last < 0 || !isIndexType(indices.DType()) || indices.Shape()[last] == 0 || indices.Shape()[last] > x.Rank() {
		return nil
	}
	limits, coordinates := x.Shape()[:indices.Shape()[last]], kernel.Indices(indices)
	picks := make([]int64, len(coordinates)/len(limits))
	for i := range picks {
		for axis, c := range coordinates[i*len(limits):][:len(limits)] {
			if c < 0 || c >= int64(limits[axis]) {
				return nil
			}
			picks[i] = picks[i]*int64(limits[axis]) + c
		}
	}
	return rowsAt(env, x, len(limits), picks, indices.Shape()[:last])
}

// rowsAt returns the picks among the slices that x's first dimensions number, laid out as outer.
func rowsAt(env *ir.Env, x *tensor.Tensor, first int, picks []int64, outer []int) *tensor.Tensor {
	dims := append(append(new(usualRank)[:0], outer...), x.Shape()[first:]...)
	if !isModest(dims) {
		return nil
	}
	out := env.NewResult(x.DType(), dims...)
	rows.Copy(out, nil, x, picks, x.Shape()[first:].Len())
	return out
}

func selectedRows(condition, onTrue, onFalse *tensor.Tensor) *tensor.Tensor {
	dims := onTrue.Shape()
	if condition.Rank() == 1 && len(dims) > 1 && condition.Len() == dims[0] {
		condition = kernel.Broadcast(condition, dims, []int{0})
	}
	if !condition.Shape().Equal(dims) || !areAlike(onTrue, onFalse) {
		return nil
	}
	return selected(condition, onTrue, onFalse)
}

func selected(condition, onTrue, onFalse *tensor.Tensor) *tensor.Tensor {
	all := [...]*tensor.Tensor{condition, onTrue, onFalse}
	if condition.DType() != tensor.Bool || onTrue.DType() != onFalse.DType() || !spreadAlike(all[:]) {
		return nil
	}
	return kernel.Select(all[0], all[1], all[2])
}

// spreadAlike repeats the tensors to a common shape by NumPy's rule, if it can.
func spreadAlike(all []*tensor.Tensor) bool {
	dims := all[0].Shape()
	for _, x := range all[1:] {
		if x.Shape().Equal(dims) {
			continue
		}
		both, ok := intlist.Broadcast(dims, x.Shape())
		if dims = both; !ok || !isModest(dims) {
			return false
		}
	}
	for i, x := range all {
		if x.Len() == dims.Len() && x.Len() > 0 {
			all[i] = withDims(x, dims)
		} else {
			all[i] = kernel.Broadcast(x, dims, intlist.Span(len(dims)-x.Rank(), len(dims)))
		}
	}
	return true
}
