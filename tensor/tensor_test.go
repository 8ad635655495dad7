package tensor_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/tfir/tfir/tensor"
)

func TestDTypesAreConsistent(t *testing.T) {
	names := map[string]bool{}
	for _, d := range tensor.DTypes() {
		assert.False(t, names[d.String()], d)
		names[d.String()] = true
		assert.Equal(t, d.Size(), d.Storage().Size(), d)
		assert.Equal(t, d.IsInteger(), d.IsSigned() != d.IsUnsigned(), d)
		assert.Equal(t, d.IsPlain(), d == tensor.Bool || d.IsInteger() || d.IsFloat() || d.IsComplex(), d)
		if d.IsPlain() {
			assert.Equal(t, (d.Bits()+7)/8, d.Size(), d)
		}
	}
	assert.Equal(t, tensor.BF16, tensor.DTypeOf[tensor.BFloat16]())
	assert.Equal(t, tensor.F32, tensor.C64.Real())
	assert.Equal(t, "DType(200)", tensor.DType(200).String())
}

func TestWrapSharesAndChecks(t *testing.T) {
	data := []float32{1, 2, 3, 4, 5, 6}
	x, err := tensor.Wrap(data, 2, 3)
	require.NoError(t, err)
	clone := x.Clone()
	data[0] = 7
	assert.Equal(t, "f32[2 3] [7 2 3 4 5 6]", x.String())
	assert.Equal(t, "f32[2 3] [1 2 3 4 5 6]", clone.String())
	assert.Equal(t, []int{3, 1}, x.Shape().Strides())

	require.NoError(t, x.CopyFrom(clone))
	assert.Equal(t, float32(1), data[0])
	require.ErrorContains(t, x.CopyFrom(tensor.Vector(data...)), "cannot copy f32[6] into f32[2 3]")

	for want, dims := range map[string][]int{"holds 4 elements": {2, 2}, "negative": {-2, -3}, "too many": {1 << 32, 1 << 32, 0}} {
		_, err := tensor.Wrap(data, dims...)
		require.ErrorContains(t, err, want)
	}
	_, err = tensor.As[int32](x)
	require.ErrorContains(t, err, "f32 elements, not i32")
}

func TestFromBytes(t *testing.T) {
	buffer := tensor.Vector[int64](0, 0).Bytes()
	buffer[0], buffer[1] = 1, 2
	aligned, err := tensor.FromBytes(tensor.I32, buffer[:4])
	require.NoError(t, err)
	shifted, err := tensor.FromBytes(tensor.I32, buffer[1:5])
	require.NoError(t, err)
	buffer[1] = 3
	assert.Equal(t, []int{0x301}, aligned.Ints(), "aligned bytes are shared")
	assert.Equal(t, []int{2}, shifted.Ints(), "others are copied")

	bools, err := tensor.FromBytes(tensor.Bool, []byte{0, 2}, 2)
	require.NoError(t, err)
	assert.True(t, bools.Identical(tensor.Vector(false, true)))

	nibbles, err := tensor.FromBytes(tensor.I4, []byte{0x0f, 0xf8, 0x07}, 3)
	require.NoError(t, err)
	assert.Equal(t, []int8{-1, -8, 7}, tensor.Data[int8](nibbles))

	_, err = tensor.FromBytes(tensor.F32, buffer[:5], 1)
	require.ErrorContains(t, err, "5 bytes")
	_, err = tensor.FromBytes(tensor.String, nil, 0)
	require.ErrorContains(t, err, "not plain bytes")
}

func TestElementsOfAnyType(t *testing.T) {
	assert.Equal(t, []int{7, -8, -1}, tensor.FromInts(tensor.I4, []int{7, 8, -1}, 3).Ints())
	assert.Equal(t, []int{3, 0}, tensor.FromInts(tensor.U2, []int{-1, 4}, 2).Ints())
	assert.Equal(t, []float64{0x1p63}, tensor.FromFloats(tensor.U64, []float64{0x1p63}).Floats())
	assert.Equal(t, []int{-1}, tensor.FromFloats(tensor.I8, []float64{-1.9}).Ints())
	assert.Equal(t, []complex64{2}, tensor.Data[complex64](tensor.FromInts(tensor.C64, []int{2})))
	assert.Equal(t, "bf16[] [1.5]", tensor.FromFloats(tensor.BF16, []float64{1.5}).String())
}

func TestIdenticalComparesBits(t *testing.T) {
	assert.True(t, tensor.Scalar(math.NaN()).Identical(tensor.Scalar(math.NaN())))
	assert.False(t, tensor.Scalar(0.0).Identical(tensor.Scalar(math.Copysign(0, -1))))
	assert.False(t, tensor.Scalar(1.0).Identical(tensor.Vector(1.0)))
	tuple := func(s string) *tensor.Tensor { return tensor.Vector(tensor.Scalar(s)) }
	assert.True(t, tuple("a").Identical(tuple("a")))
	assert.False(t, tuple("a").Identical(tuple("b")))
}

func TestMatrices(t *testing.T) {
	m := mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6})
	shared, part := tensor.FromMatrix(m), tensor.FromMatrix(m.Slice(0, 2, 1, 3).(*mat.Dense))
	back, err := shared.Matrix()
	require.NoError(t, err)
	back.Set(0, 1, 9)
	assert.Equal(t, 9.0, m.At(0, 1))
	assert.Equal(t, "f64[2 2] [2 3 5 6]", part.String())
	assert.Equal(t, "f64[0 0] []", tensor.FromMatrix(&mat.Dense{}).String())

	_, err = tensor.Vector(1.0).Matrix()
	require.ErrorContains(t, err, "rank 2")
}

func TestPartSharesElements(t *testing.T) {
	words := []string{"a", "b", "c", "d", "e"}
	part := tensor.Vector(words...).Part(1, 2, 2)
	words[4] = "f"
	assert.True(t, tensor.Of([]string{"b", "c", "d", "f"}, 2, 2).Identical(part))
	assert.Zero(t, part.Part(4, 0).Len())
	assert.Panics(t, func() { part.Part(1, 4) })
}
