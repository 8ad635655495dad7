// Package rows moves the rows of tensors of any dtype. An op whose result is shaped by
// its data works out which row goes where, and leaves the elements to this package.
package rows

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/tensor"
)

// Memory is what a result is reserved from, if its size is read from data. So a few bytes
// of input, such as a sparse tensor, cannot ask for more than the model may take.
type Memory interface {
	hostmemory.Reserver
	// NewResult returns a tensor whose elements are undefined, and which may last only for the run.
	NewResult(dtype tensor.DType, dims ...int) *tensor.Tensor
}

// Reserve sets aside the memory of a tensor. It also reports dimensions that are negative.
func Reserve(m Memory, dtype tensor.DType, dims ...int) error {
	if err := tensor.Shape(dims).Check(); err != nil {
		return err
	}
	if err := m.Reserve(int64(tensor.Shape(dims).Len()) * int64(dtype.Size())); err != nil {
		return fmt.Errorf("a result of %v%v is past the limit: %w", dtype, slices.Clone(dims), err)
	}
	return nil
}

// Width returns the number of elements in each slice of x along its first dimension.
func Width(x *tensor.Tensor) int { return x.Shape()[1:].Len() }

// Take returns the slices of x at picks along its first dimension.
func Take(x *tensor.Tensor, picks []int64) *tensor.Tensor {
	out := tensor.Zeros(x.DType(), append([]int{len(picks)}, x.Shape()[1:]...)...)
	Copy(out, nil, x, picks, Width(x))
	return out
}

// Copy sets row to[i] of dst to row from[i] of src, where a row is width elements. One
// list may be nil, which stands for 0, 1, 2 and so on. A negative entry is passed over.
func Copy(dst *tensor.Tensor, to []int64, src *tensor.Tensor, from []int64, width int) {
	switch size := dst.DType().Size(); {
	case dst.DType() == tensor.String:
		copyRows(tensor.Data[string](dst), to, tensor.Data[string](src), from, width)
	case size == 4:
		copyRows(kernel.Words[uint32](dst), to, kernel.Words[uint32](src), from, width)
	case size == 8 && !dst.DType().IsComplex():
		copyRows(kernel.Words[uint64](dst), to, kernel.Words[uint64](src), from, width)
	default:
		copyRows(dst.Bytes(), to, src.Bytes(), from, width*size)
	}
}

func copyRows[T any](dst []T, to []int64, src []T, from []int64, width int) {
	for i := range max(len(to), len(from)) {
		switch d, s := At(to, i), At(from, i); {
		case d < 0 || s < 0:
		case width == 1:
			dst[d] = src[s]
		default:
			piecewise.Copy(dst[d*width:][:width], src[s*width:])
		}
	}
}

// At returns list[i], or i if the list is nil.
func At(list []int64, i int) int {
	if list == nil {
		return i
	}
	return int(list[i])
}

// Filled returns a new tensor that repeats x by NumPy's rule of broadcasting, which
// must allow it.
func Filled(m Memory, x *tensor.Tensor, dims ...int) (*tensor.Tensor, error) {
	if err := Reserve(m, x.DType(), dims...); err != nil {
		return nil, err
	}
	if x.Len() == 1 {
		return kernel.FillWith(m.NewResult(x.DType(), dims...), x), nil
	}
	placement := make([]int, x.Rank())
	for i := range placement {
		placement[i] = len(dims) - x.Rank() + i
	}
	if tensor.Shape(dims).Len() == x.Len() {
		return Reshape(x.Clone(), dims...), nil // a broadcast might share x's elements
	}
	return kernel.Broadcast(x, dims, placement), nil
}

// Reshape is [tensor.Tensor.Reshape] for dimensions that are known to fit.
func Reshape(x *tensor.Tensor, dims ...int) *tensor.Tensor {
	out, err := x.Reshape(dims...)
	if err != nil {
		panic(err)
	}
	return out
}

// Flatten returns x with its first n dimensions made one.
func Flatten(x *tensor.Tensor, n int) *tensor.Tensor {
	return Reshape(x, append([]int{x.Shape()[:n].Len()}, x.Shape()[n:]...)...)
}

// Ints returns a vector of values with an integer dtype.
func Ints(dtype tensor.DType, values []int64) *tensor.Tensor {
	return kernel.Convert(tensor.Vector(values...), dtype)
}

// CheckRange reports the first of the named values that is not in [0, limit).
func CheckRange(name string, values []int64, limit int) error {
	for i, v := range values {
		if v < 0 || v >= int64(limit) {
			return fmt.Errorf("%s[%d] is %d, which is not in [0, %d)", name, i, v, limit)
		}
	}
	return nil
}

// CheckSplits reports splits that do not cut n items into consecutive rows, row i
// being those from splits[i] up to splits[i+1].
func CheckSplits(splits []int64, n int) error {
	if len(splits) == 0 || splits[0] != 0 || splits[len(splits)-1] != int64(n) {
		return fmt.Errorf("row splits must run from 0 to %d, but are %v", n, tensor.Vector(splits...))
	}
	for i, split := range splits[1:] {
		if split < splits[i] {
			return fmt.Errorf("row splits must not decrease, but %d follows %d", split, splits[i])
		}
	}
	return nil
}

// Longest returns the length of the longest of the rows that splits describe.
func Longest(splits []int64) int {
	var longest int64
	for i := 1; i < len(splits); i++ {
		longest = max(longest, splits[i]-splits[i-1])
	}
	return int(longest)
}

// Group orders items by their ids, which are in [0, n), keeping the order of those with
// the same id. The items of id i are order[splits[i]:splits[i+1]].
func Group(ids []int64, n int) (order, splits []int64) {
	order, splits = make([]int64, len(ids)), make([]int64, n+2)
	for _, id := range ids {
		splits[id+2]++
	}
	for i := 2; i < len(splits); i++ {
		splits[i] += splits[i-1]
	}
	for i, id := range ids {
		order[splits[id+1]] = int64(i)
		splits[id+1]++
	}
	return order, splits[:n+1]
}
