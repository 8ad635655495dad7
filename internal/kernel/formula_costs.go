package kernel

import "github.com/tfir/tfir/tensor"

// The cycles that a [Formula]'s loops take for an element. They decide how many threads share
// it, and how much is done between two looks at the run's context.

// About what a call of package math takes, and one of package cmplx.
const libraryCycles, complexLibraryCycles = 60, 300

func (f UnaryFunc) cycles(dtype tensor.DType) float64 {
	switch {
	case dtype.IsComplex() && f >= Sqrt:
		return complexLibraryCycles
	case f == Sqrt, f == Rsqrt, f == RoundNearestAfz, dtype.IsComplex(),
		dtype == tensor.F32 && (f == Exp || f == Tanh || f == Logistic || f == Erf):
		return 5
	case f > Rsqrt:
		return libraryCycles
	}
	return 1
}

func (f BinaryFunc) cycles(dtype tensor.DType) float64 {
	switch {
	case f == Power, f == Atan2, f == Remainder && dtype.IsFloat():
		if dtype.IsComplex() {
			return 2 * complexLibraryCycles
		}
		return 2 * libraryCycles
	case f == Remainder, f == Divide && !dtype.IsFloat():
		return 10
	}
	return 1
}

func conversionCycles(from, to tensor.DType) float64 {
	if isNarrowFloat(from) || isNarrowFloat(to) {
		return 5
	}
	return 1
}
