package resource_test

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/resource"
)

// env is where memory is reserved.
var env = ir.NewEnv(context.Background())

func ints(values ...int32) *tensor.Tensor { return tensor.Vector(values...) }

func sizeOf(t *testing.T, table *resource.Table) int {
	size, err := table.Size(env)
	require.NoError(t, err)
	return size
}

func TestScatterLeavesEarlierReadsAlone(t *testing.T) {
	v, initial := &resource.Variable{Name: "v"}, tensor.Of([]int32{1, 2, 3, 4, 5, 6}, 3, 2)
	_, err := v.Read(env)
	require.ErrorContains(t, err, `variable "v" is not initialized`)
	require.NoError(t, v.Assign(env, kernel.Threads{}, initial, true))
	before, err := v.Read(env)
	require.NoError(t, err)

	multiply := resource.Scatter{Combine: new(kernel.Multiply)}
	require.NoError(t, v.Scatter(env, multiply, ints(2, 0, 2), tensor.Scalar[int32](10)))
	lenient := resource.Scatter{Coordinates: true, IgnoreBad: true}
	require.NoError(t, v.Scatter(env, lenient, tensor.Of([]int32{1, 0, 0, 2, 1, 0}, 3, 2), ints(7, 8, 9)))

	require.ErrorContains(t, v.Scatter(env, multiply, ints(0, 3), tensor.Scalar[int32](0)), "not in [0, 3)")
	require.ErrorContains(t, v.Scatter(env, multiply, ints(0), ints(1, 2)), "want i32[1 2]")
	require.ErrorContains(t, v.Scatter(env, resource.Scatter{Combine: new(kernel.Divide)}, ints(0), tensor.Scalar[int32](0)), "division by zero")
	require.ErrorContains(t, v.Assign(env, kernel.Threads{}, ints(1), true), "cannot be given i32[1]")

	after, err := v.Gather(env, ints(0, 1, 2), 0)
	require.NoError(t, err)
	assert.Equal(t, []int{10, 20, 9, 4, 500, 600}, after.Ints())
	assert.Equal(t, []int{1, 2, 3, 4, 5, 6}, before.Ints())
	assert.True(t, initial.Identical(before))
}

func TestAMutableTableIsAMap(t *testing.T) {
	table, err := resource.NewTable(nil, resource.Layout{Key: tensor.I32, Value: tensor.I32, Mutable: true})
	require.NoError(t, err)
	random, want := rand.New(rand.NewPCG(1, 2)), map[int32]int32{}
	for step := range int32(500) {
		a, b := random.Int32N(40), random.Int32N(40)
		if random.IntN(3) == 0 {
			require.NoError(t, table.Remove(env, ints(a, b)))
			delete(want, a)
			delete(want, b)
		} else {
			require.NoError(t, table.Insert(env, ints(a, b), ints(step, -step)))
			want[a], want[b] = step, -step
		}
		keys, values, err := table.Export(env)
		require.NoError(t, err)
		got := map[int32]int32{}
		for i, key := range tensor.Data[int32](keys) {
			got[key] = tensor.Data[int32](values)[i]
		}
		require.Equal(t, want, got)
		require.Equal(t, len(want), sizeOf(t, table))
	}
}

func TestATableThatIsFilledOnce(t *testing.T) {
	table, err := resource.NewTable(nil, resource.Layout{Key: tensor.I32, Value: tensor.String})
	require.NoError(t, err)
	_, err = table.Find(env, ints(1), tensor.Scalar(""))
	require.ErrorContains(t, err, "not initialized")

	format := resource.TextFormat{Key: -1, Value: -2, Delimiter: ",", Lines: 2, Offset: 5}
	require.ErrorContains(t, table.ImportText(env, "a,b", format), "it has 1 lines, want 2")
	require.NoError(t, table.ImportText(env, "a,b\r\nc\nd\n", format))
	require.NoError(t, table.Import(env, ints(6, 5), tensor.Vector("c", "a,b")))
	require.ErrorContains(t, table.Import(env, ints(6, 5), tensor.Vector("c", "a")), "already initialized")
	require.ErrorContains(t, table.Insert(env, ints(1), tensor.Vector("x")), "not a mutable one")

	found, err := table.Find(env, ints(7, 5, 0), tensor.Vector("x", "y", "z"))
	require.NoError(t, err)
	assert.Equal(t, []string{"x", "a,b", "z"}, tensor.Data[string](found))
	_, err = table.Find(env, tensor.Vector("5"), tensor.Scalar(""))
	assert.ErrorContains(t, err, "each key of the table is i32")
}

