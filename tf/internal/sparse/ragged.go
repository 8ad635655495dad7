package sparse

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
)

// Ragged is a tensor whose rows differ in length.
type Ragged struct {
	// Splits has one level or more, the outermost first. Each cuts into rows the rows of
	// the next level or, if it is the last, the first dimension of Values.
	Splits [][]int64
	Values *tensor.Tensor
}

// NewRagged checks that the splits fit each other and the values.
func NewRagged(splits []*tensor.Tensor, values *tensor.Tensor) (Ragged, error) {
	r := Ragged{make([][]int64, len(splits)), values}
	for level, s := range splits {
		r.Splits[level] = kernel.Indices(s)
	}
	return r, r.Check()
}

// Check reports splits that do not fit each other or the values.
func (r Ragged) Check() error {
	n := r.Values.Shape()[0]
	for level := len(r.Splits) - 1; level >= 0; level-- {
		if err := rows.CheckSplits(r.Splits[level], n); err != nil {
			return err
		}
		n = len(r.Splits[level]) - 1
	}
	return nil
}

// Bounds returns the least shape of a dense tensor that holds r.
func (r Ragged) Bounds() []int {
	dims := []int{len(r.Splits[0]) - 1}
	for _, splits := range r.Splits {
		dims = append(dims, rows.Longest(splits))
	}
	return append(dims, r.Values.Shape()[1:]...)
}

// Dense returns r cut or padded with fill to dims, which end in those of one of its
// values. The fill is broadcast to such a value.
func (r Ragged) Dense(m rows.Memory, dims []int, fill *tensor.Tensor) (*tensor.Tensor, error) {
	out, err := rows.Filled(m, fill, dims...)
	if err != nil || out.Len() == 0 {
		return out, err
	}
	places := make([]int64, len(r.Splits[0])-1)
	for i := range places {
		if places[i] = -1; i < dims[0] {
			places[i] = int64(i)
		}
	}
	for level, splits := range r.Splits {
		inner, width := make([]int64, 0, splits[len(places)]), int64(dims[level+1])
		for row, place := range places {
			for i := range splits[row+1] - splits[row] {
				if place < 0 || i >= width {
					inner = append(inner, -1)
				} else {
					inner = append(inner, place*width+i)
				}
			}
		}
		places = inner
	}
	rows.Copy(out, places, r.Values, nil, rows.Width(r.Values))
	return out, nil
}

// Sparse returns r as a sparse tensor of shape [Ragged.Bounds].
func (r Ragged) Sparse() Tensor {
	t := Tensor{Values: rows.Reshape(r.Values, r.Values.Len()), Shape: r.Bounds()}
	t.Indices = make([]int64, 0, r.Values.Len()*len(t.Shape))
	levels, width := len(r.Splits), rows.Width(r.Values)
	if len(t.Shape) == 2 && levels == 1 {
		for row, start := range r.Splits[0][:t.Shape[0]] {
			for column := range r.Splits[0][row+1] - start {
				t.Indices = append(t.Indices, int64(row), column)
			}
		}
		return t
	}
	index := make([]int64, len(t.Shape))
	var visit func(level int, start, end int64)
	visit = func(level int, start, end int64) {
		for item := start; item < end; item++ {
			if index[level] = item - start; level < levels {
				visit(level+1, r.Splits[level][item], r.Splits[level][item+1])
				continue
			}
			for range width {
				t.Indices = append(t.Indices, index...)
				rows.Advance(index[levels+1:], t.Shape[levels+1:])
			}
		}
	}
	visit(0, 0, int64(t.Shape[0]))
	return t
}

