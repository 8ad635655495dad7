package legalize

import (
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/rows"
)

// This file has the shortcuts that compute or count. Each returns nil for operands that it does not take.

func compared(r kernel.Relation, in []*tensor.Tensor) *tensor.Tensor {
	both, dtype := [...]*tensor.Tensor{in[0], in[1]}, in[0].DType()
	takes := isUsual(dtype) || dtype == tensor.String && (r == kernel.Equal || r == kernel.NotEqual)
	if !takes || in[1].DType() != dtype || !spreadPair(&both) {
		return nil
	}
	return kernel.Compare(r, both[0], both[1])
}

func combined(f kernel.BinaryFunc, takes func(tensor.DType) bool, x, y *tensor.Tensor) *tensor.Tensor {
	both := [...]*tensor.Tensor{x, y}
	if !takes(x.DType()) || y.DType() != x.DType() || !spreadPair(&both) {
		return nil
	}
	return kernel.Binary(f, both[0], both[1])
}

// spreadPair is [spreadAlike] that leaves a scalar on the right, as kernels take that.
func spreadPair(both *[2]*tensor.Tensor) bool { return both[1].Rank() == 0 || spreadAlike(both[:]) }

func summed(terms []*tensor.Tensor) *tensor.Tensor {
	if len(terms) == 0 || slices.ContainsFunc(terms, func(x *tensor.Tensor) bool { return !isUsual(x.DType()) || !areAlike(x, terms[0]) }) {
		return nil
	}
	sum := terms[0]
	for _, term := range terms[1:] {
		sum = kernel.Binary(kernel.Add, sum, term)
	}
	return sum
}

// alongLast returns f of each line of x along an axis, which must be the last.
func alongLast[T, U tensor.Element](x, axis *tensor.Tensor, f func(line []T) U) *tensor.Tensor {
	last := x.Rank() - 1
	if along, ok := axisOf(axis, x.Rank()); !ok || along != last || x.Len() == 0 {
		return nil
	}
	out, n := tensor.Zeros(tensor.DTypeOf[U](), x.Shape()[:last]...), x.Shape()[last]
	results, elements := tensor.Data[U](out), tensor.Data[T](x)
	for i := range results {
		results[i] = f(elements[i*n:][:n])
	}
	return out
}

func reduced(m kernel.Monoid, x, axis *tensor.Tensor, keepDims bool) (out *tensor.Tensor) {
	switch dtype := x.DType(); {
	case dtype == tensor.I32:
		out = folded[int32](m, x, axis)
	case dtype == tensor.I64:
		out = folded[int64](m, x, axis)
	case dtype == tensor.F32 && m == kernel.Greatest:
		out = folded[float32](m, x, axis)
	}
	if out != nil && keepDims {
		return withDims(out, append(out.Shape(), 1))
	}
	return out
}

func folded[T int32 | int64 | float32](m kernel.Monoid, x, axis *tensor.Tensor) *tensor.Tensor {
	return alongLast(x, axis, func(line []T) T { return kernel.Fold(m, line[0], line[1:]) })
}

func firstMaxima(x, axis *tensor.Tensor, dtype tensor.DType) *tensor.Tensor {
	if x.DType() != tensor.F32 || !isIndexType(dtype) || slices.ContainsFunc(tensor.Data[float32](x), func(v float32) bool { return math.IsNaN(float64(v)) }) {
		return nil
	}
	if out := alongLast(x, axis, func(line []float32) int64 { return int64(slices.Index(line, slices.Max(line))) }); out != nil {
		return kernel.Convert(out, dtype)
	}
	return nil
}

func runningSums(x, axis *tensor.Tensor, s *tf.Scan) *tensor.Tensor {
	if _, ok := axisOf(axis, 1); !ok || x.Rank() != 1 || !isIndexType(x.DType()) || s.Exclusive || s.Reverse {
		return nil
	}
	out, total := tensor.Zeros(x.DType(), x.Len()), int64(0)
	for i := range x.Len() {
		total += x.IntAt(i)
		out.SetBitsAt(i, uint64(total))
	}
	return out
}

func counted(start, limit, delta *tensor.Tensor) *tensor.Tensor {
	if _, ok := indexOf(start); !ok || !areAlike(start, limit) || !areAlike(start, delta) {
		return nil
	}
	n, err := rangeLength(start, limit, delta)
	if err != nil || !isModest([]int{n}) {
		return nil
	}
	out := tensor.Zeros(start.DType(), n)
	for i := range n {
		out.SetBitsAt(i, uint64(start.IntAt(0)+int64(i)*delta.IntAt(0)))
	}
	return out
}

func binCounts(x, size, weights *tensor.Tensor) *tensor.Tensor {
	bins, ok := indexOf(size)
	if !ok || !isModest([]int{bins}) || !isIndexType(x.DType()) || weights.Len() != 0 || !isIndexType(weights.DType()) {
		return nil
	}
	counts := make([]int64, bins)
	for i := range x.Len() {
		if bin := x.IntAt(i); bin < 0 {
			return nil
		} else if bin < int64(bins) {
			counts[bin]++
		}
	}
	return rows.Ints(weights.DType(), counts)
}

func upperBounds(sorted, values *tensor.Tensor, dtype tensor.DType) *tensor.Tensor {
	row, err := tensor.As[float32](sorted)
	if err != nil || !isIndexType(dtype) || len(row) > longestCounted || !sorted.Shape().Equal([]int{1, len(row)}) ||
		values.DType() != tensor.F32 || !values.Shape().Equal([]int{1, values.Len()}) {
		return nil
	}
	out := tensor.Zeros(dtype, values.Shape()...)
	for i, value := range tensor.Data[float32](values) {
		count := len(row)
		for _, element := range row {
			if value < element {
				count--
			}
		}
		out.SetBitsAt(i, uint64(count))
	}
	return out
}
