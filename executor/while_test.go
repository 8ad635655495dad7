package executor_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// counted returns the state after a loop of so many turns.
func counted(b *builder.Builder, turns *ir.Value, state []*ir.Value, body func(i *ir.Value, state []*ir.Value) []*ir.Value) []*ir.Value {
	return mhlo.While(b, append([]*ir.Value{mhlo.FullLike(b, turns, 0)}, state...),
		func(state []*ir.Value) *ir.Value { return mhlo.Compare(b, state[0], turns, mhlo.LT) },
		func(state []*ir.Value) []*ir.Value {
			return append([]*ir.Value{mhlo.Add(b, state[0], mhlo.FullLike(b, turns, 1))}, body(state[0], state[1:])...)
		})[1:]
}

func TestALoopWithElementwiseStateIsOneKernel(t *testing.T) {
	for _, dims := range [][]int{{}, {4}, {3, 7}, {37, 33}} {
		t.Run(fmt.Sprint(dims), func(t *testing.T) {
			x, gains := noise(dims...), noise(dims[min(1, len(dims)):]...)
			fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
				x, turns := args[0], args[2]
				state := []*ir.Value{x, mhlo.Negate(b, x), mhlo.Compare(b, x, mhlo.FullLike(b, x, 0), mhlo.GT), mhlo.Full(b, ir.Tensor(tensor.F32), 0)}
				return counted(b, turns, state, func(i *ir.Value, s []*ir.Value) []*ir.Value {
					gain := mhlo.Broadcast(b, args[1], dims[:min(1, len(dims))]...)
					time := mhlo.Add(b, s[3], mhlo.Convert(b, i, tensor.F32))
					push := mhlo.Select(b, s[2], mhlo.Tanh(b, mhlo.BroadcastLike(b, time, x)), x)
					return []*ir.Value{s[1], mhlo.Subtract(b, push, mhlo.Multiply(b, mhlo.Tanh(b, s[0]), gain)), mhlo.Not(b, s[2]), time}
				})
			}, ir.TypeOf(x), ir.TypeOf(gains), ir.Tensor(tensor.I32))
			for _, turns := range []int32{0, 1, 64, 65, 1100} {
				requireAsInterpreted(t, fn, 1e-4, x, gains, tensor.Scalar(turns))
			}
			assert.Contains(t, namesOf(stepsOf(t, fn, x, gains, tensor.Scalar(int32(5)))), "while")
			requireNoAllocation(t, fn, x, gains, tensor.Scalar(int32(5)))
		})
	}
}

func TestALoopThatMovesItsStateIsNotElementwise(t *testing.T) {
	x := noise(5, 5)
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		return counted(b, mhlo.Constant(b, tensor.Scalar(int32(7))), []*ir.Value{args[0], args[0]}, func(_ *ir.Value, s []*ir.Value) []*ir.Value {
			return []*ir.Value{mhlo.Add(b, mhlo.Transpose(b, s[0], 1, 0), s[1]), s[0]}
		})
	}, ir.TypeOf(x))
	requireAsInterpreted(t, fn, 1e-6, x)
	requireNoAllocation(t, fn, x)
}

func TestARecurrentLayerProjectsItsInputOnce(t *testing.T) {
	const batch, steps, features, units = 2, 9, 12, 20
	x, w := noise(batch, steps, features), noise(units, units)
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		h, all := mhlo.Full(b, ir.Tensor(tensor.F32, batch, units), 0), mhlo.Full(b, ir.Tensor(tensor.F32, steps, batch, units), 0)
		return counted(b, mhlo.Constant(b, tensor.Scalar(int32(steps+2))), []*ir.Value{h, all}, func(i *ir.Value, s []*ir.Value) []*ir.Value {
			zero := mhlo.FullLike(b, i, 0)
			input := mhlo.Reshape(b, mhlo.DynamicSlice(b, args[0], []*ir.Value{zero, i, zero}, []int{batch, 1, features}), batch, features)
			recurrent := mhlo.Tanh(b, mhlo.Transpose(b, args[1], 1, 0)) // the same in every turn
			h := mhlo.Tanh(b, mhlo.Add(b, mhlo.MatMul(b, input, weights(b, features, units)), mhlo.MatMul(b, s[0], recurrent)))
			return []*ir.Value{h, mhlo.DynamicUpdateSlice(b, s[1], mhlo.Reshape(b, h, 1, batch, units), i, zero, zero)}
		})
	}, ir.TypeOf(x), ir.TypeOf(w))
	requireAsInterpreted(t, fn, 1e-4, x, w)
	requireNoAllocation(t, fn, x, w)
	assert.ElementsMatch(t, []string{"dot_general", "tanh"}, namesOf(stepsOf(t, fn, x, w))[:2])
}

func TestBranchesInALoopAllocateNothing(t *testing.T) {
	x := noise(9, 70)
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		return counted(b, mhlo.Constant(b, tensor.Scalar(int32(6))), args, func(i *ir.Value, s []*ir.Value) []*ir.Value {
			same := func() []*ir.Value { return s }
			halved := func() []*ir.Value { return []*ir.Value{mhlo.Multiply(b, s[0], mhlo.FullLike(b, s[0], 0.5))} }
			either := func() []*ir.Value {
				positive := mhlo.Compare(b, mhlo.ReduceSum(b, s[0], 0, 1), mhlo.Full(b, ir.Tensor(tensor.F32), 0), mhlo.GT)
				return mhlo.If(b, positive, func() []*ir.Value { return []*ir.Value{mhlo.Negate(b, args[0])} }, func() []*ir.Value {
					return []*ir.Value{mhlo.Exp(b, s[0])}
				})
			}
			return mhlo.Case(b, mhlo.Subtract(b, i, mhlo.FullLike(b, i, 1)), halved, same, either) // from -1 to past the end
		})
	}, ir.TypeOf(x))
	requireAsInterpreted(t, fn, 1e-6, x)
	requireNoAllocation(t, fn, x)
}

// Two parts of the state trade places, so each turn must keep what the one before made.
func TestLargeStateThatGrowsOutlastsItsTurn(t *testing.T) {
	const width, turns = 3000, 9
	rows := ir.Tensor(tensor.F32, ir.Dynamic, width)
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		count := mhlo.Full(b, ir.Tensor(tensor.I32), 0)
		state := mhlo.While(b, []*ir.Value{count, args[0], args[1]}, func(s []*ir.Value) *ir.Value {
			return mhlo.Compare(b, s[0], mhlo.FullLike(b, s[0], turns), mhlo.LT)
		}, func(s []*ir.Value) []*ir.Value {
			kept := mhlo.Concatenate(b, 0, mhlo.Negate(b, s[2]), s[1])
			return []*ir.Value{mhlo.Add(b, s[0], mhlo.FullLike(b, s[0], 1)), s[2], kept}
		})
		return state[1:]
	}, rows, rows)
	requireAsInterpreted(t, fn, 0, noise(1, width), noise(2, width))
}
