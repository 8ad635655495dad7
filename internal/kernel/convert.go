package kernel

import (
	"math"

	"github.com/x448/float16"

	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/tensor"
)

// Convert returns x's values in another plain dtype. Floats round to nearest,
// ties to even, and integers wrap around. A float becomes an integer by rounding
// toward zero and saturating, and NaN becomes 0. A complex number loses its
// imaginary part.
func Convert(x *tensor.Tensor, to tensor.DType) *tensor.Tensor {
	switch from := x.DType(); {
	case from == to:
		return x
	case from.IsComplex() && to.IsComplex():
		return Complex(Convert(Real(x), to.Real()), Convert(Imag(x), to.Real()))
	case from.IsComplex():
		return Convert(Real(x), to)
	case to.IsComplex():
		return Complex(Convert(x, to.Real()), zerosLike(x, to.Real()))
	case isNarrowFloat(from) && to != tensor.F32:
		return Convert(widen(x), to)
	}
	out := zerosLike(x, to)
	convert(spanOf(out), spanOf(x))
	return out
}

// convert is [Convert] between real dtypes. Narrow floats can only become f32.
func convert(out, x span) {
	if isNarrowFloat(x.dtype) {
		decodeFloats(words[float32](out), x)
		return
	}
	switch x.dtype.Storage() {
	case tensor.I8:
		convertReals(out, words[int8](x))
	case tensor.I16:
		convertReals(out, words[int16](x))
	case tensor.I32:
		convertReals(out, words[int32](x))
	case tensor.I64:
		convertReals(out, words[int64](x))
	case tensor.Bool, tensor.U8:
		convertReals(out, words[uint8](x))
	case tensor.U16:
		convertReals(out, words[uint16](x))
	case tensor.U32:
		convertReals(out, words[uint32](x))
	case tensor.U64:
		convertReals(out, words[uint64](x))
	case tensor.F32:
		convertReals(out, words[float32](x))
	case tensor.F64:
		convertReals(out, words[float64](x))
	}
	wrap(out)
}

func convertReals[S realNumber](out span, x []S) {
	to := out.dtype
	if isNarrowFloat(to) {
		encodeFloats(out, x)
		return
	}
	switch to.Storage() {
	case tensor.Bool:
		nonzero := words[bool](out)[:len(x)]
		for i, v := range x {
			nonzero[i] = v != 0
		}
	case tensor.I8:
		toIntegers(words[int8](out), x, to)
	case tensor.I16:
		toIntegers(words[int16](out), x, to)
	case tensor.I32:
		toIntegers(words[int32](out), x, to)
	case tensor.I64:
		toIntegers(words[int64](out), x, to)
	case tensor.U8:
		toIntegers(words[uint8](out), x, to)
	case tensor.U16:
		toIntegers(words[uint16](out), x, to)
	case tensor.U32:
		toIntegers(words[uint32](out), x, to)
	case tensor.U64:
		toIntegers(words[uint64](out), x, to)
	case tensor.F32:
		cast(words[float32](out), x)
	case tensor.F64:
		cast(words[float64](out), x)
	}
}

func cast[D, S realNumber](out []D, x []S) {
	out = out[:len(x)]
	for i, v := range x {
		out[i] = D(v)
	}
}

// toIntegers checks floats against the range of the dtype itself, because Go
// leaves the conversion of one that does not fit to the processor.
func toIntegers[D integer, S realNumber](out []D, x []S, to tensor.DType) {
	if tensor.DTypeOf[S]().IsInteger() {
		cast(out, x)
		return
	}
	lowest, highest := D(0), D(ones(to.Bits()))
	if to.IsSigned() {
		highest = D(ones(to.Bits() - 1))
		lowest = ^highest
	}
	out = out[:len(x)]
	for i, v := range x {
		switch v := float64(v); {
		case v >= float64(highest):
			out[i] = highest
		case v > float64(lowest):
			out[i] = D(v)
		case math.IsNaN(v):
			out[i] = 0
		default:
			out[i] = lowest
		}
	}
}

func decodeFloats(out []float32, x span) {
	switch x.dtype {
	case tensor.F16:
		for i, v := range words[tensor.Float16](x) {
			out[i] = v.Float32()
		}
	case tensor.BF16:
		for i, v := range words[tensor.BFloat16](x) {
			out[i] = v.Float32()
		}
	default:
		for i, v := range words[uint8](x) {
			out[i] = float32(x.dtype.FloatFromBits(uint64(v)))
		}
	}
}

