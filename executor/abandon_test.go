package executor_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// reportingOp is a [slowOp] with an effect: it sends its result to the context's channel. Before
// that it announces so many bytes, and afterwards it reserves as many as it has Reserves.
type reportingOp struct {
	slowOp
	Announces int64 `ir:"announces"`
	Reserves  int64 `ir:"reserves"`
}

var _ = ir.Define[reportingOp]("test.reporting")

type reportsKey struct{}

func withReports(ctx context.Context) (context.Context, chan *tensor.Tensor) {
	reports := make(chan *tensor.Tensor, 16)
	return context.WithValue(ctx, reportsKey{}, reports), reports
}

func (op *reportingOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if err := env.Announce(op.Announces); err != nil {
		return nil, err
	}
	out, _ := op.slowOp.Eval(env, in)
	if reports, ok := env.Context().Value(reportsKey{}).(chan *tensor.Tensor); ok {
		reports <- out[0]
	}
	return out, env.Reserve(op.Reserves)
}

func reporting(announces, reserves int64) func(*builder.Builder, *ir.Value) *ir.Value {
	return func(b *builder.Builder, x *ir.Value) *ir.Value {
		return builder.Create(b, &reportingOp{slowOp{Operand: x}, announces, reserves}).Result
	}
}

func TestCancellationDoesNotWaitForWhatIgnoresIt(t *testing.T) {
	recursive := parseMain(t, `!T = tensor<1xf32>
	func.func @main(%x: !T) -> !T {
		%more = stablehlo.constant dense<true> : tensor<i1>
		%y = call @again(%x, %more) : (!T, tensor<i1>) -> !T
		return %y : !T
	}
	func.func private @again(%x: !T, %more: tensor<i1>) -> !T {
		%y = "stablehlo.if"(%more) ({
			%enough = stablehlo.not %more : tensor<i1>
			%z = func.call @again(%x, %enough) : (!T, tensor<i1>) -> !T
			stablehlo.return %z : !T
		}, {
			%z = "test.reporting"(%x) {announces = 0, reserves = 0} : (!T) -> !T
			stablehlo.return %z : !T
		}) : (tensor<i1>) -> !T
		return %y : !T
	}`)
	large, small := []int{100, 100}, []int{1}
	for name, c := range map[string]struct {
		fn      *ir.FuncOp
		dims    []int
		options executor.Options
	}{
		"a pass":                    {classifier(t), large, slowCompiler()},
		"a pure op":                 {fn: layer{dims: large, body: slow}.build(t), dims: large},
		"an op with an effect":      {fn: layer{dims: large, body: reporting(0, 0)}.build(t), dims: large},
		"an op on one number":       {fn: layer{dims: small, body: reporting(0, 0)}.build(t), dims: small},
		"an op in a recursive call": {fn: recursive, dims: small},
	} {
		t.Run(name, func(t *testing.T) {
			g, x, program := newGate(), noise(c.dims...), mustCompile(t, c.fn, c.options)
			ctx, cancel := context.WithCancel(t.Context())
			done := g.start(ctx, program, x)
			cancel()
			require.ErrorIs(t, <-done, context.Canceled)

			close(g.open)
			clear(x.Bytes()) // the race detector tells if the abandoned work still reads it
			_, err := program.Run(t.Context(), x)
			require.NoError(t, err)
		})
	}
}

// askingOp is a [slowOp] that first asks for as many bytes as its operand says.
type askingOp struct {
	slowOp
	Writes bool `ir:"writes"`
}

var _ = ir.Define[askingOp]("test.asking")

func (op *askingOp) Effects() ir.Effect {
	if op.Writes {
		return ir.Writes
	}
	return ir.Reads
}

func (op *askingOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	ask := env.Reserve
	if op.Writes {
		ask = env.Announce
	}
	if err := ask(int64(in[0].FloatAt(0))); err != nil {
		return nil, err
	}
	return op.slowOp.Eval(env, in)
}

func TestCancellationDoesNotWaitForAQuickOpThatFindsMuchToDo(t *testing.T) {
	for _, writes := range []bool{false, true} {
		program := mustCompile(t, layer{dims: []int{1}, body: func(b *builder.Builder, x *ir.Value) *ir.Value {
			return builder.Create(b, &askingOp{slowOp{Operand: x}, writes}).Result
		}}.build(t), executor.Options{})
		for range 10 {
			_, err := program.Run(t.Context(), tensor.Vector[float32](1))
			require.NoError(t, err)
		}
		g := newGate()
		ctx, cancel := context.WithCancel(t.Context())
		done := g.start(ctx, program, tensor.Vector[float32](1<<20))
		cancel()
		require.ErrorIs(t, <-done, context.Canceled)
		close(g.open)
	}
}

