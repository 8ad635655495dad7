package sparse

import (
	"errors"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
)

// The functions in this file also take a Ragged with no levels, which is just its values.

// len returns the number of outermost rows.
func (r Ragged) len() int {
	if len(r.Splits) == 0 {
		return r.Values.Shape()[0]
	}
	return len(r.Splits[0]) - 1
}

// Pack returns a copy of r as one tuple: its values, and then its splits.
func (r Ragged) Pack() *tensor.Tensor {
	parts := []*tensor.Tensor{r.Values.Clone()}
	for _, splits := range r.Splits {
		parts = append(parts, tensor.Vector(piecewise.Clone(splits)...))
	}
	return tensor.Opaque(tensor.Vector(parts...).Size(), parts...)
}

// Unpack undoes [Ragged.Pack].
func Unpack(tuple *tensor.Tensor) (Ragged, error) {
	parts, _ := tensor.As[*tensor.Tensor](tuple)
	if len(parts) == 0 || slices.Contains(parts, nil) || parts[0].Rank() == 0 ||
		slices.ContainsFunc(parts[1:], func(splits *tensor.Tensor) bool { return splits.DType() != tensor.I64 }) {
		return Ragged{}, errors.New("the variant is not a ragged tensor")
	}
	return NewRagged(parts[1:], parts[0])
}

// Unstack returns the rows of r, which has a level or values of two dimensions or more.
func (r Ragged) Unstack() []Ragged {
	if len(r.Splits) == 0 {
		dims := r.Values.Shape()
		r = Ragged{[][]int64{Uniform(dims[0], dims[1])}, rows.Flatten(r.Values, 2)}
	}
	out := make([]Ragged, r.len())
	for i := range out {
		start, end := r.Splits[0][i], r.Splits[0][i+1]
		for _, splits := range r.Splits[1:] {
			out[i].Splits = append(out[i].Splits, appendShifted(nil, splits[start:end+1], -splits[start]))
			start, end = splits[start], splits[end]
		}
		starts, dims := make([]int, r.Values.Rank()), slices.Clone(r.Values.Shape())
		starts[0], dims[0] = int(start), int(end-start)
		out[i].Values = kernel.Slice(r.Values, starts, nil, dims)
	}
	return out
}

func appendShifted(dst, splits []int64, by int64) []int64 {
	for _, split := range splits {
		dst = append(dst, split+by)
	}
	return dst
}

// Stack returns the tensor whose rows are the parts, which have so many levels and values of dtype.
func Stack(parts []Ragged, levels int, dtype tensor.DType) (Ragged, error) {
	out := Ragged{Splits: make([][]int64, 1+levels), Values: tensor.Zeros(dtype, 0)}
	for level := range out.Splits {
		out.Splits[level] = []int64{0}
	}
	values := make([]*tensor.Tensor, len(parts))
	for i, part := range parts {
		values[i] = part.Values
		if len(part.Splits) != levels || part.Values.DType() != dtype || !part.Values.Shape()[1:].Equal(values[0].Shape()[1:]) {
			return Ragged{}, fmt.Errorf("ragged tensor %d does not have %d ragged dimensions, and values of %v shaped like the first's", i, levels, dtype)
		}
		for level, splits := range append([][]int64{{0, int64(part.len())}}, part.Splits...) {
			joined := out.Splits[level]
			out.Splits[level] = appendShifted(joined, splits[1:], joined[len(joined)-1])
		}
	}
	if len(values) > 0 {
		out.Values = kernel.Concatenate(values, 0)
	}
	return out, nil
}
