package rows

import (
	"bytes"
	"encoding/binary"
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/tensor"
)

// Where returns a matrix of the coordinates of x's nonzero elements, in row-major order.
func Where(m Memory, x *tensor.Tensor) (*tensor.Tensor, error) {
	if x.DType() != tensor.Bool {
		x = kernel.Compare(kernel.NotEqual, x, tensor.Zeros(x.DType(), x.Shape()...))
	}
	// The loops do not branch on the mask, which may be unpredictable.
	mask, dims := x.Bytes(), x.Shape()
	count, rank := bytes.Count(mask, []byte{1}), len(dims)
	if err := Reserve(m, tensor.I64, count, rank); err != nil {
		return nil, err
	}
	coordinates := make([]int64, count*rank)
	if last := rank - 1; last >= 0 {
		outer, at := make([]int64, last), 0
		for ; len(mask) > 0; mask = mask[dims[last]:] {
			start, row := at, mask[:dims[last]]
			row = row[:bytes.LastIndexByte(row, 1)+1]
			for i, set := range row {
				coordinates[at+last] = int64(i)
				at += int(set) * rank
			}
			for ; last > 0 && start < at; start += rank {
				copy(coordinates[start:], outer)
			}
			Advance(outer, dims)
		}
	}
	return tensor.Of(coordinates, count, rank), nil
}

// Advance moves index to the next one below dims in row-major order, or back to zeros.
func Advance(index []int64, dims []int) {
	for d := len(index) - 1; d >= 0; d-- {
		if index[d]++; index[d] < int64(dims[d]) {
			return
		}
		index[d] = 0
	}
}

// Distinct numbers the slices of x along its first dimension, equal ones alike, in the
// order that they first appear. It also returns where each first does. A NaN equals nothing.
func Distinct(x *tensor.Tensor) (ids, firsts []int64) {
	switch dtype := x.DType(); {
	case dtype == tensor.String:
		ids, firsts = number(tensor.Data[string](x))
	case dtype.IsComplex():
		ids, firsts = number(tensor.Data[complex128](kernel.Convert(x, tensor.C128)))
	case dtype.IsFloat():
		ids, firsts = number(tensor.Data[float64](kernel.Convert(x, tensor.F64)))
	default:
		ids, firsts = numberInts(tensor.Data[int64](kernel.Convert(x, tensor.I64)))
	}
	width := Width(x)
	if width == 1 {
		return ids, firsts
	}
	keys := make([]string, x.Shape()[0])
	var key []byte
	for i := range keys {
		key = key[:0]
		for _, id := range ids[i*width:][:width] {
			key = binary.AppendVarint(key, id)
		}
		keys[i] = string(key)
	}
	return number(keys)
}

// numberInts is number, which needs no hashing if the keys lie close together, as ids do.
func numberInts(keys []int64) (ids, firsts []int64) {
	const slotsPerKey = 8
	if len(keys) == 0 || len(keys) > math.MaxInt32 {
		return number(keys)
	}
	least := slices.Min(keys)
	span := uint64(slices.Max(keys)) - uint64(least)
	if span > slotsPerKey*uint64(len(keys)) {
		return number(keys)
	}
	ids, firsts = make([]int64, len(keys)), make([]int64, 0, min(len(keys), int(span)+1))
	seen := make([]int32, span+1) // each key's id, counted from 1
	for i, key := range keys {
		if seen[key-least] == 0 {
			firsts = append(firsts, int64(i))
			seen[key-least] = int32(len(firsts))
		}
		ids[i] = int64(seen[key-least] - 1)
	}
	return ids, firsts
}

func number[K comparable](keys []K) (ids, firsts []int64) {
	ids = make([]int64, len(keys))
	seen := make(map[K]int64, min(len(keys), 1<<12))
	for i, key := range keys {
		id, ok := seen[key]
		if !ok {
			id = int64(len(firsts))
			seen[key], firsts = id, append(firsts, int64(i))
		}
		ids[i] = id
	}
	return ids, firsts
}