// encodeFloats rounds x, once, to the narrow floats of out.
func encodeFloats[S realNumber](out span, x []S) {
	singles, fromF32 := any(x).([]float32)
	switch to := out.dtype; {
	case fromF32 && to == tensor.F16:
		halves := words[tensor.Float16](out)
		for i, v := range singles {
			halves[i] = float16.Fromfloat32(v)
		}
	case fromF32 && to == tensor.BF16:
		halves := words[tensor.BFloat16](out)
		for i, v := range singles {
			halves[i] = roundToBFloat16(v)
		}
	case to.Size() == 2:
		roundEach(words[uint16](out), x, to)
	default:
		roundEach(words[uint8](out), x, to)
	}
}

func roundEach[D uint8 | uint16, S realNumber](out []D, x []S, to tensor.DType) {
	for i, v := range x {
		out[i] = D(to.FloatBits(float64(v)))
	}
}

func roundToBFloat16(v float32) tensor.BFloat16 {
	const quiet = 1 << 6
	bits := math.Float32bits(v)
	if v != v {
		return tensor.BFloat16(bits>>16 | quiet)
	}
	return tensor.BFloat16((bits + 0x7fff + bits>>16&1) >> 16)
}

// Bitcast returns x's bits, lowest first, as elements of another dtype in a
// tensor of the given dimensions.
func Bitcast(x *tensor.Tensor, to tensor.DType, dims []int) *tensor.Tensor {
	out := tensor.Zeros(to, dims...)
	fromBits, toBits := x.DType().Bits(), to.Bits()
	if fromBits >= 8 && toBits >= 8 {
		piecewise.Copy(out.Bytes(), x.Bytes())
		return out
	}
	// An element narrower than a byte has one to itself, so both sides are read
	// as bytes of which only the low bits count.
	fromBits, toBits = min(fromBits, 8), min(toBits, 8)
	src, dst := x.Bytes(), out.Bytes()
	for i := range len(dst) * toBits {
		dst[i/toBits] |= src[i/fromBits] >> (i % fromBits) & 1 << (i % toBits)
	}
	wrap(spanOf(out))
	return out
}

// ReducePrecision rounds floats to those of a format with the given field
// widths and no subnormal numbers, keeping their dtype.
func ReducePrecision(x *tensor.Tensor, exponentBits, mantissaBits int) *tensor.Tensor {
	const doubleExponent, doubleMantissa = 11, 52
	out := Convert(x, tensor.F64).Clone()
	// Rounding the bit pattern of a double would give a subnormal of the operand's
	// own format more digits than it has, so those are rounded at a fixed place.
	smallestNormal, ownExponentBits := exponentRange(x.DType())
	step := math.Ldexp(smallestNormal, -min(mantissaBits, doubleMantissa))
	overflow := math.Ldexp(1, 1<<(min(exponentBits, doubleExponent)-1))
	underflow := 4 / overflow
	values := Words[float64](out)
	for i, v := range values {
		if math.IsNaN(v) {
			if mantissaBits == 0 { // the format has no NaN
				values[i] = math.Inf(1)
			}
			continue
		}
		magnitude := math.Abs(v)
		if magnitude < smallestNormal {
			magnitude = math.RoundToEven(magnitude/step) * step
		} else if dropped := doubleMantissa - mantissaBits; dropped > 0 {
			bits := math.Float64bits(magnitude)
			magnitude = math.Float64frombits((bits + ones(dropped)>>1 + bits>>dropped&1) &^ ones(dropped))
		}
		switch {
		case exponentBits >= ownExponentBits:
		case magnitude >= overflow:
			magnitude = math.Inf(1)
		case magnitude < underflow:
			magnitude = 0
		}
		values[i] = math.Copysign(magnitude, v)
	}
	return Convert(out, x.DType())
}

// exponentRange returns a float type's smallest normal number and the width of
// its exponent field.
func exponentRange(dtype tensor.DType) (smallestNormal float64, bits int) {
	// Just above 1, a step in the bit pattern is one unit of the last place.
	mantissa := -math.Ilogb(dtype.FloatFromBits(dtype.FloatBits(1)+1) - 1)
	return dtype.FloatFromBits(1 << mantissa), dtype.Bits() - 1 - mantissa
}

// RoundStochastically returns floats as whole f64 numbers, rounded away from zero
// where the unsigned random, as a fraction of its range, is below their own fraction.
func RoundStochastically(x, random *tensor.Tensor) *tensor.Tensor {
	out := Convert(x, tensor.F64).Clone()
	values, bits := Words[float64](out), random.DType().Bits()
	for i, r := range Words[uint64](Convert(random, tensor.U64)) {
		whole, fraction := math.Modf(values[i])
		if r < uint64(math.Ldexp(math.Abs(fraction), bits)) {
			whole += math.Copysign(1, fraction)
		}
		values[i] = whole
	}
	return out
}
