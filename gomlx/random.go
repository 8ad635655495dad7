package gomlx

import (
	"fmt"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapes"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
)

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
