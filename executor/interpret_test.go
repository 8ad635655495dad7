package executor_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// repeatInterpreter counts the functions that are specialized, and so compiled.
type repeatInterpreter struct {
	rewrite.Pass
	compiled int
}

func (r *repeatInterpreter) LowerStatic(ctx context.Context, root ir.Op) error {
	r.compiled++
	return r.Run(ctx, root)
}

func (r *repeatInterpreter) LowerPlain(ctx context.Context, fn *ir.FuncOp) error {
	return r.Run(ctx, fn)
}

func (*repeatInterpreter) MovesElements(op ir.Op) bool                              { return op.OpName() == "test.repeat" }
func (*repeatInterpreter) Measures(ir.Op) bool                                      { return false }
func (*repeatInterpreter) RoundsOnce(ir.Op) bool                                    { return false }
func (*repeatInterpreter) KeepsRows(ir.Op) bool                                     { return false }
func (*repeatInterpreter) ServesAllShapes(*ir.FuncOp) bool                          { return false }
func (*repeatInterpreter) Shortcut(*ir.Env, ir.Op, []*tensor.Tensor) *tensor.Tensor { return nil }

func TestExactOpsAreCompiledOnlyForSizesThatRecur(t *testing.T) {
	vector := ir.Tensor(tensor.F32, ir.Dynamic)
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		x := builder.Create(b, &positivesOp{Operand: args[0]}, vector).Result
		x = builder.Create(b, &repeatOp{Operand: x, Count: args[1]}, vector).Result
		return []*ir.Value{mhlo.Reverse(b, x, 0)}
	}, ir.Tensor(tensor.F32, 3), ir.Tensor(tensor.I32))
	lower := &repeatInterpreter{Pass: lowerRepeats(new(int))}
	program := mustCompile(t, fn, executor.Options{Lower: lower})
	check := func(count int) {
		out, err := program.Run(t.Context(), tensor.Vector[float32](1, -2, 3), tensor.Scalar(int32(count)))
		require.NoError(t, err)
		require.Equal(t, slices.Repeat([]float32{3, 1}, count), tensor.Data[float32](out[0]))
	}

	for count := 1; count < 200; count++ {
		check(count)
	}
	assert.Equal(t, 1, lower.compiled, "only the function itself")
	for lower.compiled == 1 {
		check(7)
	}
	check(7)
	check(8)
	assert.Equal(t, 2, lower.compiled)

	_, err := program.Run(t.Context(), noise(3), tensor.Scalar[int32](-1))
	require.ErrorContains(t, err, "the count is negative")
}
