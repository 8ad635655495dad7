package tensor

import (
	"math"
	"unsafe"
)

// The accessors in this file reach elements of any real type one at a time.
// They serve attributes, shapes and tests; kernels use [Data].

// BitsAt returns the bit pattern of element i, in row-major order, of a bool,
// integer or float tensor.
func (t *Tensor) BitsAt(i int) uint64 {
	var bits uint64
	size := t.dtype.Size()
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&bits)), 8), t.Bytes()[i*size:(i+1)*size])
	return bits & (math.MaxUint64 >> max(64-t.dtype.Bits(), 0))
}

// SetBitsAt sets element i to the low bits of a pattern, as [Tensor.BitsAt] reads it.
func (t *Tensor) SetBitsAt(i int, bits uint64) {
	size := t.dtype.Size()
	bits = t.dtype.extend(bits)
	copy(t.Bytes()[i*size:(i+1)*size], unsafe.Slice((*byte)(unsafe.Pointer(&bits)), 8))
}

// extend widens the low d.Bits() bits to 64, with the sign if d has one.
func (d DType) extend(bits uint64) uint64 {
	spare := max(64-d.Bits(), 0)
	if d.IsSigned() {
		return uint64(int64(bits) << spare >> spare)
	}
	return bits << spare >> spare
}

// normalByte returns the one byte that stands for b's value in a dtype of fewer than 8 bits.
func (d DType) normalByte(b byte) byte {
	if d == Bool {
		return min(b, 1)
	}
	return byte(d.extend(uint64(b)))
}

// IntAt returns element i of a bool, integer or float tensor as an integer.
func (t *Tensor) IntAt(i int) int64 {
	switch {
	case t.dtype == I32:
		return int64(unsafe.Slice((*int32)(t.data), t.len)[i])
	case t.dtype == I64:
		return unsafe.Slice((*int64)(t.data), t.len)[i]
	case t.dtype.IsFloat():
		return int64(t.FloatAt(i))
	}
	return int64(t.dtype.extend(t.BitsAt(i)))
}

// FloatAt returns element i of a bool, integer or float tensor as a float.
func (t *Tensor) FloatAt(i int) float64 {
	switch {
	case t.dtype == F32:
		return float64(unsafe.Slice((*float32)(t.data), t.len)[i])
	case t.dtype.IsFloat():
		return t.dtype.FloatFromBits(t.BitsAt(i))
	case t.dtype.IsSigned():
		return float64(t.IntAt(i))
	}
	return float64(t.BitsAt(i))
}

// Ints returns a copy of the elements of a bool, integer or float tensor.
func (t *Tensor) Ints() []int {
	ints := make([]int, t.len)
	for i := range ints {
		ints[i] = int(t.IntAt(i))
	}
	return ints
}

// Floats returns a copy of the elements of a bool, integer or float tensor.
func (t *Tensor) Floats() []float64 {
	floats := make([]float64, t.len)
	for i := range floats {
		floats[i] = t.FloatAt(i)
	}
	return floats
}

// FromFloats returns values converted to a dtype that [DType.IsPlain]. Like
// [Of], it panics unless the dimensions fit them.
func FromFloats(dtype DType, values []float64, dims ...int) *Tensor {
	t := Zeros(dtype, len(values))
	for i, x := range values {
		switch {
		case dtype == C64:
			Data[complex64](t)[i] = complex(float32(x), 0)
		case dtype == C128:
			Data[complex128](t)[i] = complex(x, 0)
		case dtype == Bool:
			Data[bool](t)[i] = x != 0
		case dtype.IsFloat():
			t.SetBitsAt(i, dtype.FloatBits(x))
		case x >= math.MaxInt64:
			t.SetBitsAt(i, uint64(x))
		default:
			t.SetBitsAt(i, uint64(int64(x)))
		}
	}
	return must(t.Reshape(dims...))
}

// FromInts is [FromFloats] for integers, which wrap around in a narrower type.
func FromInts(dtype DType, values []int, dims ...int) *Tensor {
	if !dtype.IsInteger() {
		return FromFloats(dtype, FromInts(I64, values, len(values)).Floats(), dims...)
	}
	if Shape(dims).Len() != len(values) {
		return Of(make([]int64, len(values)), dims...) // for its panic
	}
	t := Zeros(dtype, dims...)
	for i, x := range values {
		t.SetBitsAt(i, uint64(x))
	}
	return t
}
