package gomlx

import (
	"fmt"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapes"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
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

// RNGBitGenerator gives the bits that XLA does.
func (f *function) RNGBitGenerator(state value, shape shapes.Shape) (next, bits value, err error) {
	if shape.IsDynamic() {
		return nil, nil, fmt.Errorf("tfir: random bits of the dynamic shape %v: %w", shape, compute.ErrNotImplemented)
	}
	next, bits = mhlo.RNGBitGenerator(f.b, mhlo.RNGPhilox, f.use(state), ir.Tensor(f.dtype(shape.DType), shape.Dimensions...))
	if err := f.takeErr(); err != nil {
		return nil, nil, err
	}
	return next, bits, nil
}
