package executor_test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// resultPages is the size of the results below, in rows of 4 KiB.
const resultPages = 3000

func assertHasItsPages(t *testing.T, result *tensor.Tensor) {
	t.Helper()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, after unix.Rusage
	require.NoError(t, unix.Getrusage(unix.RUSAGE_THREAD, &before))
	clear(result.Bytes())
	require.NoError(t, unix.Getrusage(unix.RUSAGE_THREAD, &after))
	assert.Less(t, int(after.Minflt-before.Minflt), resultPages/10, "page faults")
}

func TestLargeResultsHaveTheirPagesBeforeKernelsWriteThem(t *testing.T) {
	program := nativeOrSkip(t, build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		refused := builder.Create(b, &readingOp{slowOp{Operand: args[0]}, 1 << 50}).Result
		return []*ir.Value{mhlo.Broadcast(b, refused, resultPages)}
	}, ir.Tensor(tensor.F32, 1024)))
	for _, lent := range []bool{true, false} {
		t.Run(fmt.Sprint("lent ", lent), func(t *testing.T) {
			debug.FreeOSMemory()
			results, err := program.NewResults(t.Context(), lent, noise(1024))
			require.NoError(t, err)
			assertHasItsPages(t, results[0])
		})
	}
	t.Run("the caller's", func(t *testing.T) {
		debug.FreeOSMemory()
		result := tensor.Zeros(tensor.F32, resultPages, 1024)
		require.ErrorIs(t, program.RunInto(t.Context(), []*tensor.Tensor{result}, []*tensor.Tensor{noise(1024)}), fault.ErrLimit)
		assertHasItsPages(t, result)
	})
}

func TestTouchingTheCallersResultsChangesAndAllocatesNothing(t *testing.T) {
	x := tensor.Zeros(tensor.F32, 1<<20)
	tensor.Data[float32](x)[1024] = -3
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		return []*ir.Value{mhlo.Abs(b, args[0])}
	}, ir.TypeOf(x))
	results := []*tensor.Tensor{tensor.Zeros(tensor.F32, x.Len())}
	require.NoError(t, nativeOrSkip(t, fn).RunInto(t.Context(), results, []*tensor.Tensor{x}))
	assert.InDelta(t, 3, tensor.Data[float32](results[0])[1024], 0)
	requireNoAllocation(t, fn, x)
}
