package bulk_test

import (
	"context"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/internal/bulk"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/tensor"
)

// large returns tensors of several pieces, the last of them short.
func large() []*tensor.Tensor {
	const n = 300_001
	words := make([]string, n)
	for i := range words {
		words[i] = strconv.Itoa(i)
	}
	numbers := tensor.FromInts(tensor.I64, intlist.Span(0, n), n, 1)
	return []*tensor.Tensor{numbers, tensor.Vector(words...), tensor.Vector(numbers, tensor.Scalar("a"))}
}

func TestClonesAreEqualAndTheirOwn(t *testing.T) {
	originals, twins := large(), []*tensor.Tensor(nil)
	for _, x := range originals {
		twin, err := bulk.Clone(t.Context(), x)
		require.NoError(t, err)
		size, err := bulk.Size(t.Context(), twin)
		require.NoError(t, err)
		assert.Equal(t, x.Size(), size)
		twins = append(twins, twin)
	}
	clear(originals[0].Bytes())
	clear(tensor.Data[string](originals[1]))
	for i, want := range large() {
		assert.True(t, want.Identical(twins[i]), i)
	}
}

func TestLongWorkStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	all := large()
	for _, x := range all {
		_, err := bulk.Clone(ctx, x)
		require.ErrorIs(t, err, context.Canceled)
	}
	_, err := bulk.Size(ctx, all[1])
	require.ErrorIs(t, err, context.Canceled)
	_, err = bulk.Zeros(ctx, tensor.F32, tensor.Shape{1 << 24})
	require.ErrorIs(t, err, context.Canceled)

	to := make([]byte, all[0].Size())
	require.ErrorIs(t, bulk.Copy(ctx, to, all[0].Bytes()), context.Canceled)
	assert.NotEqual(t, all[0].Bytes(), to)
	require.NoError(t, bulk.Copy(t.Context(), to, all[0].Bytes()))
	assert.Equal(t, all[0].Bytes(), to)
}
