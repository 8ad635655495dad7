package executor_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tensor"
)

func noise(dims ...int) *tensor.Tensor {
	t := tensor.Zeros(tensor.F32, dims...)
	random, data := rand.New(rand.NewPCG(uint64(t.Len()), 3)), tensor.Data[float32](t)
	for i := range data {
		data[i] = 2*random.Float32() - 1
	}
	return t
}

// classifier is a dense layer and a softmax, for any batch size.
func classifier(t testing.TB) *ir.FuncOp {
	return build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		return []*ir.Value{softmax(b, mhlo.MatMul(b, args[0], mhlo.Constant(b, noise(100, 70))))}
	}, ir.Tensor(tensor.F32, ir.Dynamic, 100))
}

func mustCompile(t testing.TB, fn *ir.FuncOp, options executor.Options) *executor.Program {
	t.Helper()
	program, err := executor.Compile(fn, options)
	require.NoError(t, err)
	return program
}

func nativeOrSkip(t testing.TB, fn *ir.FuncOp) *executor.Program {
	t.Helper()
	program := mustCompile(t, fn, executor.Options{})
	if program.Backend() == "portable" {
		t.Skip("this machine has no back end")
	}
	return program
}

func parseMain(t testing.TB, text string) *ir.FuncOp {
	t.Helper()
	fn, ok := rewritetest.Parse(t, text).Func("main")
	require.True(t, ok)
	return fn
}

func TestAnyBatchSize(t *testing.T) {
	for _, batch := range []int{0, 1, 7, 300} {
		requireAsInterpreted(t, classifier(t), 1e-6, noise(batch, 100))
	}
}

func TestEachShapeIsCompiledOnceAndGivesTheSameBits(t *testing.T) {
	var compilations atomic.Int32
	count := rewrite.NewPass("count", func(context.Context, *ir.ModuleOp) error {
		compilations.Add(1)
		return nil
	})
	serial := mustCompile(t, classifier(t), executor.Options{Threads: 1})
	shared := mustCompile(t, classifier(t), executor.Options{Threads: 4, Lower: count})
	batches := []int{1, 5, 200, 513}
	var group errgroup.Group
	for caller := range 64 {
		x := noise(batches[caller%len(batches)], 100)
		want, err := serial.Run(t.Context(), x)
		require.NoError(t, err)
		group.Go(func() error {
			for range 20 {
				if got, err := shared.Run(t.Context(), x); err != nil || !got[0].Identical(want[0]) {
					return errors.Join(err, errors.New("the result differs from the serial one"))
				}
			}
			return nil
		})
	}
	require.NoError(t, group.Wait())
	assert.EqualValues(t, len(batches), compilations.Load())
}

func TestPlansFillNoMoreThanHalfOfTheLimit(t *testing.T) {
	b := builder.NewFunc("chain")
	y := b.Arg(ir.Tensor(tensor.F32, ir.Dynamic))
	for range 100 {
		y = mhlo.Sine(b, y)
	}
	fn, err := b.Finish(y)
	require.NoError(t, err)
	const shapes = 10
	for limit, want := range map[int64]int{1 << 20: 2 * shapes, 1 << 24: shapes} {
		compilations := 0
		program := mustCompile(t, fn, executor.Options{MaxMemory: limit, Lower: rewrite.NewPass("count", func(context.Context, *ir.ModuleOp) error {
			compilations++
			return nil
		})})
		for i := range 2 * shapes {
			_, err := program.Run(t.Context(), noise(i%shapes))
			require.NoError(t, err)
		}
		assert.Equal(t, want, compilations)
	}
}

func TestPlansAreEvictedAndFailuresAreNotKept(t *testing.T) {
	compilations, fail := 0, errors.New("not yet")
	program := mustCompile(t, classifier(t), executor.Options{Lower: rewrite.NewPass("count", func(context.Context, *ir.ModuleOp) error {
		compilations++
		return fail
	})})
	_, err := program.Run(t.Context(), noise(1, 100))
	require.ErrorIs(t, err, fail)

	fail = nil
	for _, batch := range append(rand.New(rand.NewPCG(1, 1)).Perm(100), 1000) {
		_, err = program.Run(t.Context(), noise(batch, 100))
		require.NoError(t, err)
	}
	assert.Equal(t, 102, compilations)
	for batch := range 100 {
		_, err = program.Run(t.Context(), noise(batch, 100))
		require.NoError(t, err)
	}
	assert.Greater(t, compilations, 102+30, "a hundred plans cannot all have been kept")
}

