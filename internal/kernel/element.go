package kernel

import "github.com/tfir/tfir/tensor"

// The Go types that arithmetic is done in.
type (
	integer interface {
		int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
	}
	float         interface{ float32 | float64 }
	complexNumber interface{ complex64 | complex128 }
	realNumber    interface{ integer | float }
	number        interface{ realNumber | complexNumber }
)

// isNarrowFloat reports whether dtype is a float that Go has no arithmetic for.
func isNarrowFloat(dtype tensor.DType) bool { return dtype.IsFloat() && dtype.Bits() < 32 }

// widen returns a tensor of narrow floats as f32, which holds each exactly, and
// any other tensor itself.
func widen(x *tensor.Tensor) *tensor.Tensor {
	if isNarrowFloat(x.DType()) {
		return Convert(x, tensor.F32)
	}
	return x
}

// wrap brings 2- or 4-bit integers, which were computed as bytes, back into range.
// It leaves other elements alone.
func wrap(x span) {
	switch x.dtype {
	case tensor.I2, tensor.I4:
		keepLowBits(words[int8](x), x.dtype.Bits())
	case tensor.U2, tensor.U4:
		keepLowBits(words[uint8](x), x.dtype.Bits())
	}
}

func keepLowBits[T int8 | uint8](x []T, bits int) {
	for i, v := range x {
		x[i] = v << (8 - bits) >> (8 - bits)
	}
}

// ones returns the mask of the low bits of a word.
func ones(bits int) uint64 { return ^uint64(0) >> (64 - bits) }

// zerosLike returns a new tensor of x's shape.
func zerosLike(x *tensor.Tensor, dtype tensor.DType) *tensor.Tensor {
	return tensor.Zeros(dtype, x.Shape()...)
}
