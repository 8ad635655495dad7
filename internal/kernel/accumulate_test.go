package kernel

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRowsOfAnyLengthAreAdded(t *testing.T) {
	t.Run("f32", testRowsAreAdded[float32])
	t.Run("f64", testRowsAreAdded[float64])
	t.Run("i32", testRowsAreAdded[int32])
}

func testRowsAreAdded[T realSum](t *testing.T) {
	for _, n := range []int{0, 1, longRow, longestCall, longestCall + 1, 2*longestCall + longRow} {
		sums, x, want := make([]T, n+1), make([]T, n+1), make([]T, n+1)
		for i := range x {
			x[i], want[i] = T(i+1), T(3*(i+1))
		}
		want[n] = 0
		AddTo(sums[:n], x)
		AddTimes(sums[:n], 2, x)
		require.Equal(t, want, sums, "%d elements", n)
	}
}
