package executor_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

var numberTypes = []tensor.DType{
	tensor.I8, tensor.I16, tensor.I32, tensor.I64, tensor.U8, tensor.U16, tensor.U32, tensor.U64,
	tensor.F16, tensor.BF16, tensor.F32, tensor.F64,
}

// hardValues returns elements around the edges of every dtype, and random ones of every size.
func hardValues(dtype tensor.DType) *tensor.Tensor {
	var bits []uint64
	for _, shift := range []int{0, 3, 4, 5, 6, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63} {
		n := uint64(1) << shift
		tie := n + n>>8 + max(n>>40, 1) // rounded twice, it goes the wrong way
		for _, n := range []uint64{n - 1, n, n + 1, tie, n + n>>24 + 1} {
			if dtype.IsFloat() {
				bits = append(bits, dtype.FloatBits(float64(n)), dtype.FloatBits(-float64(n)-0.5), dtype.FloatBits(1/float64(n)))
			} else {
				bits = append(bits, n, -n)
			}
		}
	}
	for _, x := range specialValues {
		if dtype.IsFloat() {
			bits = append(bits, dtype.FloatBits(float64(x)))
		}
	}
	for random := rand.New(rand.NewPCG(1, 2)); len(bits) < 299; {
		n := random.Uint64() >> (64 - dtype.Bits()) >> (random.IntN(2) * random.IntN(dtype.Bits()))
		if !dtype.IsFloat() || !math.IsNaN(dtype.FloatFromBits(n)) { // Eval would make it a quiet one
			bits = append(bits, n)
		}
	}
	x := tensor.Zeros(dtype, 299)
	for i := range x.Len() {
		x.SetBitsAt(i, bits[i]&(math.MaxUint64>>(64-dtype.Bits())))
	}
	return x
}

// requireSameBits checks that every path gives what Eval does, but for which NaN.
func requireSameBits(t *testing.T, fn *ir.FuncOp, args ...*tensor.Tensor) {
	t.Helper()
	want, err := ir.NewEnv(t.Context()).Run(fn.Body, args...)
	require.NoError(t, err)
	for _, program := range everyPath(t, fn) {
		got, err := program.Run(t.Context(), args...)
		require.NoError(t, err)
		for n, result := range fn.Body.Entry().Last().AllOperands() {
			for i := range want[n].Len() {
				if x, y := want[n].BitsAt(i), got[n].BitsAt(i); x != y && !(math.IsNaN(want[n].FloatAt(i)) && math.IsNaN(got[n].FloatAt(i))) {
					assert.Equal(t, x, y, "element %d of %s on %s", i, ir.Text(result.Def()), program.Backend())
					break
				}
			}
		}
	}
}

func TestExactFunctionsOfEveryDType(t *testing.T) {
	for _, dtype := range append(numberTypes, tensor.Bool) {
		unaries := []func(*builder.Builder, *ir.Value) *ir.Value{mhlo.Not}
		binaries := []mhlo.BinaryFunc{mhlo.And, mhlo.Or, mhlo.Xor}
		if dtype.IsFloat() {
			unaries = append(unaries[:0], mhlo.Floor, mhlo.Ceil, mhlo.RoundNearestAfz, mhlo.RoundNearestEven, mhlo.Sqrt, mhlo.IsFinite)
			binaries = nil
		} else if dtype.IsInteger() {
			binaries = append(binaries, mhlo.ShiftLeft, mhlo.ShiftRightLogical, mhlo.ShiftRightArithmetic)
		}
		if dtype.IsFloat() || dtype.IsSigned() {
			unaries = append(unaries, mhlo.Abs, mhlo.Sign, mhlo.Negate)
		}
		if binaries = append(binaries, mhlo.Add, mhlo.Multiply, mhlo.Maximum, mhlo.Minimum); dtype != tensor.Bool {
			binaries = append(binaries, mhlo.Subtract, mhlo.Divide, mhlo.Remainder)
		}
		x := hardValues(dtype)
		fn := build(t, func(b *builder.Builder, args []*ir.Value) (results []*ir.Value) {
			pairs := []int{x.Len(), x.Len()}
			rows, columns := mhlo.BroadcastInDim(b, args[0], pairs, 0), mhlo.BroadcastInDim(b, args[0], pairs, 1)
			for _, f := range unaries {
				results = append(results, f(b, args[0]))
			}
			for _, f := range binaries {
				results = append(results, f(b, rows, columns))
			}
			for _, direction := range []mhlo.ComparisonDirection{mhlo.EQ, mhlo.NE, mhlo.LT, mhlo.GE} {
				results = append(results, mhlo.Compare(b, rows, columns, direction), mhlo.CompareTotally(b, rows, columns, direction))
			}
			for _, to := range append(numberTypes, tensor.Bool) {
				if to != dtype {
					results = append(results, mhlo.Convert(b, args[0], to))
				}
			}
			return append(results, mhlo.ReduceMax(b, mhlo.Minimum(b, rows, columns), 0), mhlo.ReduceMin(b, mhlo.Maximum(b, rows, columns), 1))
		}, ir.TypeOf(x))
		t.Run(dtype.String(), func(t *testing.T) { requireSameBits(t, fn, x) })
	}
}

func TestLayersOfEveryDTypeAreNative(t *testing.T) {
	for _, dtype := range numberTypes {
		x := tensor.Zeros(dtype, 1, 9, 9, 20)
		for i := 0; i < x.Len(); i += 7 { // so few that every sum is exact
			x.SetBitsAt(i, tensor.FromInts(dtype, []int{1}).BitsAt(0))
		}
		fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
			image := mhlo.Convolution(b, args[0], mhlo.Reshape(b, mhlo.Add(b, args[0], args[0]), 3, 3, 20, 9), nil, [][2]int{{1, 1}, {1, 1}})
			zero, window := mhlo.Full(b, ir.Tensor(dtype), 0), []int{1, 3, 3, 1}
			pooled := mhlo.ReduceWindow(b, image, zero, mhlo.Add, window, window, nil)
			matrix := mhlo.Reshape(b, pooled, 9, 9)
			gradient := mhlo.SelectAndScatter(b, image, pooled, zero, mhlo.Comparing(mhlo.GE), mhlo.Add, window, window, nil)
			return []*ir.Value{gradient, mhlo.ReduceSum(b, mhlo.MatMul(b, matrix, mhlo.Transpose(b, matrix, 1, 0)), 1)}
		}, ir.TypeOf(x))
		requireSameBits(t, fn, x)
		profile, err := nativeOrSkip(t, fn).Profile(t.Context(), x)
		require.NoError(t, err)
		for _, step := range profile {
			assert.True(t, step.Native, "%s of %v", step.Name, dtype)
		}
	}
}

// The body's dtype may be unsigned where the input's is not, and then sees -1 as its greatest number.
func TestReductionsConvertToTheirBodies(t *testing.T) {
	for _, c := range [][2]tensor.DType{{tensor.I8, tensor.U16}, {tensor.U8, tensor.I32}, {tensor.F16, tensor.BF16}, {tensor.BF16, tensor.F64}} {
		x := tensor.FromFloats(c[0], []float64{3, -1, 100.3, 7}, 2, 2)
		requireSameBits(t, build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
			return []*ir.Value{mhlo.Reduce(b, args[0], mhlo.Lowest(b, c[1]), mhlo.Maximum, 1)}
		}, ir.TypeOf(x)), x)
	}
}
