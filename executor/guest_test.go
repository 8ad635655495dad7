package executor_test

import (
	"bytes"
	"context"
	"io"
	"runtime"
	"runtime/pprof"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// gate holds up whoever passes until it opens, whatever becomes of their context.
type gate struct{ reached, open chan struct{} }

func newGate() gate { return gate{make(chan struct{}, 16), make(chan struct{})} }

func (g gate) pass() {
	g.reached <- struct{}{}
	<-g.open
}

type gateKey struct{}

// in returns a context in which a [slowOp] passes the gate.
func (g gate) in(ctx context.Context) context.Context { return context.WithValue(ctx, gateKey{}, g) }

// slowOp yields its operand once it has passed the context's gate, if there is one.
type slowOp struct {
	ir.Operation
	Operand *ir.Value
	Result  *ir.Value `ir:"result"`
}

var _ = ir.Define[slowOp]("test.slow", ir.Pure)

func (op *slowOp) Infer() ([]*ir.Type, error) { return []*ir.Type{op.Operand.Type()}, nil }

func (*slowOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if g, ok := env.Context().Value(gateKey{}).(gate); ok {
		g.pass()
	}
	return []*tensor.Tensor{in[0].Clone()}, nil
}

func slow(b *builder.Builder, x *ir.Value) *ir.Value {
	return builder.Create(b, &slowOp{Operand: x}).Result
}

// readingOp is a [slowOp] that reads state, and says that it needs so many bytes.
type readingOp struct {
	slowOp
	Bytes int64 `ir:"bytes"`
}

var _ = ir.Define[readingOp]("test.reading")

func (*readingOp) Effects() ir.Effect { return ir.Reads }

func (op *readingOp) Workspace([]*tensor.Tensor) int64 { return op.Bytes }

// reading returns a function of one number whose op needs so many bytes.
func reading(t *testing.T, bytes int64) *ir.FuncOp {
	return layer{dims: []int{1}, body: func(b *builder.Builder, x *ir.Value) *ir.Value {
		return builder.Create(b, &readingOp{slowOp{Operand: x}, bytes}).Result
	}}.build(t)
}

// start begins a run, and returns once that has reached the gate.
func (g gate) start(ctx context.Context, program *executor.Program, x *tensor.Tensor) <-chan error {
	done := make(chan error, 1)
	go func() {
		_, err := program.Run(g.in(ctx), x)
		done <- err
	}()
	<-g.reached
	return done
}

// slowCompiler returns options with which compiling passes the context's gate, if there is one.
func slowCompiler() executor.Options {
	return executor.Options{Lower: rewrite.NewPass("slow", func(ctx context.Context, _ ir.Op) error {
		if g, ok := ctx.Value(gateKey{}).(gate); ok {
			g.pass()
		}
		return nil
	})}
}

func TestACompilationHoldsUpNoOtherShapes(t *testing.T) {
	g, program := newGate(), mustCompile(t, classifier(t), slowCompiler())
	done := g.start(t.Context(), program, noise(1, 100))
	_, err := program.Run(t.Context(), noise(2, 100))
	require.NoError(t, err)
	close(g.open)
	require.NoError(t, <-done)
}

func TestConcurrentRunsShareTheLimitOfMemory(t *testing.T) {
	const size = 4000
	program := mustCompile(t, layer{dims: []int{size / 4}, body: slow}.build(t), executor.Options{MaxMemory: 5 * size / 2})
	g, x := newGate(), noise(size/4)
	first, second := g.start(context.Background(), program, x), g.start(context.Background(), program, x)
	_, err := program.Run(t.Context(), x)
	require.ErrorIs(t, err, fault.ErrLimit)

	g.open <- struct{}{}
	select {
	case err = <-first:
	case err = <-second:
		second = first
	}
	require.NoError(t, err)
	close(g.open)
	require.NoError(t, <-second)
	for range 10 { // and they have given it all back
		_, err = program.Run(t.Context(), x)
		require.NoError(t, err)
	}
}

func TestConcurrentOpsShareTheRoomToWork(t *testing.T) {
	const limit = 1 << 30
	var state atomic.Int64
	program := mustCompile(t, reading(t, limit*2/3), executor.Options{MaxMemory: limit, StateSize: state.Load})
	g, x := newGate(), noise(1)
	done := g.start(context.Background(), program, x)
	_, err := program.Run(t.Context(), x)
	require.ErrorIs(t, err, fault.ErrLimit)

	close(g.open)
	require.NoError(t, <-done)
	_, err = program.Run(t.Context(), x)
	require.NoError(t, err)

	state.Store(limit / 2)
	_, err = program.Run(t.Context(), x)
	require.ErrorIs(t, err, fault.ErrLimit)
}

func TestWeightsAndBuffersCountTowardsTheLimit(t *testing.T) {
	const sizeOfWeights = 4 * 100 * 70
	_, err := executor.Compile(classifier(t), executor.Options{MaxMemory: sizeOfWeights - 1})
	require.ErrorIs(t, err, fault.ErrLimit)

	for _, portable := range []bool{false, true} {
		program := mustCompile(t, classifier(t), executor.Options{MaxMemory: 20 * sizeOfWeights, Portable: portable})
		_, err = program.Run(t.Context(), noise(1999, 100))
		require.ErrorIs(t, err, fault.ErrLimit)
		_, err = program.Run(t.Context(), noise(10, 100))
		require.NoError(t, err)
	}
}

func TestAPanicInAPatternReachesItsCaller(t *testing.T) {
	broken := true
	pattern := rewrite.For("broken", func(_ *mhlo.ExpOp, rw *rewrite.Rewriter) error {
		if broken {
			panic("oops")
		}
		return rw.Skip("mended")
	})
	assert.PanicsWithValue(t, "oops", func() { _ = rewrite.Apply(classifier(t), pattern) })

	program := mustCompile(t, classifier(t), executor.Options{Lower: rewrite.Greedy{Patterns: []rewrite.Pattern{pattern}}.Pass("lower")})
	_, err := program.Run(t.Context(), noise(1, 100))
	var caught *fault.PanicError
	require.ErrorAs(t, err, &caught)
	assert.Equal(t, "oops", caught.Value)

	broken = false
	_, err = program.Run(t.Context(), noise(1, 100))
	require.NoError(t, err)
}

func square(size int) layer {
	return layer{dims: []int{size, size}, body: func(b *builder.Builder, x *ir.Value) *ir.Value { return mhlo.MatMul(b, x, x) }}
}

func TestIdleWorkersPark(t *testing.T) {
	_, err := mustCompile(t, square(256).build(t), executor.Options{}).Run(t.Context(), noise(256, 256))
	require.NoError(t, err)
	assert.Eventually(t, func() bool {
		stacks := make([]byte, 1<<20)
		for stack := range bytes.SplitSeq(stacks[:runtime.Stack(stacks, true)], []byte("\n\n")) {
			if bytes.Contains(stack, []byte("internal/worker.")) && !bytes.Contains(stack, []byte("[chan receive")) {
				return false
			}
		}
		return true
	}, time.Minute, time.Millisecond)
}

// Both interrupt native code with signals, and walk the stacks that they find.
func TestProfilingAndCollectingDuringNativeRuns(t *testing.T) {
	program, x := nativeOrSkip(t, square(384).build(t)), noise(384, 384)
	want, err := program.Run(t.Context(), x)
	require.NoError(t, err)
	if err := pprof.StartCPUProfile(io.Discard); err != nil {
		t.Skip(err)
	}
	defer pprof.StopCPUProfile()
	for range 100 {
		go runtime.GC()
		got, err := program.Run(t.Context(), x)
		require.NoError(t, err)
		require.True(t, want[0].Identical(got[0]))
	}
}
