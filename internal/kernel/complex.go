package kernel

import (
	"math"
	"math/cmplx"
	"unsafe"

	"github.com/tfir/tfir/tensor"
)

// Complex returns the complex numbers with the given f32 or f64 parts.
func Complex(re, im *tensor.Tensor) *tensor.Tensor {
	out := zerosLike(re, complexOf(re.DType()))
	joinParts(spanOf(out), spanOf(re).data, spanOf(im).data)
	return out
}

func complexOf(part tensor.DType) tensor.DType {
	if part == tensor.F32 {
		return tensor.C64
	}
	return tensor.C128
}

func joinParts(out span, re, im address) {
	if out.dtype == tensor.C64 {
		interleave(words[[2]float32](out), re, im)
	} else {
		interleave(words[[2]float64](out), re, im)
	}
}

func interleave[T float](pairs [][2]T, re, im address) {
	x, y := sliceAt[T](re, len(pairs)), sliceAt[T](im, len(pairs))
	for i := range pairs {
		pairs[i][0], pairs[i][1] = x[i], y[i]
	}
}

// Real returns the real parts of floats or complex numbers.
func Real(x *tensor.Tensor) *tensor.Tensor {
	if !x.DType().IsComplex() {
		return x
	}
	return part(x, 0)
}

// Imag returns the imaginary parts of floats or complex numbers.
func Imag(x *tensor.Tensor) *tensor.Tensor {
	if !x.DType().IsComplex() {
		return zerosLike(x, x.DType())
	}
	return part(x, 1)
}

func part(x *tensor.Tensor, which int) *tensor.Tensor {
	out := zerosLike(x, x.DType().Real())
	takePart(spanOf(out), spanOf(x).data, which)
	return out
}

func takePart(out span, x address, which int) {
	if out.dtype == tensor.F32 {
		deinterleave(words[float32](out), x, which)
	} else {
		deinterleave(words[float64](out), x, which)
	}
}

func deinterleave[T float](out []T, x address, which int) {
	pairs := sliceAt[[2]T](x, len(out))
	for i := range out {
		out[i] = pairs[i][which&1]
	}
}

// absSingles needs no care for overflow, as the squares are in double precision.
func absSingles(out, x []complex64) {
	for i, z := range x[:len(out)] {
		re, im := float64(real(z)), float64(imag(z))
		length := math.Sqrt(re*re + im*im)
		if math.IsNaN(length) {
			length = math.Hypot(re, im) // which is infinite if a part is
		}
		out[i] = complex(float32(length), 0)
	}
}

// complexFuncs holds each unary function of a complex number.
var complexFuncs = [...]func(complex128) complex128{
	Abs:      func(z complex128) complex128 { return complex(cmplx.Abs(z), 0) },
	Negate:   func(z complex128) complex128 { return -z },
	Sign:     complexSign,
	Sqrt:     cmplx.Sqrt,
	Rsqrt:    func(z complex128) complex128 { return 1 / cmplx.Sqrt(z) },
	Cbrt:     func(z complex128) complex128 { return cmplx.Rect(math.Cbrt(cmplx.Abs(z)), cmplx.Phase(z)/3) },
	Exp:      cmplx.Exp,
	Expm1:    complexExpm1,
	Log:      cmplx.Log,
	Log1p:    complexLog1p,
	Logistic: func(z complex128) complex128 { return 1 / (1 + cmplx.Exp(-z)) },
	Sine:     cmplx.Sin,
	Cosine:   cmplx.Cos,
	Tan:      complexTan,
	Tanh:     complexTanh,
}

func complexSign(z complex128) complex128 {
	if z == 0 {
		return z
	}
	length := cmplx.Abs(z)
	return complex(real(z)/length, imag(z)/length)
}

// complexExpm1 avoids the cancellation in eˣ·cos y - 1 near zero.
func complexExpm1(z complex128) complex128 {
	x, y := real(z), imag(z)
	if y == 0 {
		return complex(math.Expm1(x), y)
	}
	sin, cos := math.Sincos(y)
	half := math.Sin(y / 2)
	return complex(math.Expm1(x)*cos-2*half*half, math.Exp(x)*sin)
}

