package kernel

import (
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/tensor"
)

// Arranged is [Transpose] that leaves x alone when no element would move, or the permutation is nil.
func Arranged(x *tensor.Tensor, permutation []int) *tensor.Tensor {
	switch {
	case permutation == nil:
		return x
	case Moves(x.Shape(), permutation):
		return Transpose(x, permutation)
	}
	return shaped(x, sizesOf(x, permutation)...)
}

// Moves reports whether a transposition changes the order of the elements.
func Moves(dims, permutation []int) bool {
	last := -1
	for _, axis := range permutation {
		if dims[axis] == 1 {
			continue
		}
		if axis < last {
			return true
		}
		last = axis
	}
	return false
}

// shaped is Reshape for dimensions that are known to fit.
func shaped(x *tensor.Tensor, dims ...int) *tensor.Tensor {
	out, err := x.Reshape(dims...)
	if err != nil {
		panic(err)
	}
	return out
}

// sizesOf returns the sizes of the given dimensions of x.
func sizesOf(x *tensor.Tensor, axes []int) tensor.Shape { return intlist.Pick(x.Shape(), axes) }

func joined(lists ...[]int) []int {
	var all []int
	for _, list := range lists {
		all = append(all, list...)
	}
	return all
}

// filled returns a new tensor whose every element is the one that value has.
func filled(value *tensor.Tensor, dims ...int) *tensor.Tensor {
	return FillWith(tensor.Zeros(value.DType(), dims...), value)
}

// FillWith sets every element of out to the one that value has.
func FillWith(out, value *tensor.Tensor) *tensor.Tensor {
	if out.Len() > 0 {
		moveEach(spanOf(out), []int{0}, spanOf(value), []int{0}, []loop{{out.Len(), 1, 0}})
	}
	return out
}