func TestRunIntoAllocatesNothing(t *testing.T) {
	program := nativeOrSkip(t, classifier(t))
	args, results := []*tensor.Tensor{noise(300, 100)}, []*tensor.Tensor{tensor.Zeros(tensor.F32, 300, 70)}
	var err error
	assert.Zero(t, testing.AllocsPerRun(10, func() { err = program.RunInto(t.Context(), results, args) }))
	require.NoError(t, err)
	want, err := program.Run(t.Context(), args...)
	require.NoError(t, err)
	assert.True(t, want[0].Identical(results[0]))
}

func TestResultsMayBeArguments(t *testing.T) {
	square := ir.Tensor(tensor.F32, 40, 40)
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		return []*ir.Value{mhlo.Transpose(b, args[0], 1, 0), args[0]}
	}, square, square)
	for _, program := range everyPath(t, fn) {
		state := []*tensor.Tensor{noise(40, 40), tensor.Zeros(tensor.F32, 40, 40)}
		want, err := program.Run(t.Context(), state...)
		require.NoError(t, err)
		require.NoError(t, program.RunInto(t.Context(), state, state))
		assert.True(t, want[0].Identical(state[0]) && want[1].Identical(state[1]), program.Backend())
	}
}

func TestAnyOfManyResultsMayBeAnArgument(t *testing.T) {
	const n = 7
	b := builder.NewFunc("rotate")
	var values []*ir.Value
	for range n {
		values = append(values, mhlo.Negate(b, b.Arg(ir.Tensor(tensor.F32, 2))))
	}
	fn, err := b.Finish(append(values[1:], values[0])...)
	require.NoError(t, err)
	program := mustCompile(t, fn, executor.Options{})
	for shared := range n + 1 {
		var args, results []*tensor.Tensor
		for i := range n {
			args, results = append(args, tensor.Vector(float32(i), 1)), append(results, tensor.Zeros(tensor.F32, 2))
		}
		if shared < n {
			results[shared] = args[(shared+3)%n]
		}
		require.NoError(t, program.RunInto(t.Context(), results, args))
		for i, result := range results {
			assert.Equal(t, []float64{-float64((i + 1) % n), -1}, result.Floats())
		}
	}
}

func TestDeepNestsOfLoopsAndBranches(t *testing.T) {
	text := "%y = stablehlo.add %x, %x : !T"
	for level := range 15 {
		text = strings.NewReplacer("$N", fmt.Sprint(level), "$BODY", text).Replace(`
			%w:2 = stablehlo.while(%s$N = %x, %more$N = %p) : !T, tensor<i1> cond { stablehlo.return %more$N : tensor<i1> } do {
				%b = "stablehlo.if"(%more$N) ({ $BODY stablehlo.return %y : !T }, { stablehlo.return %x : !T }) : (tensor<i1>) -> !T
				%sum = stablehlo.add %s$N, %b : !T
				%done = stablehlo.not %more$N : tensor<i1>
				stablehlo.return %sum, %done : !T, tensor<i1>
			}
			%y = stablehlo.negate %w#0 : !T`)
	}
	fn := parseMain(t, "!T = tensor<4xf32>\nfunc.func @main(%x: !T, %p: tensor<i1>) -> !T { "+text+" return %y : !T }")
	requireAsInterpreted(t, fn, 0, noise(4), tensor.Scalar(true))
}

func TestResultsShareNoMemory(t *testing.T) {
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		twice := mhlo.Add(b, args[0], args[0])
		return []*ir.Value{args[0], mhlo.Constant(b, tensor.Vector[float32](5, 6)), twice, twice, mhlo.Reshape(b, twice, 1, 2)}
	}, ir.Tensor(tensor.F32, 2))
	for _, program := range everyPath(t, fn) {
		x := tensor.Vector[float32](1, 2)
		for range 2 {
			out, err := program.Run(t.Context(), x)
			require.NoError(t, err)
			for i, want := range [][]float32{{1, 2}, {5, 6}, {2, 4}, {2, 4}, {2, 4}} {
				assert.Equal(t, want, tensor.Data[float32](out[i]), "result %d on %s", i, program.Backend())
				clear(out[i].Bytes())
			}
		}
	}
}

