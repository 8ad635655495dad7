package segment

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
	"github.com/tfir/tfir/tf/internal/sparse"
)

// Tally counts integers into bins, of the dtype of Weights. A value past the last bin is ignored.
type Tally struct {
	Values  []int64
	Rows    []int          // the number of rows of bins, or nothing for a plain vector of them
	Owners  []int64        // the row of each value, if there are rows
	Weights *tensor.Tensor // what each value adds to its bin, or empty for 1
	Binary  bool           // a bin is 1 however often it is hit
	Memory  rows.Memory
}

// offsets returns the shape of the bins and the one of each value among them all, or -1.
func (t Tally) offsets(size int) (tensor.Shape, []int64, error) {
	shape, offsets := tensor.Shape(append(slices.Clip(t.Rows), size)), make([]int64, len(t.Values))
	if n := t.Weights.Len(); n != 0 && n != len(t.Values) {
		return nil, nil, fmt.Errorf("there are %d weights for %d values", n, len(t.Values))
	}
	for i, v := range t.Values {
		switch {
		case v < 0:
			return nil, nil, fmt.Errorf("value %d is %d, and must not be negative", i, v)
		case v >= int64(size):
			offsets[i] = -1
		case t.Owners == nil:
			offsets[i] = v
		default:
			offsets[i] = t.Owners[i]*int64(size) + v
		}
	}
	return shape, offsets, shape.Check()
}

// fill returns a vector of n bins, given that of each value.
func (t Tally) fill(n int, bins []int64) (*tensor.Tensor, error) {
	s := Segments{Count: n, IDs: bins, Memory: t.Memory}
	if !t.Binary && t.Weights.Len() > 0 {
		return s.Sum(rows.Reshape(t.Weights, len(bins)), nil)
	}
	one := tensor.FromFloats(t.Weights.DType(), []float64{1}, 1)
	if s.Rows = make([]int64, len(bins)); !t.Binary {
		return s.Sum(one, nil)
	}
	out, err := rows.Filled(t.Memory, tensor.Zeros(one.DType()), n)
	if err == nil {
		rows.Copy(out, bins, one, s.Rows, 1)
	}
	return out, err
}

// Dense returns size bins for each row.
func (t Tally) Dense(size int) (*tensor.Tensor, error) {
	shape, offsets, err := t.offsets(size)
	if err != nil {
		return nil, err
	}
	bins, err := t.fill(shape.Len(), offsets)
	if err != nil {
		return nil, err
	}
	return bins.Reshape(shape...)
}

// Sparse is [Tally.Dense] that lists only the bins that are hit.
func (t Tally) Sparse(size int) (out sparse.Tensor, err error) {
	shape, offsets, err := t.offsets(size)
	if err != nil {
		return out, err
	}
	hit := slices.DeleteFunc(piecewise.Clone(offsets), func(offset int64) bool { return offset < 0 })
	slices.Sort(hit)
	hit = slices.Compact(hit)
	for i, offset := range offsets {
		if place, found := slices.BinarySearch(hit, offset); found {
			offsets[i] = int64(place)
		}
	}
	for _, offset := range hit {
		if len(t.Rows) > 0 {
			out.Indices = append(out.Indices, offset/int64(size))
		}
		out.Indices = append(out.Indices, offset%int64(size))
	}
	out.Shape = shape
	out.Values, err = t.fill(len(hit), offsets)
	return out, err
}
