package kernel

import (
	"math"

	"github.com/tfir/tfir/tensor"
)

// binarySingles is [Formula.Binary] for f32, where a constant often allows a faster loop.
func (f *Formula) binarySingles(fn BinaryFunc, x, y Term) Term {
	if _, constant := f.single(x); constant && (fn == Multiply || fn == Maximum || fn == Minimum) {
		x, y = y, x
	}
	if c, constant := f.single(y); constant {
		if t, ok := f.withConstant(fn, x, c); ok {
			return t
		}
	}
	return f.call(tensor.F32, fn.cycles(tensor.F32), func(n int, out, x, y, _ address) {
		binarySingles(fn, sliceAt[float32](out, n), sliceAt[float32](x, n), sliceAt[float32](y, n))
	}, x, y)
}

func (f *Formula) withConstant(fn BinaryFunc, x Term, c float32) (Term, bool) {
	switch {
	case fn == Maximum:
		return f.limited(c, x, float32(math.Inf(1)))
	case fn == Minimum:
		return f.limited(float32(math.Inf(-1)), x, c)
	case fn == Multiply && c != 0 && tensor.Shape(f.dims).Len() >= longRow:
		return f.call(tensor.F32, 0.5, func(n int, out, x, _, _ address) { scaleSingles(sliceAt[float32](out, n), c, sliceAt[float32](x, n)) }, x), true
	case fn == Power && c == 2:
		return f.binarySingles(Multiply, x, x), true
	case fn == Power && c == 3:
		return f.call(tensor.F32, 2, func(n int, out, x, _, _ address) { cubeSingles(sliceAt[float32](out, n), sliceAt[float32](x, n)) }, x), true
	}
	return 0, false
}

// single returns the value of a constant of f32.
func (f *Formula) single(x Term) (float32, bool) {
	if t := f.terms[x]; t.value != nil && t.dtype == tensor.F32 {
		return Words[float32](t.value)[0], true
	}
	return 0, false
}

func (f *Formula) limited(low float32, x Term, high float32) (Term, bool) {
	l, ok := limitsOf(low, high)
	if !ok {
		return 0, false
	}
	return f.call(tensor.F32, 1, func(n int, out, x, _, _ address) { l.clamp(sliceAt[uint32](out, n), sliceAt[uint32](x, n)) }, x), true
}
