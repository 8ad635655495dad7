package kernel

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/tensor"
)

// Lanes applies a function of scalars at every index of tensors of one shape. It
// is how a kernel calls a region: seldom, on many elements at once.
type Lanes func(args ...*tensor.Tensor) ([]*tensor.Tensor, error)

func (f Lanes) on(left, right []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return f(append(slices.Clip(left), right...)...)
}

func each(tensors []*tensor.Tensor, f func(*tensor.Tensor) *tensor.Tensor) []*tensor.Tensor {
	out := make([]*tensor.Tensor, len(tensors))
	for i, t := range tensors {
		out[i] = f(t)
	}
	return out
}

// takeRows returns count rows, step apart, of each tensor, which it reads as a matrix.
func takeRows(tensors []*tensor.Tensor, first, step, count, columns int) []*tensor.Tensor {
	return each(tensors, func(x *tensor.Tensor) *tensor.Tensor {
		return read(x, window{first * columns, []int{step * columns, 1}}, []int{count, columns})
	})
}

// Serially returns the [Lanes] that calls f once for each index, on tensors of
// rank 0. It has results of the given dtypes.
func Serially(f Lanes, results []tensor.DType) Lanes {
	return func(args ...*tensor.Tensor) ([]*tensor.Tensor, error) {
		out := make([]*tensor.Tensor, len(results))
		for i, dtype := range results {
			out[i] = tensor.Zeros(dtype, args[0].Shape()...)
		}
		for lane := range args[0].Len() {
			scalars, err := f(each(args, func(x *tensor.Tensor) *tensor.Tensor { return read(x, window{offset: lane}, nil) })...)
			if err != nil {
				return nil, err
			}
			for i, scalar := range scalars {
				move(out[i], window{offset: lane}, scalar, window{}, nil)
			}
		}
		return out, nil
	}
}

// ReduceWith is [Reduce] for any function and several inputs. It combines
// neighbours pairwise, keeping their order.
func ReduceWith(f Lanes, inputs, inits []*tensor.Tensor, kept, reduced []int) ([]*tensor.Tensor, error) {
	dims, n := sizesOf(inputs[0], kept), sizesOf(inputs[0], reduced).Len()
	lanes := dims.Len()
	rows := each(inputs, func(x *tensor.Tensor) *tensor.Tensor { return Arranged(x, joined(reduced, kept)) })
	var leftovers [][]*tensor.Tensor // the last row of each level with an odd count
	var err error
	for ; n > 0 && err == nil; n /= 2 {
		if n%2 == 1 {
			leftovers = append(leftovers, takeRows(rows, n-1, 1, 1, lanes))
		}
		if n > 1 {
			rows, err = f.on(takeRows(rows, 0, 2, n/2, lanes), takeRows(rows, 1, 2, n/2, lanes))
		}
	}
	out := each(inits, func(init *tensor.Tensor) *tensor.Tensor { return filled(init, 1, lanes) })
	for i := len(leftovers) - 1; i >= 0 && err == nil; i-- {
		out, err = f.on(out, leftovers[i])
	}
	if err != nil {
		return nil, err
	}
	return each(out, func(x *tensor.Tensor) *tensor.Tensor { return shaped(x, dims...) }), nil
}

// ReduceWindowWith is [ReduceWindow] for any function and several inputs.
func ReduceWindowWith(f Lanes, inputs, inits []*tensor.Tensor, windowDims []WindowDim) ([]*tensor.Tensor, error) {
	s := slide(windowDims, inputs[0].Shape())
	sources := make([]int, s.positions.Len())
	out := each(inits, func(init *tensor.Tensor) *tensor.Tensor { return filled(init, len(sources)) })
	for tap := 0; tap < s.taps.Len() && len(sources) > 0; tap++ {
		s.along(sources, tap)
		values := make([]*tensor.Tensor, len(inputs))
		for i, x := range inputs {
			values[i] = filled(inits[i], len(sources))
			permuteElements(values[i], nil, x, sources)
		}
		var err error
		if out, err = f.on(out, values); err != nil {
			return nil, err
		}
	}
	return each(out, func(x *tensor.Tensor) *tensor.Tensor { return shaped(x, s.positions...) }), nil
}

// SelectAndScatter picks one element of x under the window at each position: the
// first, until keep(picked, next) is false. Starting from init everywhere, it
// then combines each element of source into the place that its window picked.
func SelectAndScatter(keep, combine Lanes, x, source, init *tensor.Tensor, windowDims []WindowDim) (*tensor.Tensor, error) {
	s, out := slide(windowDims, x.Shape()), filled(init, x.Shape()...)
	if source.Len() == 0 {
		return out, nil
	}
	picked, next := make([]int, source.Len()), make([]int, source.Len())
	s.along(picked, 0)
	for tap := 1; tap < s.taps.Len(); tap++ {
		s.along(next, tap)
		kept, err := keep(pick(x, picked), pick(x, next))
		if err != nil {
			return nil, err
		}
		for i, stays := range tensor.Data[bool](kept[0]) {
			if picked[i] == padding || next[i] != padding && !stays {
				picked[i] = next[i]
			}
		}
	}
	// Windows that picked the same tap picked different places, so they can go at
	// once. Of two that picked one place, the earlier did so with a later tap.
	var windows, places []int
	for tap := s.taps.Len() - 1; tap >= 0; tap-- {
		s.along(next, tap)
		windows, places = windows[:0], places[:0]
		for i, place := range picked {
			if place == next[i] && place != padding {
				windows, places = append(windows, i), append(places, place)
			}
		}
		sums, err := combine(pick(out, places), pick(source, windows))
		if err != nil {
			return nil, err
		}
		permuteElements(out, places, sums[0], nil)
	}
	return out, nil
}

// pick returns the vector of x's elements at the indices, with zero for padding.
func pick(x *tensor.Tensor, indices []int) *tensor.Tensor {
	out := tensor.Zeros(x.DType(), len(indices))
	permuteElements(out, nil, x, indices)
	return out
}

// permuteElements either scatters, dst[to[i]] = src[i], or gathers, dst[i] =
// src[from[i]] except at padding. The other list is nil.
func permuteElements(dst *tensor.Tensor, to []int, src *tensor.Tensor, from []int) {
	switch dtype := dst.DType(); {
	case dtype == tensor.String:
		permuteSlice(tensor.Data[string](dst), to, tensor.Data[string](src), from)
	case dtype.Size() == 1:
		permuteSlice(Words[uint8](dst), to, Words[uint8](src), from)
	case dtype.Size() == 2:
		permuteSlice(Words[uint16](dst), to, Words[uint16](src), from)
	case dtype.Size() == 4:
		permuteSlice(Words[uint32](dst), to, Words[uint32](src), from)
	case dtype.Size() == 8:
		permuteSlice(Words[[2]uint32](dst), to, Words[[2]uint32](src), from)
	default:
		permuteSlice(Words[[2]uint64](dst), to, Words[[2]uint64](src), from)
	}
}

func permuteSlice[T any](dst []T, to []int, src []T, from []int) {
	for i, place := range to {
		dst[place] = src[i]
	}
	for i, place := range from {
		if place != padding {
			dst[i] = src[place]
		}
	}
}
