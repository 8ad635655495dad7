package piecewise

import (
	"testing"

	"github.com/stretchr/testify/require"
	"slices"
)

const step = piece / 8

var lengths = []int{0, 1, step - 1, step, step + 1, 2 * step, 3*step + 7}

func counting(n int) []int64 {
	s := make([]int64, n)
	for i := range s {
		s[i] = int64(i + 1)
	}
	return s
}

func TestCopyIsTheBuiltInWhateverTheOverlap(t *testing.T) {
	starts := []int{0, 1, step, 4 * step}
	for _, n := range lengths {
		for _, to := range starts {
			for _, from := range starts {
				got, want := counting(8*step), counting(8*step)
				require.Equal(t, copy(want[to:][:n], want[from:]), Copy(got[to:][:n], got[from:]))
				require.True(t, slices.Equal(want, got), "%d elements from %d to %d", n, from, to)
			}
		}
	}
}

func TestCloneAndClear(t *testing.T) {
	for _, n := range lengths {
		got, want := counting(n+1), counting(n+1)
		clone := Clone(got[:n])
		Clear(got[:n])
		require.True(t, slices.Equal(want[:n], clone), "a clone of %d", n)
		clear(want[:n])
		require.True(t, slices.Equal(want, got), "clearing %d", n)
	}
}

func TestAppendKeepsTheElementsAndDoublesTheRoom(t *testing.T) {
	var got []int64
	want, moves := counting(4*step), 0
	for _, element := range want {
		room := cap(got)
		if got = Append(got, element); cap(got) != room {
			moves++
		}
	}
	require.True(t, slices.Equal(want, got))
	require.LessOrEqual(t, 1<<moves, len(want))
	require.True(t, slices.Equal(want, Collect(slices.Values(want))))
}

func TestGrowMovesOnlyWhatHasNoRoom(t *testing.T) {
	s := counting(8)[:5]
	require.Same(t, &s[0], &Grow(s, 3)[0])
	larger := Grow(s, 100)
	require.Equal(t, s, larger)
	require.GreaterOrEqual(t, cap(larger), 105)
}

func TestEqualSeesEveryPiece(t *testing.T) {
	for _, n := range []int{1, piece, piece + 1, 3*piece + 7} {
		a, b := make([]byte, n), make([]byte, n)
		require.True(t, Equal(a, b))
		require.False(t, Equal(a, b[1:]) || Equal(a[1:], b))
		for _, at := range []int{0, n / 2, n - 1} {
			b[at] = 1
			require.False(t, Equal(a, b), "byte %d of %d", at, n)
			b[at] = 0
		}
	}
}

func TestElementsOfAnySize(t *testing.T) {
	require.Equal(t, 2*piece, Copy(make([]struct{}, 2*piece), make([]struct{}, 3*piece)))
	large := make([][piece + 1]byte, 3)
	large[2][piece] = 7
	require.EqualValues(t, 7, Clone(large)[2][piece])
}