func TestBadCalls(t *testing.T) {
	anyVector := ir.Tensor(tensor.F32, ir.Dynamic)
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		return []*ir.Value{mhlo.Add(b, args[0], args[1])}
	}, anyVector, anyVector)
	for _, program := range everyPath(t, fn) {
		for want, args := range map[string][]*tensor.Tensor{
			"argument count is 1, want 2":                         {noise(2)},
			"argument 1 is nil, want tensor<?xf32>":               {noise(2), nil},
			"argument 0 is a tensor<1xi32>, want tensor<?xf32>":   {tensor.Vector[int32](1), noise(1)},
			"argument 1 is a tensor<2x2xf32>, want tensor<?xf32>": {noise(2), noise(2, 2)},
			"mhlo.add": {noise(2), noise(3)},
		} {
			_, err := program.Run(t.Context(), args...)
			require.ErrorContains(t, err, want)
		}
		err := program.RunInto(t.Context(), []*tensor.Tensor{noise(3)}, []*tensor.Tensor{noise(2), noise(2)})
		require.EqualError(t, err, "result 0 is a tensor<3xf32>, want tensor<2xf32>")
	}

	unknown := parseMain(t, `func.func @main() { "some.op"() : () -> () return }`)
	_, err := mustCompile(t, unknown, executor.Options{}).Run(t.Context())
	require.ErrorContains(t, err, "some.op: the op cannot be run")
	_, err = executor.Compile(nil, executor.Options{})
	require.Error(t, err)
}

func TestLoopBodiesAreCompiled(t *testing.T) {
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		zero, weights := mhlo.Constant(b, tensor.Scalar[int32](0)), mhlo.Constant(b, noise(20, 20))
		bias := mhlo.Tanh(b, args[0]) // a captured value that lies in the arena
		return mhlo.While(b, []*ir.Value{zero, mhlo.Negate(b, args[0])},
			func(state []*ir.Value) *ir.Value { return mhlo.Compare(b, state[0], args[1], mhlo.LT) },
			func(state []*ir.Value) []*ir.Value {
				next := mhlo.Tanh(b, mhlo.Add(b, mhlo.MatMul(b, state[1], weights), bias))
				return []*ir.Value{mhlo.Add(b, state[0], mhlo.FullLike(b, zero, 1)), next}
			})
	}, ir.Tensor(tensor.F32, 3, 20), ir.Tensor(tensor.I32))
	for _, turns := range []int32{0, 3} {
		requireAsInterpreted(t, fn, 1e-5, noise(3, 20), tensor.Scalar(turns))
	}
}

func TestCancellationEndsALoop(t *testing.T) {
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		return mhlo.While(b, args,
			func(state []*ir.Value) *ir.Value { return mhlo.IsFinite(b, state[0]) },
			func(state []*ir.Value) []*ir.Value { return []*ir.Value{mhlo.Negate(b, state[0])} })
	}, ir.Tensor(tensor.F32))
	for _, program := range everyPath(t, fn) {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		_, err := program.Run(ctx, noise())
		cancel()
		require.ErrorIs(t, err, context.DeadlineExceeded)
	}
}

func TestHugeTensorsAreRefused(t *testing.T) {
	const huge = "tensor<1000000x1000000xf32>"
	for _, body := range []string{
		`%0 = mhlo.constant dense<1.0> : ` + huge,
		`%0 = "mhlo.broadcast_in_dim"(%x) {broadcast_dimensions = dense<> : tensor<0xi64>} : (tensor<f32>) -> ` + huge,
	} {
		fn := parseMain(t, `func.func @main(%x: tensor<f32>) -> `+huge+` { `+body+` return %0 : `+huge+` }`)
		for _, program := range everyPath(t, fn) {
			_, err := program.Run(t.Context(), noise())
			require.ErrorContains(t, err, "a "+huge+" is larger than the")
			require.ErrorIs(t, err, fault.ErrLimit)
		}
	}
}

