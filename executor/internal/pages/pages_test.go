package pages

import (
	"bytes"
	"runtime"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/executor/internal/loop"
)

func TestBlocksAreAlignedZerosAndKeepWhatIsNotDiscarded(t *testing.T) {
	for _, size := range []int{100, Least, Least + 1, 5<<20 + 3} {
		for _, b := range []*Block{New(size), NewInbox(size)} {
			memory := b.Bytes()
			require.Len(t, memory, size)
			assert.Zero(t, uintptr(unsafe.Pointer(&memory[0]))%loop.Alignment)
			assert.Equal(t, size, bytes.Count(memory, []byte{0}))

			copy(memory, bytes.Repeat([]byte{1}, size))
			kept := size/2 + 1
			b.Discard(kept)
			assert.Equal(t, kept, bytes.Count(memory[:kept], []byte{1}))
			memory[size-1] = 2
			runtime.KeepAlive(b)
		}
	}
}

func TestMappingsAreBoundedAndCollected(t *testing.T) {
	var blocks []*Block
	for range 5 {
		blocks = append(blocks, New(budget/4))
		assert.LessOrEqual(t, mapped.Load(), int64(budget))
	}
	runtime.KeepAlive(blocks)
	assert.Eventually(t, func() bool {
		runtime.GC()
		return mapped.Load() == 0
	}, time.Minute, time.Millisecond)
}
