package kernel

import "github.com/tfir/tfir/tensor"

// realSum and anySum list the Go types of the dtypes that accumulator returns.
type (
	realSum interface {
		int32 | int64 | uint64 | float32 | float64
	}
	anySum interface {
		realSum | complex64 | complex128
	}
)

// accumulator returns the dtype in which many values of dtype are combined. It
// holds them all, so converting back rounds or wraps around only once.
func accumulator(dtype tensor.DType) tensor.DType {
	switch {
	case dtype == tensor.U32, dtype == tensor.Index:
		return tensor.I64
	case dtype.Bits() >= 32:
		return dtype
	case dtype.IsFloat():
		return tensor.F32
	}
	return tensor.I32
}

// AddTimes adds the front of x, times a factor, to sums.
func AddTimes[T anySum](sums []T, factor T, x []T) {
	for ; len(sums) > longestCall; sums, x = sums[longestCall:], x[longestCall:] {
		AddTimes(sums[:longestCall], factor, x)
	}
	if len(sums) >= longRow && factor != 0 { // gonum would skip NaN too
		switch sums := any(sums).(type) {
		case []float32:
			blasRoutines.Saxpy(len(sums), any(factor).(float32), any(x).([]float32), 1, sums, 1)
			return
		case []float64:
			blasRoutines.Daxpy(len(sums), any(factor).(float64), any(x).([]float64), 1, sums, 1)
			return
		}
	}
	for i, v := range x[:len(sums)] {
		sums[i] += factor * v
	}
}

// AddTo adds the front of x to sums.
func AddTo[T anySum](sums, x []T) {
	if singles, ok := any(sums).([]float32); ok && len(sums) >= longRow {
		if len(sums) > longestCall {
			AddTimes(sums, 1, x)
		} else { // for short rows, one more call would cost a fifth
			blasRoutines.Saxpy(len(sums), 1, any(x).([]float32), 1, singles, 1)
		}
		return
	}
	for i, v := range x[:len(sums)] {
		sums[i] += v
	}
}
