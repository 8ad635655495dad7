package kernel

import (
	"cmp"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/tensor"
)

func TestSortsAreStable(t *testing.T) {
	const rows = 5
	r := rand.New(rand.NewPCG(13, 14))
	for range 100 {
		n, reach := 1+r.IntN(400), 1<<r.IntN(31)
		x := Convert(randomInts(r, -reach/2, reach/2+1, rows, n), []tensor.DType{tensor.F32, tensor.F64, tensor.I64}[r.IntN(3)])
		sorted := SortByKeys(backward, x, true, []*tensor.Tensor{Iota(tensor.I32, x.Shape(), 1)}, 1)[0].Ints()
		k := 1 + r.IntN(n)
		values, places := TopK(backward, x, k, true)
		for row := range rows {
			want, line := intlist.Span(0, n), x.Floats()[row*n:]
			slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(line[b], line[a]) })
			require.Equal(t, want, sorted[row*n:][:n])
			require.Equal(t, want[:k], places.Ints()[row*k:][:k])
			require.Equal(t, line[want[k-1]], values.FloatAt(row*k+k-1))
		}
	}
}
