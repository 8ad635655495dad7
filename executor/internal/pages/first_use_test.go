package pages

import (
	"bytes"
	"context"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/internal/kernel"
)

func TestGettingPagesChangesNothingAroundThem(t *testing.T) {
	for _, size := range []int{0, 1, Huge, 2*Huge + 1} {
		block := New(size + 200)
		memory := block.Bytes()
		copy(memory, bytes.Repeat([]byte{1}, len(memory)))
		require.NoError(t, Populate(t.Context(), &kernel.Threads{}, memory[100:][:size]))
		require.NoError(t, Touch(t.Context(), &kernel.Threads{}, memory[100:][:size]))
		assert.Equal(t, 200, bytes.Count(block.Bytes()[:100], []byte{1})+bytes.Count(block.Bytes()[100+size:], []byte{1}))
		runtime.KeepAlive(block)
	}
}

func TestOnlyLargeMemoryThatLooksBlankIsNew(t *testing.T) {
	const mark = 4 << 10 // is touched, and is no sample
	isTouched := func(size, written int) bool {
		memory := make([]byte, size)
		memory[mark], memory[written] = 1, 1
		require.NoError(t, TouchIfNew(t.Context(), memory))
		return memory[mark] == 0
	}
	assert.True(t, isTouched(Huge+1, mark))
	assert.False(t, isTouched(Huge-1, mark))
	assert.False(t, isTouched(Huge, 3))
	assert.False(t, isTouched(Huge, Huge/2))
}

func TestGettingPagesEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	memory := []byte{1}
	require.ErrorIs(t, Touch(ctx, &kernel.Threads{}, memory), context.Canceled)
	assert.EqualValues(t, 1, memory[0])
	require.ErrorIs(t, TouchIfNew(ctx, make([]byte, Huge)), context.Canceled)
}
