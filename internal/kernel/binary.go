package kernel

import (
	"math"

	"github.com/tfir/tfir/tensor"
)

// BinaryFunc is a function of two elements, as the MHLO op of its name defines it.
type BinaryFunc uint8

// The binary functions.
const (
	Add BinaryFunc = iota
	Subtract
	Multiply
	Divide
	Remainder
	Maximum
	Minimum
	Power
	Atan2
	And
	Or
	Xor
	ShiftLeft
	ShiftRightArithmetic
	ShiftRightLogical
)

// Binary returns f of each pair of elements of x and y, which have one dtype and shape.
// Instead y may be a single element.
func Binary(f BinaryFunc, x, y *tensor.Tensor) *tensor.Tensor {
	dtype := x.DType()
	if isNarrowFloat(dtype) {
		return Convert(Binary(f, widen(x), widen(y)), dtype)
	}
	out := zerosLike(x, dtype)
	pairUp(out, x, y, func(out, x, y span) { binary(f, out, x, y) })
	return out
}

// pairUp calls f for all of out, x and y or, if y is a single element, for blocks of them.
func pairUp(out, x, y *tensor.Tensor, f func(out, x, y span)) {
	const block = 64
	n := x.Len()
	if y.Len() == n {
		f(spanOf(out), spanOf(x), spanOf(y))
		return
	}
	copies := spanOf(filled(y, min(n, max(block, min(n/block, blockLen)))))
	for at := 0; at < n; at += copies.len {
		copies.len = min(copies.len, n-at)
		f(spanOf(out).from(at).first(copies.len), spanOf(x).from(at).first(copies.len), copies)
	}
}

// binary is [Binary] for any dtype but the narrow floats.
func binary(f BinaryFunc, out, x, y span) {
	if out.dtype == tensor.Bool && f == Add {
		f = Or
	}
	switch out.dtype.Storage() {
	case tensor.I8:
		binaryIntegers[int8](f, out, x, y)
	case tensor.I16:
		binaryIntegers[int16](f, out, x, y)
	case tensor.I32:
		binaryIntegers[int32](f, out, x, y)
	case tensor.I64:
		binaryIntegers[int64](f, out, x, y)
	case tensor.Bool, tensor.U8:
		binaryIntegers[uint8](f, out, x, y)
	case tensor.U16:
		binaryIntegers[uint16](f, out, x, y)
	case tensor.U32:
		binaryIntegers[uint32](f, out, x, y)
	case tensor.U64:
		binaryIntegers[uint64](f, out, x, y)
	case tensor.F32:
		binarySingles(f, words[float32](out), words[float32](x), words[float32](y))
	case tensor.F64:
		binaryFloats(f, words[float64](out), words[float64](x), words[float64](y))
	case tensor.C64:
		binaryComplexSingles(f, words[complex64](out), words[complex64](x), words[complex64](y))
	case tensor.C128:
		binaryComplex(f, words[complex128](out), words[complex128](x), words[complex128](y))
	}
	wrap(out)
}

// binaryNumbers does the functions that Go writes alike for all numbers.
func binaryNumbers[T number](f BinaryFunc, out, x, y []T) {
	x, y = x[:len(out)], y[:len(out)]
	switch f {
	case Add:
		for i := range out {
			out[i] = x[i] + y[i]
		}
	case Subtract:
		for i := range out {
			out[i] = x[i] - y[i]
		}
	case Multiply:
		for i := range out {
			out[i] = x[i] * y[i]
		}
	case Divide:
		for i := range out {
			out[i] = x[i] / y[i]
		}
	}
}

// binaryReals relies on Go's max and min, which pass NaN on and put -0 below 0.
func binaryReals[T realNumber](f BinaryFunc, out, x, y []T) {
	x, y = x[:len(out)], y[:len(out)]
	switch f {
	case Maximum:
		for i := range out {
			out[i] = max(x[i], y[i])
		}
	case Minimum:
		for i := range out {
			out[i] = min(x[i], y[i])
		}
	default:
		binaryNumbers(f, out, x, y)
	}
}

func binaryFloats[T float](f BinaryFunc, out, x, y []T) {
	var apply func(x, y float64) float64
	switch f {
	case Remainder:
		apply = math.Mod
	case Power:
		apply = pow
	case Atan2:
		apply = func(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) } // it loses the sign if y/x underflows
	default:
		binaryReals(f, out, x, y)
		return
	}
	for i := range out {
		out[i] = T(apply(float64(x[i]), float64(y[i])))
	}
}

func binaryComplex[T complexNumber](f BinaryFunc, out, x, y []T) {
	var apply func(x, y complex128) complex128
	switch f {
	case Remainder:
		apply = complexRemainder
	case Maximum:
		apply = complexMaximum
	case Minimum:
		apply = complexMinimum
	case Power:
		apply = complexPower
	case Atan2:
		apply = complexAtan2
	default:
		binaryNumbers(f, out, x, y)
		return
	}
	for i := range out {
		out[i] = T(apply(complex128(x[i]), complex128(y[i])))
	}
}

func binaryIntegers[T integer](f BinaryFunc, result, lhs, rhs span) {
	out, width := words[T](result), result.dtype.Bits()
	x, y, mask := words[T](lhs)[:len(out)], words[T](rhs)[:len(out)], ones(width)
	switch f {
	case Divide:
		for i := range out {
			if out[i] = ^T(0); y[i] != 0 {
				out[i] = x[i] / y[i]
			}
		}
	case Remainder:
		for i := range out {
			if out[i] = x[i]; y[i] != 0 {
				out[i] %= y[i]
			}
		}
	case Power:
		for i := range out {
			out[i] = integerPower(x[i], y[i])
		}
	case And:
		for i := range out {
			out[i] = x[i] & y[i]
		}
	case Or:
		for i := range out {
			out[i] = x[i] | y[i]
		}
	case Xor:
		for i := range out {
			out[i] = x[i] ^ y[i]
		}
	case ShiftLeft:
		for i := range out {
			out[i] = x[i] << uint64(y[i])
		}
	case ShiftRightLogical:
		for i := range out {
			out[i] = T(uint64(x[i]) & mask >> uint64(y[i]))
		}
	case ShiftRightArithmetic:
		for i := range out {
			out[i] = T(int64(x[i]) << (64 - width) >> (64 - width) >> uint64(y[i]))
		}
	default:
		binaryReals(f, out, x, y)
	}
}

// integerPower rounds toward zero, so a negative exponent leaves only ±1 standing.
func integerPower[T integer](base, exponent T) T {
	if exponent < 0 {
		if base != 1 && base != ^T(0) {
			return 0
		}
		exponent &= 1
	}
	power := T(1)
	for ; exponent != 0; exponent >>= 1 {
		if exponent&1 != 0 {
			power *= base
		}
		base *= base
	}
	return power
}
