package kernel

import (
	"math"
	"math/bits"

	"github.com/tfir/tfir/tensor"
)

// UnaryFunc is a function of one element, as the MHLO op of its name defines it.
type UnaryFunc uint8

// The unary functions.
const (
	Abs UnaryFunc = iota
	Negate
	Sign
	Not
	Popcnt
	CountLeadingZeros
	Floor
	Ceil
	RoundNearestAfz
	RoundNearestEven
	Sqrt
	Rsqrt
	Cbrt
	Exp
	Expm1
	Log
	Log1p
	Logistic
	Sine
	Cosine
	Tan
	Tanh
	Erf
)

// Unary returns f of each element of x. The result has x's dtype, except that
// [Abs] of a complex number is real.
func Unary(f UnaryFunc, x *tensor.Tensor) *tensor.Tensor {
	dtype := x.DType()
	if isNarrowFloat(dtype) {
		return Convert(Unary(f, widen(x)), dtype)
	}
	out := zerosLike(x, dtype)
	unary(f, spanOf(out), spanOf(x))
	if f == Abs {
		return Real(out)
	}
	return out
}

// unary is [Unary] for any dtype but the narrow floats, with a result of that dtype.
func unary(f UnaryFunc, out, x span) {
	switch out.dtype.Storage() {
	case tensor.I8:
		unaryIntegers[int8](f, out, x)
	case tensor.I16:
		unaryIntegers[int16](f, out, x)
	case tensor.I32:
		unaryIntegers[int32](f, out, x)
	case tensor.I64:
		unaryIntegers[int64](f, out, x)
	case tensor.Bool, tensor.U8:
		unaryIntegers[uint8](f, out, x)
	case tensor.U16:
		unaryIntegers[uint16](f, out, x)
	case tensor.U32:
		unaryIntegers[uint32](f, out, x)
	case tensor.U64:
		unaryIntegers[uint64](f, out, x)
	case tensor.F32:
		unarySingles(f, words[float32](out), words[float32](x))
	case tensor.F64:
		unaryFloats(f, words[float64](out), words[float64](x))
	case tensor.C64:
		if f == Abs {
			absSingles(words[complex64](out), words[complex64](x))
		} else {
			unaryComplex(f, words[complex64](out), words[complex64](x))
		}
	case tensor.C128:
		unaryComplex(f, words[complex128](out), words[complex128](x))
	}
	wrap(out)
}

func unaryIntegers[T integer](f UnaryFunc, result, operand span) {
	x, width := words[T](operand), operand.dtype.Bits()
	out, mask := words[T](result)[:len(x)], ones(width)
	switch f {
	case Abs:
		for i, v := range x {
			if out[i] = v; v < 0 {
				out[i] = -v
			}
		}
	case Negate:
		for i, v := range x {
			out[i] = -v
		}
	case Sign:
		for i, v := range x {
			if out[i] = min(v, 1); v < 0 {
				out[i] = ^T(0)
			}
		}
	case Not:
		for i, v := range x {
			out[i] = v ^ T(mask)
		}
	case Popcnt:
		for i, v := range x {
			out[i] = T(bits.OnesCount64(uint64(v) & mask))
		}
	case CountLeadingZeros:
		for i, v := range x {
			out[i] = T(width - bits.Len64(uint64(v)&mask))
		}
	}
}

// libraryFuncs holds the functions that cost a call for each element in any
// case. Through float64 they give float32 results that are correctly rounded
// but for rare ties.
var libraryFuncs = [...]func(float64) float64{
	RoundNearestAfz: math.Round,
	Cbrt:            math.Cbrt,
	Exp:             exp,
	Expm1:           math.Expm1,
	Log:             log,
	Log1p:           math.Log1p,
	Logistic:        logistic,
	Sine:            math.Sin,
	Cosine:          math.Cos,
	Tan:             math.Tan,
	Tanh:            math.Tanh,
	Erf:             math.Erf,
}

func unaryFloats[T float](f UnaryFunc, out, x []T) {
	out = out[:len(x)]
	switch f {
	case Abs:
		for i, v := range x {
			out[i] = T(math.Abs(float64(v)))
		}
	case Negate:
		for i, v := range x {
			out[i] = -v
		}
	case Sign:
		for i, v := range x {
			if out[i] = v; v < 0 || v > 0 {
				out[i] = T(math.Copysign(1, float64(v)))
			}
		}
	case Floor:
		for i, v := range x {
			out[i] = T(math.Floor(float64(v)))
		}
	case Ceil:
		for i, v := range x {
			out[i] = T(math.Ceil(float64(v)))
		}
	case RoundNearestEven:
		for i, v := range x {
			out[i] = T(math.RoundToEven(float64(v)))
		}
	case Sqrt:
		for i, v := range x {
			out[i] = T(math.Sqrt(float64(v)))
		}
	case Rsqrt:
		for i, v := range x {
			out[i] = T(1 / math.Sqrt(float64(v)))
		}
	default:
		apply := libraryFuncs[f]
		for i, v := range x {
			out[i] = T(apply(float64(v)))
		}
	}
}

func unaryComplex[T complexNumber](f UnaryFunc, out, x []T) {
	apply := complexFuncs[f]
	for i, v := range x {
		out[i] = T(apply(complex128(v)))
	}
}

// IsFinite reports for each float whether it is neither infinite nor NaN.
func IsFinite(x *tensor.Tensor) *tensor.Tensor {
	out := zerosLike(x, tensor.Bool)
	if x.DType() == tensor.F64 {
		markFinite(Words[bool](out), Words[float64](x))
	} else {
		markFinite(Words[bool](out), Words[float32](widen(x)))
	}
	return out
}

func markFinite[T float](out []bool, x []T) {
	for i, v := range x {
		out[i] = math.Abs(float64(v)) <= math.MaxFloat64
	}
}