// Gather returns the rows of r at indices. Each dimension of those but the first adds a level.
func (r Ragged) Gather(m rows.Memory, indices *tensor.Tensor) (Ragged, error) {
	picks := kernel.Indices(indices)
	if err := rows.CheckRange("indices", picks, len(r.Splits[0])-1); err != nil {
		return Ragged{}, err
	}
	out := Ragged{Splits: UniformLevels(indices.Shape())}
	for _, splits := range r.Splits {
		taken := make([]int64, len(picks)+1)
		for i, row := range picks {
			taken[i+1] = taken[i] + splits[row+1] - splits[row]
		}
		if err := rows.Reserve(m, tensor.I64, int(taken[len(picks)]), 1+rows.Width(r.Values)); err != nil {
			return Ragged{}, err
		}
		items := make([]int64, 0, taken[len(picks)])
		for _, row := range picks {
			for item := splits[row]; item < splits[row+1]; item++ {
				items = append(items, item)
			}
		}
		out.Splits, picks = append(out.Splits, taken), items
	}
	if indices.Rank() == 0 {
		out.Splits = out.Splits[1:]
	}
	out.Values = rows.Take(r.Values, picks)
	return out, nil
}

// Uniform returns the splits of n rows of one length.
func Uniform(n, length int) []int64 {
	splits := make([]int64, n+1)
	for i := range splits {
		splits[i] = int64(i * length)
	}
	return splits
}

// UniformLevels returns the splits that give a vector of items the dimensions dims.
func UniformLevels(dims tensor.Shape) (levels [][]int64) {
	for d := 1; d < len(dims); d++ {
		levels = append(levels, Uniform(dims[:d].Len(), dims[d]))
	}
	return levels
}

// SplitsOf returns the splits of n rows for the sorted ids of the row that each item is in.
func SplitsOf(m rows.Memory, ids []int64, n int) ([]int64, error) {
	if err := cmp.Or(rows.Reserve(m, tensor.I64, n), rows.CheckRange("value_rowids", ids, n)); err != nil {
		return nil, err
	}
	order, splits := rows.Group(ids, n)
	for i, item := range order {
		if item != int64(i) {
			return nil, errors.New("value_rowids must be sorted")
		}
	}
	return splits, nil
}

// Ranges returns n rows, each of which counts from a start towards a limit. The three
// operands have one dtype, of i32, i64, f32 and f64, and n elements or one.
func Ranges(m rows.Memory, n int, starts, limits, deltas *tensor.Tensor) (Ragged, error) {
	switch starts.DType() {
	case tensor.I32:
		return ranges[int32](m, n, starts, limits, deltas)
	case tensor.I64:
		return ranges[int64](m, n, starts, limits, deltas)
	case tensor.F32:
		return ranges[float32](m, n, starts, limits, deltas)
	}
	return ranges[float64](m, n, starts, limits, deltas)
}

func ranges[T int32 | int64 | float32 | float64](m rows.Memory, n int, starts, limits, deltas *tensor.Tensor) (Ragged, error) {
	at := func(x *tensor.Tensor, i int) T { return tensor.Data[T](x)[i%x.Len()] }
	splits := make([]int64, n+1)
	for i := range n {
		start, limit, delta := at(starts, i), at(limits, i), at(deltas, i)
		if delta == 0 {
			return Ragged{}, fmt.Errorf("deltas[%d] is 0", i)
		}
		var steps float64
		switch {
		case delta > 0 && limit <= start, delta < 0 && limit >= start:
		case starts.DType().IsFloat():
			steps = float64((limit - start) / delta)
		default:
			steps = float64(uint64(int64(max(limit, start))-int64(min(limit, start)))) / math.Abs(float64(delta))
		}
		if total := math.Ceil(steps) + float64(splits[i]); total <= math.MaxInt/16 {
			splits[i+1] = int64(total)
		} else {
			return Ragged{}, fault.Errorf(fault.ErrLimit, "the range from %v to %v by %v has too many elements", start, limit, delta)
		}
	}
	if err := rows.Reserve(m, starts.DType(), int(splits[n])); err != nil {
		return Ragged{}, err
	}
	values := make([]T, 0, splits[n])
	for i := range n {
		for v, delta := at(starts, i), at(deltas, i); int64(len(values)) < splits[i+1]; v += delta {
			values = append(values, v)
		}
	}
	return Ragged{[][]int64{splits}, tensor.Vector(values...)}, nil
}
