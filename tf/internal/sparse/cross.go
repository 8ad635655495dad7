package sparse

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
	"github.com/tfir/tfir/tf/internal/text"
)

// Rows returns t's values by their first coordinate.
func (t Tensor) Rows(m rows.Memory) (Ragged, error) {
	order, splits, err := t.byRow(m)
	if err != nil {
		return Ragged{}, err
	}
	return Ragged{[][]int64{splits}, rows.Take(t.Values, order)}, nil
}

// RowsOf returns the rows of a dense matrix.
func RowsOf(matrix *tensor.Tensor) Ragged {
	return Ragged{[][]int64{Uniform(matrix.Shape()[0], matrix.Shape()[1])}, rows.Reshape(matrix, matrix.Len())}
}

// cross returns, for each row, what combine makes of every way to take one value from that row
// of each column. Those are given as positions in the columns' values, the last varying fastest.
// Each takes at most so many bytes of text.
func cross[T string | int64](m rows.Memory, columns []Ragged, length int, combine func(picks []int64) T) (Ragged, error) {
	if len(columns) == 0 {
		return Ragged{}, errors.New("there is nothing to cross")
	}
	splits := make([]int64, len(columns[0].Splits[0]))
	for _, column := range columns {
		if len(column.Splits[0]) != len(splits) {
			return Ragged{}, fmt.Errorf("inputs of %d and %d rows cannot be crossed", len(splits)-1, len(column.Splits[0])-1)
		}
	}
	counts := make([]int, len(columns))
	count := func(row int) []int {
		for c, column := range columns {
			counts[c] = int(column.Splits[0][row+1] - column.Splits[0][row])
		}
		return counts
	}
	for row := range len(splits) - 1 {
		if err := tensor.Shape(count(row)).Check(); err != nil {
			return Ragged{}, err
		}
		splits[row+1] = min(splits[row]+int64(tensor.Shape(counts).Len()), math.MaxInt/2)
	}
	const perValue = 32 // bytes, with its indices
	if err := rows.Reserve(m, tensor.U8, int(splits[len(splits)-1]), perValue+length); err != nil {
		return Ragged{}, err
	}
	values := make([]T, 0, splits[len(splits)-1])
	index, picks := make([]int64, len(columns)), make([]int64, len(columns))
	for row := range len(splits) - 1 {
		for range tensor.Shape(count(row)).Len() {
			for c, column := range columns {
				picks[c] = column.Splits[0][row] + index[c]
			}
			values = append(values, combine(picks))
			rows.Advance(index, counts)
		}
	}
	return Ragged{[][]int64{splits}, tensor.Vector(values...)}, nil
}

// CrossStrings joins the values of each combination. Columns have one level, and hold strings or i64.
func CrossStrings(m rows.Memory, columns []Ragged, separator string) (Ragged, error) {
	words := features(columns, func(s string) string { return s }, func(v int64) string { return strconv.FormatInt(v, 10) })
	parts, longest := make([]string, len(columns)), 0
	for _, column := range words {
		longest += len(separator) + text.Longest(column)
	}
	return cross(m, columns, longest, func(picks []int64) string {
		for c, pick := range picks {
			parts[c] = words[c][pick]
		}
		return strings.Join(parts, separator)
	})
}

// CrossHashes is [CrossStrings] with a fingerprint of each combination, which begins as
// key, taken modulo buckets unless that is 0.
func CrossHashes(m rows.Memory, columns []Ragged, key uint64, buckets int64) (Ragged, error) {
	hashes := features(columns, text.Fingerprint, func(v int64) uint64 { return uint64(v) })
	if buckets <= 0 {
		buckets = math.MaxInt64
	}
	return cross(m, columns, 0, func(picks []int64) int64 {
		hash := key
		for c, pick := range picks {
			hash = text.ChainFingerprints(hash, hashes[c][pick])
		}
		return int64(hash % uint64(buckets))
	})
}

// features converts each value once, however many combinations it is in.
func features[T any](columns []Ragged, ofString func(string) T, ofInt func(int64) T) [][]T {
	all := make([][]T, len(columns))
	for c, column := range columns {
		if column.Values.DType() == tensor.String {
			all[c] = text.Map(tensor.Data[string](column.Values), ofString)
		} else {
			all[c] = text.Map(tensor.Data[int64](column.Values), ofInt)
		}
	}
	return all
}
