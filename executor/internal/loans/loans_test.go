package loans

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/tensor"
)

func TestLoansAreApartUntilTheyEnd(t *testing.T) {
	for _, dtype := range []tensor.DType{tensor.F32, tensor.String} {
		var a Account
		first, second := a.Lend(dtype, []int{30, 100}), a.Lend(dtype, []int{3000})
		assert.Equal(t, tensor.Shape{30, 100}, first.Shape())
		assert.NotSame(t, startOf(first), startOf(second))
		a.Return(first)
		assert.Same(t, startOf(first), startOf(a.Lend(dtype, []int{2990})))
	}
}

func TestAStockIsBounded(t *testing.T) {
	var a Account
	assert.Nil(t, a.Lend(tensor.F32, []int{mostStock / 2}))
	for n := 1 << 10; n < mostStock/8; n += n / 2 {
		loan := a.Lend(tensor.F32, []int{n})
		require.NotNil(t, loan)
		a.Return(loan)
		assert.LessOrEqual(t, a.stock.idleBytes, mostStock)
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
