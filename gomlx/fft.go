package gomlx

import (
	"fmt"

	"github.com/gomlx/compute"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/mhlo"
)

var fftTypes = map[compute.FFTType]mhlo.FFTType{
	compute.FFTForward: mhlo.FFTForward, compute.FFTInverse: mhlo.FFTInverse,
	compute.FFTForwardReal: mhlo.FFTReal, compute.FFTInverseReal: mhlo.FFTInverseReal,
}

func (f *function) FFT(operand value, kind compute.FFTType, length []int) (value, error) {
	transform, ok := fftTypes[kind]
	if !ok {
		return nil, fmt.Errorf("tfir: there is no transform %v", kind)
	}
	x := f.use(operand)
	return f.resultLike(mhlo.FFT(f.b, x, transform, slices.Clone(length)...), x)
}