func TestKeysThatAreVectors(t *testing.T) {
	table, err := resource.NewTable(nil, resource.Layout{Key: tensor.I32, KeyShape: tensor.Shape{2}, Value: tensor.I32, Mutable: true}, ints(0, 0))
	require.NoError(t, err)
	require.NoError(t, table.Import(env, tensor.Of([]int32{0, 0, 1, 17, 0, 1}, 3, 2), ints(4, 5, 6)))
	found, err := table.Find(env, tensor.Of([]int32{0, 1, 17, 1, 1, 17}, 3, 2), tensor.Scalar[int32](-1))
	require.NoError(t, err)
	assert.Equal(t, []int{6, -1, 5}, found.Ints())
	assert.Equal(t, 2, sizeOf(t, table))
	assert.ErrorContains(t, table.Remove(env, ints(0, 0)), "empty key")
}

func TestAValueIsOverwrittenOnlyAfterItsLeases(t *testing.T) {
	v := &resource.Variable{}
	assign := func(x int32) { require.NoError(t, v.Assign(env, kernel.Threads{}, ints(x), true)) }
	read := func(lease *resource.Lease) *tensor.Tensor {
		value, err := v.ReadUnder(env, lease)
		require.NoError(t, err)
		return value
	}
	var first, second, third resource.Lease
	assign(1)
	one := read(&first)
	assign(2)
	two := read(&second)
	read(&third)
	third.End()
	assign(3)
	assign(4)
	assert.Equal(t, ints(1).String(), one.String())
	assert.Equal(t, ints(2).String(), two.String())

	four := read(&first)
	first.End()
	assign(5)
	assert.Same(t, four, read(&second))
	assert.Equal(t, ints(5).String(), four.String())
}

func TestOverwritingAddsNothingToAnAccount(t *testing.T) {
	var account resource.Account
	v := &resource.Variable{Account: &account}
	table, err := resource.NewTable(&account, resource.Layout{Key: tensor.I32, Value: tensor.String, Mutable: true})
	require.NoError(t, err)
	require.NoError(t, v.Assign(env, kernel.Threads{}, tensor.Vector("", ""), true))
	sizeWith := func(text string) int64 {
		require.NoError(t, v.Scatter(env, resource.Scatter{}, ints(1, 1), tensor.Vector("lost", text)))
		require.NoError(t, table.Insert(env, ints(7), tensor.Vector(text)))
		return account.Size()
	}
	sizeWith("")
	least := sizeWith("")
	assert.Equal(t, least+2000, sizeWith(strings.Repeat("a", 1000)))
	assert.Equal(t, least, sizeWith(""))
}

func TestARunThatHasEndedChangesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	ended, keys := ir.NewEnv(ctx), ints(0, 1, 2)
	table, err := resource.NewTable(nil, resource.Layout{Key: tensor.I32, Value: tensor.I32, Mutable: true})
	require.NoError(t, err)
	require.ErrorIs(t, table.Import(ended, keys, keys), context.Canceled)
	require.ErrorIs(t, table.Insert(ended, keys, keys), context.Canceled)
	assert.Zero(t, sizeOf(t, table))
	require.NoError(t, table.Insert(env, keys, keys))
	require.ErrorIs(t, table.Remove(ended, keys), context.Canceled)
	assert.Equal(t, 3, sizeOf(t, table))

	v := &resource.Variable{}
	require.NoError(t, v.Assign(env, kernel.Threads{}, keys, true))
	require.ErrorIs(t, v.Assign(ended, kernel.Threads{}, ints(7, 7, 7), true), context.Canceled)
	require.ErrorIs(t, v.Scatter(ended, resource.Scatter{}, keys, ints(7, 7, 7)), context.Canceled)
	value, err := v.Read(env)
	require.NoError(t, err)
	assert.Equal(t, []int{0, 1, 2}, value.Ints())
}

func TestASmallChangeAnnouncesTheLargeCopyThatItNeeds(t *testing.T) {
	const n = 100_000
	many, one := tensor.FromInts(tensor.I32, intlist.Span(1, n+1), n), ints(0)
	table, err := resource.NewTable(nil, resource.Layout{Key: tensor.I32, Value: tensor.I32, Mutable: true})
	require.NoError(t, err)
	require.NoError(t, table.Insert(env, many, many))
	v := &resource.Variable{}
	require.NoError(t, v.Assign(env, kernel.Threads{}, many, true))
	_, err = v.Read(env)
	require.NoError(t, err)

	for _, change := range []func(*ir.Env) error{
		func(env *ir.Env) error { return table.Insert(env, one, one) },
		func(env *ir.Env) error { return v.Scatter(env, resource.Scatter{}, one, one) },
	} {
		hasty, haste := ir.NewEnv(t.Context()), &ir.Haste{Allowance: 1000}
		hasty.SetHaste(haste)
		require.Error(t, change(hasty))
		assert.GreaterOrEqual(t, haste.Refused, many.Size())
	}
	assert.Equal(t, n, sizeOf(t, table))
	value, err := v.Read(env)
	require.NoError(t, err)
	assert.True(t, many.Identical(value))
}