// complexLog1p uses |1+z|² = 1 + x(2+x) + y² near zero.
func complexLog1p(z complex128) complex128 {
	x, y := real(z), imag(z)
	if cmplx.Abs(z) < 0.5 {
		return complex(math.Log1p(x*(2+x)+y*y)/2, math.Atan2(y, 1+x))
	}
	return cmplx.Log(complex(1+x, y))
}

// complexTanh is cmplx.Tanh without its ∞/∞ far from the imaginary axis.
func complexTanh(z complex128) complex128 {
	if x, y := real(z), imag(z); math.Abs(x) > 20 && !math.IsInf(x, 0) {
		return complex(math.Copysign(1, x), 2*math.Sin(2*y)*math.Exp(-2*math.Abs(x)))
	}
	return cmplx.Tanh(z)
}

// complexTan is -i·tanh(iz).
func complexTan(z complex128) complex128 {
	w := complexTanh(complex(-imag(z), real(z)))
	return complex(imag(w), -real(w))
}

func binaryComplexSingles(f BinaryFunc, out, x, y []complex64) {
	parts := func(z []complex64) []float32 { return sliceAt[float32](address(unsafe.SliceData(z)), 2*len(out)) }
	switch f {
	case Add, Subtract:
		binarySingles(f, parts(out), parts(x), parts(y))
	case Multiply:
		multiplySingles(out, x, y)
	case Divide:
		divideSingles(out, x, y)
	default:
		binaryComplex(f, out, x, y)
	}
}

// divideSingles needs no scaling in double precision. Parts that are zero or not finite,
// whose signs take care, are left to Go.
func divideSingles(out, x, y []complex64) {
	x, y = x[:len(out)], y[:len(out)]
	for i := range out {
		a, b, c, d := float64(real(x[i])), float64(imag(x[i])), float64(real(y[i])), float64(imag(y[i]))
		scale := 1 / (c*c + d*d)
		re, im := (a*c+b*d)*scale, (b*c-a*d)*scale
		if out[i] = complex(float32(re), float32(im)); re*im == 0 || math.IsNaN((re+im)*0) {
			out[i] = x[i] / y[i]
		}
	}
}

// multiplySingles computes each part as one f32 product and one fused multiply-add,
// as XLA does, so that long products come out the same. A product of two f32 is
// exact in f64.
func multiplySingles(out, x, y []complex64) {
	for i := range out {
		a, b, c, d := real(x[i]), imag(x[i]), real(y[i]), imag(y[i])
		re := float64(a)*float64(c) - float64(float32(b*d))
		im := float64(b)*float64(c) + float64(float32(a*d))
		out[i] = complex64(complex(re, im))
	}
}

func complexPower(x, y complex128) complex128 {
	if x == 0 && math.IsNaN(real(y)) { // cmplx.Pow panics if the other part is infinite
		return cmplx.NaN()
	}
	return cmplx.Pow(x, y)
}

func complexAtan2(y, x complex128) complex128 {
	return -1i * cmplx.Log((x+1i*y)/cmplx.Sqrt(x*x+y*y))
}

// complexRemainder leaves what the quotient, with each part truncated, does not cover.
func complexRemainder(x, y complex128) complex128 {
	q := x / y
	return x - complex(math.Trunc(real(q)), math.Trunc(imag(q)))*y
}

// complexLess orders by real part, then by imaginary part.
func complexLess(x, y complex128) bool {
	return real(x) < real(y) || real(x) == real(y) && imag(x) < imag(y)
}

func complexMaximum(x, y complex128) complex128 {
	if complexLess(x, y) || cmplx.IsNaN(y) {
		return y
	}
	return x
}

func complexMinimum(x, y complex128) complex128 {
	if complexLess(y, x) || cmplx.IsNaN(y) {
		return y
	}
	return x
}
