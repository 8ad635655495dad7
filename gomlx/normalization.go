package gomlx

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/mhlo/chlo"
)

func (f *function) BatchNormForInference(operand, scale, offset, mean, variance value, epsilon float32, axis int) (value, error) {
	x := f.use(operand)
	return f.resultLike(mhlo.BatchNormInference(f.b, x, f.use(scale), f.use(offset), f.use(mean), f.use(variance), epsilon, axis), x)
}

func (f *function) BatchNormForTraining(operand, scale, offset value, epsilon float32, axis int) (_, _, _ value, _ error) {
	x, gain := f.use(operand), f.use(scale)
	y, mean, variance := mhlo.BatchNormTraining(f.b, x, gain, f.use(offset), epsilon, axis)
	return three(f.resultsLike([]*ir.Value{y, mean, variance}, []*ir.Value{x, gain, gain}))
}

func (f *function) BatchNormGradient(operand, scale, mean, variance, gradient value, epsilon float32, axis int) (_, _, _ value, _ error) {
	x, gain := f.use(operand), f.use(scale)
	dx, dGain, dOffset := mhlo.BatchNormGrad(f.b, x, gain, f.use(mean), f.use(variance), f.use(gradient), epsilon, axis)
	return three(f.resultsLike([]*ir.Value{dx, dGain, dOffset}, []*ir.Value{x, gain, gain}))
}

func (f *function) FusedSoftmax(operand value, axis int) (value, error) {
	x := f.use(operand)
	wide := widen(f.b, x)
	weights, total := exponentials(f.b, wide, mhlo.ReduceMax(f.b, wide, axis), axis)
	return f.resultLike(convertLike(f.b, mhlo.Divide(f.b, weights, mhlo.BroadcastBack(f.b, total, x, axis)), x), x)
}

// exponentials returns exp(x - peak), and its sums along the axis that peak lacks.
func exponentials(b *builder.Builder, x, peak *ir.Value, axis int) (weights, total *ir.Value) {
	weights = mhlo.Exp(b, mhlo.Subtract(b, x, mhlo.BroadcastBack(b, peak, x, axis)))
	return weights, mhlo.ReduceSum(b, weights, axis)
}

func (f *function) FusedLayerNorm(operand value, axes []int, epsilon float64, gamma, beta value) (value, error) {
	b, given := f.b, f.use(operand)
	axes = slices.Clone(axes)
	for i, axis := range axes {
		if axis < 0 {
			axes[i] += given.Type().Rank()
		}
	}
	x := widen(b, given)
	centered := mhlo.Subtract(b, x, mhlo.BroadcastBack(b, mhlo.ReduceMean(b, x, axes...), x, axes...))
	variance := mhlo.ReduceMean(b, mhlo.Multiply(b, centered, centered), axes...)
	gain := mhlo.Rsqrt(b, mhlo.Add(b, variance, mhlo.FullLike(b, variance, epsilon)))
	y := mhlo.Multiply(b, centered, mhlo.BroadcastBack(b, gain, x, axes...))
	if gamma != nil {
		y = chlo.BroadcastMultiply(b, y, widen(b, f.use(gamma)))
	}
	return f.resultLike(convertLike(b, f.addBias(y, beta), given), given)
}