func TestSizesThatComeFromDataAreLimited(t *testing.T) {
	for _, op := range []string{
		`"mhlo.dynamic_iota"(%n) {iota_dimension = 0} : (tensor<1xi32>)`,
		`"mhlo.dynamic_broadcast_in_dim"(%x, %n) {broadcast_dimensions = dense<> : tensor<0xi64>} : (tensor<f32>, tensor<1xi32>)`,
		`"mhlo.rng"(%x, %x, %n) {rng_distribution = #mhlo.rng_distribution<NORMAL>} : (tensor<f32>, tensor<f32>, tensor<1xi32>)`,
		`"mhlo.dynamic_pad"(%v, %x, %n, %n, %n) : (tensor<1xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>)`,
	} {
		fn := parseMain(t, `func.func @main(%x: tensor<f32>, %v: tensor<1xf32>, %n: tensor<1xi32>) -> tensor<?xf32> {
			%0 = `+op+` -> tensor<?xf32>
			return %0 : tensor<?xf32> }`)
		program := mustCompile(t, fn, executor.Options{MaxMemory: 1000})
		_, err := program.Run(t.Context(), noise(), noise(1), tensor.Vector[int32](100))
		require.NoError(t, err, op)
		_, err = program.Run(t.Context(), noise(), noise(1), tensor.Vector[int32](251))
		require.ErrorIs(t, err, fault.ErrLimit, op)
	}
}

func TestAHugeWindowIsRefused(t *testing.T) {
	fn := parseMain(t, `func.func @main(%x: tensor<1x1xf64>, %init: tensor<f64>) -> tensor<1x1xf64> {
		%0 = "mhlo.reduce_window"(%x, %init) ({ ^bb0(%a: tensor<f64>, %b: tensor<f64>): mhlo.return %a : tensor<f64> })
		  {window_dimensions = dense<200001> : tensor<2xi64>, padding = dense<100000> : tensor<2x2xi64>}
		  : (tensor<1x1xf64>, tensor<f64>) -> tensor<1x1xf64>
		return %0 : tensor<1x1xf64> }`)
	for _, program := range everyPath(t, fn) {
		_, err := program.Run(t.Context(), tensor.Zeros(tensor.F64, 1, 1), tensor.Scalar(0.0))
		require.ErrorIs(t, err, fault.ErrLimit)
	}
}

// faultyOp has a bug.
type faultyOp struct{ ir.Operation }

var _ = ir.Define[faultyOp]("test.faulty")

func (*faultyOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) { return in[:1], nil }

func TestAPanicInAnOpIsAnError(t *testing.T) {
	fn := parseMain(t, `func.func @main() { "test.faulty"() : () -> () loc("here") return }`)
	_, err := mustCompile(t, fn, executor.Options{}).Run(t.Context())
	require.ErrorContains(t, err, "here: test.faulty: the op panicked: runtime error")
}

func TestOnlyTheLatestShapesKeepAnArena(t *testing.T) {
	const rows, arenaBytes = 1 << 10, 4 << 20
	program := nativeOrSkip(t, build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		wide := mhlo.MatMul(b, args[0], weights(b, 2, arenaBytes/4/rows))
		return []*ir.Value{mhlo.MatMul(b, wide, weights(b, arenaBytes/4/rows, 2))}
	}, ir.Tensor(tensor.F32, ir.Dynamic, 2)))
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heap()
	for extra := range 20 {
		_, err := program.Run(t.Context(), noise(rows+extra, 2))
		require.NoError(t, err)
	}
	assert.Less(t, heap()-before, 3*arenaBytes)
	runtime.KeepAlive(program)
}

func TestStringResultsMayBeAmongTheArguments(t *testing.T) {
	words := ir.Tensor(tensor.String, 1)
	fn := build(t, func(_ *builder.Builder, args []*ir.Value) []*ir.Value { return []*ir.Value{args[1], args[0]} }, words, words)
	both := []*tensor.Tensor{tensor.Vector("a"), tensor.Vector("b")}
	require.NoError(t, mustCompile(t, fn, executor.Options{}).RunInto(t.Context(), both, both))
	assert.Equal(t, "ba", tensor.Data[string](both[0])[0]+tensor.Data[string](both[1])[0])
}