func TestAnAbandonedOpKeepsItsOperands(t *testing.T) {
	report := reporting(0, 0)
	for name, body := range map[string]func(*builder.Builder, *ir.Value) *ir.Value{
		"the caller's": report,
		"in the arena": func(b *builder.Builder, x *ir.Value) *ir.Value { return report(b, mhlo.Abs(b, x)) },
	} {
		t.Run(name, func(t *testing.T) {
			program := mustCompile(t, layer{dims: []int{100, 100}, body: body}.build(t), executor.Options{})
			g, x := newGate(), noise(100, 100)
			want, err := program.Run(context.Background(), x)
			require.NoError(t, err)
			ctx, cancel := context.WithCancel(t.Context())
			ctx, reports := withReports(ctx)
			done := g.start(ctx, program, x)
			cancel()
			require.ErrorIs(t, <-done, context.Canceled)

			clear(x.Bytes())
			_, err = program.Run(t.Context(), x)
			require.NoError(t, err)
			close(g.open)
			assert.True(t, want[0].Identical(<-reports))
		})
	}
}

func TestAnEffectHappensOnceWhereverItsOpIsEvaluated(t *testing.T) {
	for _, size := range [][2]int64{{0, 0}, {1 << 20, 0}, {ir.Unbounded, 0}, {0, 1 << 20}} {
		program := mustCompile(t, layer{dims: []int{1}, body: reporting(size[0], size[1])}.build(t), executor.Options{})
		ctx, reports := withReports(t.Context())
		for run := range 3 {
			_, err := program.Run(ctx, noise(1))
			require.NoError(t, err)
			require.Len(t, reports, run+1, size)
		}
	}
}

func TestRandomProgramsComputeTheSameAside(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*programs/5; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			fn, args, err := randomProgram(seed + 2<<32)
			require.NoError(t, err)
			program, err := executor.CompileWithLongSteps(fn, executor.Options{Threads: 3, Portable: seed%2 == 0})
			require.NoError(t, err)
			want, err := program.Run(context.Background(), args...)
			require.NoError(t, err)
			got := make([]*tensor.Tensor, len(want))
			for i, x := range want {
				got[i] = tensor.Zeros(x.DType(), x.Shape()...)
			}
			require.NoError(t, program.RunInto(t.Context(), got, args))
			for i := range want {
				require.True(t, want[i].Identical(got[i]), "result %d of\n%.20000s", i, ir.Text(fn))
			}
		})
	}
}

// shortLived is a context that ends when its channel has been asked for so many times.
type shortLived struct {
	context.Context //nolint:containedctx // it is one
	cancel          context.CancelFunc
	left            chan struct{}
}

func newShortLived(parent context.Context, n int) shortLived {
	c := shortLived{left: make(chan struct{}, n)}
	c.Context, c.cancel = context.WithCancel(parent)
	return c
}

func (c shortLived) Done() <-chan struct{} {
	select {
	case c.left <- struct{}{}:
	default:
		c.cancel()
	}
	return c.Context.Done()
}

// The race detector sees what the portable path touches.
func TestAnAbandonedKernelLeavesTheCallersTensorsAlone(t *testing.T) {
	program, err := executor.CompileWithLongSteps(square(100).build(t), executor.Options{Portable: true})
	require.NoError(t, err)
	want, err := program.Run(context.Background(), noise(100, 100))
	require.NoError(t, err)
	var results []*tensor.Tensor
	for n := 0; ; n++ {
		x, result := noise(100, 100), tensor.Zeros(tensor.F32, 100, 100)
		err := program.RunInto(newShortLived(t.Context(), n), []*tensor.Tensor{result}, []*tensor.Tensor{x})
		if err == nil {
			assert.True(t, want[0].Identical(result))
			break
		}
		require.ErrorIs(t, err, context.Canceled)
		clear(x.Bytes())
		clear(result.Bytes())
		results = append(results, result)
	}
	require.NotEmpty(t, results)
	for _, result := range results {
		assert.True(t, tensor.Zeros(tensor.F32, 100, 100).Identical(result))
	}
}
