package loans

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/tensor"
)

func startOf(t *tensor.Tensor) *byte { return &kernel.Words[byte](t)[0] }

func TestLoansAreApartUntilTheyEnd(t *testing.T) {
	for _, dtype := range []tensor.DType{tensor.F32, tensor.String} {
		var a Account
		first, second := a.Lend(dtype, []int{30, 100}), a.Lend(dtype, []int{3000})
		assert.Equal(t, tensor.Shape{30, 100}, first.Shape())
		assert.NotSame(t, startOf(first), startOf(second))
		a.Close()
		assert.Same(t, startOf(second), startOf(a.Lend(dtype, []int{2990})))
	}
}

func TestAStockIsBounded(t *testing.T) {
	var a Account
	assert.Nil(t, a.Lend(tensor.F32, []int{Most / 2}))
	for n := 1 << 10; n < Most/8; n += n / 2 {
		require.NotNil(t, a.Lend(tensor.F32, []int{n}))
		a.Reclaim(func([]byte) bool { return true })
		assert.LessOrEqual(t, a.stock.idleBytes, Most)
	}
}

func TestRetiredLoansAreNotLentAgain(t *testing.T) {
	var a, next Account
	kept := a.Lend(tensor.I64, []int{5000})
	a.Retire()
	assert.Nil(t, a.Lend(tensor.I64, []int{5000}))
	a.Close()
	assert.NotSame(t, startOf(kept), startOf(next.Lend(tensor.I64, []int{5000})))
}
