package kernel

import (
	"math"

	"github.com/tfir/tfir/tensor"
)

// BatchNorm normalizes each feature of a tensor on its own. It computes in
// float64, whatever the operands are.
type BatchNorm struct {
	Feature int // the dimension that counts features
	Epsilon float64
}

// runs calls visit for each run [from, to) of x's elements that share a feature.
func (n BatchNorm) runs(x *tensor.Tensor, visit func(feature, from, to int)) {
	features, run := x.Shape()[n.Feature], x.Shape()[n.Feature+1:].Len()
	for from := 0; from < x.Len(); {
		for f := range features {
			visit(f, from, from+run)
			from += run
		}
	}
}

// Train returns x normalized by its own mean and variance, and those two.
func (n BatchNorm) Train(x, scale, offset *tensor.Tensor) (out, mean, variance *tensor.Tensor) {
	values, count := doubles(x), float64(x.Len())/float64(scale.Len())
	means, variances := make([]float64, scale.Len()), make([]float64, scale.Len())
	n.runs(x, func(f, from, to int) { means[f] = Fold(Sum, means[f], values[from:to]) })
	for f := range means {
		means[f] /= count
	}
	n.runs(x, func(f, from, to int) {
		sum, mean := variances[f], means[f]
		for _, v := range values[from:to] {
			sum += (v - mean) * (v - mean)
		}
		variances[f] = sum
	})
	for f := range variances {
		variances[f] /= count
	}
	out = n.Infer(tensor.Of(values, x.Shape()...), scale, offset, tensor.Vector(means...), tensor.Vector(variances...))
	return Convert(out, x.DType()), narrowed(means, scale), narrowed(variances, scale)
}

// Infer returns (x - mean) / sqrt(variance + epsilon) × scale + offset.
func (n BatchNorm) Infer(x, scale, offset, mean, variance *tensor.Tensor) *tensor.Tensor {
	values, means, offsets, gains := doubles(x), doubles(mean), doubles(offset), n.gains(scale, variance)
	out := make([]float64, len(values))
	n.runs(x, func(f, from, to int) {
		for i := from; i < to; i++ {
			out[i] = (values[i]-means[f])*gains[f] + offsets[f]
		}
	})
	return narrowed(out, x)
}

// Grad returns the gradients of [BatchNorm.Train] for x, scale and offset, given
// that for its result.
func (n BatchNorm) Grad(x, scale, mean, variance, grad *tensor.Tensor) (dx, dScale, dOffset *tensor.Tensor) {
	values, grads, means, variances := doubles(x), doubles(grad), doubles(mean), doubles(variance)
	sums, moments := make([]float64, scale.Len()), make([]float64, scale.Len())
	n.runs(x, func(f, from, to int) {
		for i := from; i < to; i++ {
			sums[f] += grads[i]
			moments[f] += grads[i] * (values[i] - means[f])
		}
	})
	out, gains, count := make([]float64, len(values)), n.gains(scale, variance), float64(x.Len())/float64(scale.Len())
	n.runs(x, func(f, from, to int) {
		slope := moments[f] / (variances[f] + n.Epsilon)
		for i := from; i < to; i++ {
			out[i] = gains[f] * (grads[i] - (sums[f]+(values[i]-means[f])*slope)/count)
		}
	})
	for f := range moments {
		moments[f] /= math.Sqrt(variances[f] + n.Epsilon)
	}
	return narrowed(out, x), narrowed(moments, scale), narrowed(sums, scale)
}

func (n BatchNorm) gains(scale, variance *tensor.Tensor) []float64 {
	scales, gains := doubles(scale), make([]float64, scale.Len())
	for f, v := range doubles(variance) {
		gains[f] = scales[f] / math.Sqrt(v+n.Epsilon)
	}
	return gains
}

func doubles(x *tensor.Tensor) []float64 { return tensor.Data[float64](Convert(x, tensor.F64)) }

// narrowed returns values with the dtype and shape of like.
func narrowed(values []float64, like *tensor.Tensor) *tensor.Tensor {
	return Convert(tensor.Of(values, like.Shape()...), like.DType())
}
