package executor_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// vaulted is a program whose weights are in a vault, beside the same one without.
type vaulted struct {
	*executor.Vault
	program, plain *executor.Program
}

// newVaulted compiles a body, which takes rows of 128 and two matrices of 128×128 and 128×70.
func newVaulted(t *testing.T, batch int, body func(b *builder.Builder, x, square, narrow *ir.Value) []*ir.Value) vaulted {
	function := func(allocate func(int) []byte) *ir.FuncOp {
		return build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
			constant := func(dims ...int) *ir.Value {
				elements := noise(dims...).Bytes()
				memory := allocate(len(elements))
				w, err := tensor.FromBytes(tensor.F32, memory[:copy(memory, elements)], dims...)
				require.NoError(t, err)
				return mhlo.Constant(b, w)
			}
			return body(b, args[0], constant(128, 128), constant(128, 70))
		}, ir.Tensor(tensor.F32, batch, 128))
	}
	v := vaulted{Vault: &executor.Vault{}, plain: nativeOrSkip(t, function(func(size int) []byte { return make([]byte, size) }))}
	v.program = mustCompile(t, function(v.Allocate), executor.Options{Vault: v.Vault})
	return v
}

func (v vaulted) assertSameBits(t *testing.T, batch int) {
	want, plainErr := v.plain.Run(t.Context(), noise(batch, 128))
	got, err := v.program.Run(t.Context(), noise(batch, 128))
	if err := errors.Join(plainErr, err); err != nil {
		t.Error(err) // not require, as this runs on several goroutines
		return
	}
	for i := range got {
		assert.True(t, want[i].Identical(got[i]), "result %d for a batch of %d", i, batch)
	}
}

func twoLayers(b *builder.Builder, x, square, narrow *ir.Value) []*ir.Value {
	return []*ir.Value{mhlo.MatMul(b, mhlo.Abs(b, mhlo.MatMul(b, x, square)), narrow)}
}

func TestPackedWeightsAreHeldOnce(t *testing.T) {
	v := newVaulted(t, ir.Dynamic, twoLayers)
	v.assertSameBits(t, 1)
	assert.Equal(t, 2, v.Evicted())

	var runs sync.WaitGroup
	for _, batch := range []int{1, 2, 7, 40, 300} {
		runs.Go(func() { v.assertSameBits(t, batch) })
	}
	runs.Wait()
	require.Eventually(t, func() bool { return v.Evicted() == 2 }, time.Minute, 10*time.Millisecond)
	v.assertSameBits(t, 7)
	v.assertSameBits(t, 13)
}

func TestAWarmRunInMappedMemoryAllocatesNothing(t *testing.T) {
	v, ctx, args := newVaulted(t, ir.Dynamic, twoLayers), t.Context(), []*tensor.Tensor{noise(5000, 128)}
	results, err := v.program.Run(ctx, args...)
	require.NoError(t, err)
	assert.Zero(t, testing.AllocsPerRun(5, func() { err = errors.Join(err, v.program.RunInto(ctx, results, args)) }))
	assert.NoError(t, err)
}

// countdown is a context that ends once it has been asked so many times.
type countdown struct {
	context.Context
	mu   sync.Mutex
	left int
}

func (c *countdown) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestWeightsSurviveACancellationAtAnyPoint(t *testing.T) {
	for patience, err := 0, context.Canceled; err != nil; patience++ {
		require.ErrorIs(t, err, context.Canceled)
		v := newVaulted(t, ir.Dynamic, twoLayers)
		_, err = v.program.Run(&countdown{Context: t.Context(), left: patience}, noise(3, 128))
		v.assertSameBits(t, 50)
	}
}

func TestWeightsThatARunReadsStay(t *testing.T) {
	type body = func(b *builder.Builder, x, square, narrow *ir.Value) []*ir.Value
	also := func(more func(b *builder.Builder, x, square *ir.Value) *ir.Value) body {
		return func(b *builder.Builder, x, square, narrow *ir.Value) []*ir.Value {
			return append(twoLayers(b, x, square, narrow), more(b, x, square))
		}
	}
	for name, c := range map[string]struct {
		body    body
		evicted int
	}{
		"as a result": {also(func(b *builder.Builder, _, w *ir.Value) *ir.Value { return mhlo.Reshape(b, w, 64, 256) }), 1},
		"by a kernel": {also(mhlo.Add), 1},
		"in a loop": {also(func(b *builder.Builder, x, w *ir.Value) *ir.Value {
			return counted(b, mhlo.Constant(b, tensor.Scalar[int32](100)), []*ir.Value{x}, func(_ *ir.Value, state []*ir.Value) []*ir.Value {
				return []*ir.Value{mhlo.Tanh(b, mhlo.Add(b, state[0], w))}
			})[0]
		}), 1},
		"by an Eval": {also(func(b *builder.Builder, x, w *ir.Value) *ir.Value { return mhlo.Sort(b, 0, mhlo.LT, x, w)[1] }), 0},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVaulted(t, 128, c.body)
			v.assertSameBits(t, 128)
			assert.Equal(t, c.evicted, v.Evicted())
		})
	}
}

func TestWeightsOfAnyWidthAreRestored(t *testing.T) {
	for _, dtype := range []tensor.DType{tensor.F64, tensor.BF16, tensor.I32} {
		w := tensor.FromInts(dtype, intlist.Span(0, 128*200), 128, 200)
		function := func(memory []byte) *ir.FuncOp {
			weights, err := tensor.FromBytes(dtype, memory[:copy(memory, w.Bytes())], w.Shape()...)
			require.NoError(t, err)
			return build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
				return []*ir.Value{mhlo.MatMul(b, mhlo.Convert(b, args[0], dtype), mhlo.Constant(b, weights))}
			}, ir.Tensor(tensor.F32, ir.Dynamic, 128))
		}
		v := vaulted{Vault: &executor.Vault{}, plain: nativeOrSkip(t, function(make([]byte, w.Size())))}
		v.program = mustCompile(t, function(v.Allocate(int(w.Size()))), executor.Options{Vault: v.Vault})
		for _, batch := range []int{40, 1, 300} {
			v.assertSameBits(t, batch)
		}
	}
}
