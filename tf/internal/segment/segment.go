// Package segment combines the rows of a tensor into segments: the loops of the segment
// ops, of counting into bins, and of the product of a sparse and a dense matrix.
package segment

import (
	"fmt"
	"math"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
)

// Segments says which rows of a tensor make up each of Count segments.
type Segments struct {
	Count int
	IDs   []int64 // the segment of each term, below Count; a negative one leaves it out
	Rows  []int64 // the row that each term is, or nil for one term of each row

	Threads kernel.Threads // share the segments
	Memory  rows.Memory

	sorted bool
}

// Sorted returns the segments for ids that must not decrease. There are count of them
// or, if that is negative, as many as the last id needs.
func Sorted(ids []int64, count int) (Segments, error) {
	for i := 1; i < len(ids); i++ {
		if ids[i] < ids[i-1] {
			return Segments{}, fmt.Errorf("segment_ids must be sorted, but %d follows %d", ids[i], ids[i-1])
		}
	}
	if count < 0 {
		if count = 0; len(ids) > 0 {
			count = int(min(max(ids[len(ids)-1], 0), math.MaxInt32-1)) + 1
		}
	}
	return Segments{Count: count, IDs: ids, sorted: true}, rows.CheckRange("segment_ids", ids, count)
}

func (s Segments) dims(data *tensor.Tensor) []int {
	return append([]int{s.Count}, data.Shape()[1:]...)
}

// working returns the dtype in which elements of another are added up.
func working(dtype tensor.DType) tensor.DType {
	switch {
	case dtype.IsInteger():
		return tensor.I64
	case dtype.Bits() < 32:
		return tensor.F32
	}
	return dtype
}

// Sum adds up each segment. Unless weights is nil, it has a factor for each term.
func (s Segments) Sum(data, weights *tensor.Tensor) (*tensor.Tensor, error) {
	sums, err := s.sum(data, weights)
	if err != nil {
		return nil, err
	}
	return kernel.Convert(sums, data.DType()), nil
}

func (s Segments) sum(data, weights *tensor.Tensor) (*tensor.Tensor, error) {
	dtype := working(data.DType())
	if err := rows.Reserve(s.Memory, dtype, s.dims(data)...); err != nil {
		return nil, err
	}
	if dtype != data.DType() && s.Rows != nil {
		if err := rows.Reserve(s.Memory, tensor.I64, len(s.Rows), rows.Width(data)); err != nil {
			return nil, err
		}
		data, s.Rows = rows.Take(data, s.Rows), nil // so that a whole table is not converted
	}
	sums, data := s.Threads.NewResult(dtype, s.dims(data)...), kernel.Convert(data, dtype)
	if weights == nil && s.hasVectors(data) && s.areLong(data) {
		s.fold(kernel.Sum, sums, data, 0)
		return sums, nil
	}
	switch dtype {
	case tensor.I64:
		add[int64](s, sums, data, weights)
	case tensor.F32:
		add[float32](s, sums, data, weights)
	case tensor.F64:
		add[float64](s, sums, data, weights)
	case tensor.C64:
		add[complex64](s, sums, data, weights)
	case tensor.C128:
		add[complex128](s, sums, data, weights)
	}
	return sums, nil
}

func add[T int64 | float32 | float64 | complex64 | complex128](s Segments, sums, data, weights *tensor.Tensor) {
	out, in, width := tensor.Data[T](sums), tensor.Data[T](data), rows.Width(data)
	var factors []T
	if weights != nil {
		factors = tensor.Data[T](kernel.Convert(weights, sums.DType()))
	}
	// Each part of the segments goes through all the ids, so only wide rows are worth many parts.
	parts := min(width/16+1, s.Count)
	s.Threads.Each(parts, float64(len(s.IDs))*float64(width)/2, func(first, end int) {
		low, high := int64(s.Count)*int64(first)/int64(parts), int64(s.Count)*int64(end)/int64(parts)
		var own [256]int
		piecewise.Clear(out[int(low)*width : int(high)*width])
		for next := 0; next < len(s.IDs); {
			found := 0
			for ; next < len(s.IDs) && found < len(own); next++ {
				if own[found] = next; uint64(s.IDs[next]-low) < uint64(high-low) {
					found++
				}
			}
			for _, i := range own[:found] {
				sum, term := out[int(s.IDs[i])*width:][:width], in[rows.At(s.Rows, i)*width:]
				if weights == nil {
					kernel.AddTo(sum, term)
				} else {
					kernel.AddTimes(sum, factors[i], term)
				}
			}
		}
	})
}

// Mean divides each segment's sum by its number of terms, or by the square root of that.
func (s Segments) Mean(data *tensor.Tensor, root bool) (*tensor.Tensor, error) {
	sums, err := s.sum(data, nil)
	if err != nil {
		return nil, err
	}
	if sums.Len() == 0 {
		return kernel.Convert(sums, data.DType()), nil
	}
	divisors := make([]float64, s.Count)
	for _, id := range s.IDs {
		divisors[id]++
	}
	for i, n := range divisors {
		if divisors[i] = max(n, 1); root {
			divisors[i] = math.Sqrt(divisors[i])
		}
	}
	switch dtype := sums.DType(); dtype {
	case tensor.F32:
		divideRows(s.Threads, tensor.Data[float32](sums), divisors)
	case tensor.F64:
		divideRows(s.Threads, tensor.Data[float64](sums), divisors)
	default:
		sums = kernel.Binary(kernel.Divide, sums, kernel.Broadcast(kernel.Convert(tensor.Vector(divisors...), dtype), sums.Shape(), []int{0}))
	}
	return kernel.Convert(sums, data.DType()), nil
}

func divideRows[T float32 | float64](t kernel.Threads, x []T, divisors []float64) {
	width := len(x) / len(divisors)
	t.Each(len(divisors), 3*float64(len(x)), func(first, end int) {
		for r := first; r < end; r++ {
			if row, divisor := x[r*width:][:width], T(divisors[r]); divisor != 1 {
				for i := range row {
					row[i] /= divisor
				}
			}
		}
	})
}

// Reduce combines the rows of each of the [Sorted] segments. An empty one is filled with empty.
func (s Segments) Reduce(m kernel.Monoid, data *tensor.Tensor, empty float64) (*tensor.Tensor, error) {
	if s.hasVectors(data) {
		if err := rows.Reserve(s.Memory, data.DType(), s.dims(data)...); err != nil {
			return nil, err
		}
		out := s.Threads.NewResult(data.DType(), s.dims(data)...)
		s.fold(m, out, data, float32(empty))
		return out, nil
	}
	out, err := rows.Filled(s.Memory, tensor.FromFloats(data.DType(), []float64{empty}), s.dims(data)...)
	if err != nil || out.Len() == 0 {
		return out, err
	}
	// A segment starts as its first row, and the others are scattered onto that.
	firsts, others := make([]int64, len(s.IDs)), make([]int64, len(s.IDs))
	for i, id := range s.IDs {
		if firsts[i], others[i] = id, -1; i > 0 && id == s.IDs[i-1] {
			firsts[i], others[i] = -1, id
		}
	}
	width := rows.Width(data)
	rows.Copy(out, firsts, data, nil, width)
	matrix, terms := rows.Reshape(out, s.Count, width), rows.Reshape(data, len(s.IDs), width)
	matrix = kernel.Scatter{Monoid: &m}.Apply(s.Threads, matrix, tensor.Vector(others...), terms, kernel.ByRow(2))
	return rows.Reshape(matrix, out.Shape()...), nil
}
