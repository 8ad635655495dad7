package gomlx

import (
	"math"

	"github.com/gomlx/compute"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/mhlo/chlo"
)

func (f *function) FusedDense(input, weight, bias value, config compute.DenseConfig) (value, error) {
	x, weights := f.factors(input, weight)
	axis := 0
	switch config.WeightLayout {
	case compute.DenseLayoutInputOutputs:
	case compute.DenseLayoutOutputsInput:
		axis = weights.Type().Rank() - 1
	default:
		f.b.Errorf("tfir: there is no dense layout %d", config.WeightLayout)
	}
	return f.resultLike(f.dense(x, weights, axis, bias, config.Activation), x)
}

// dense contracts the last axis of x with an axis of weights. The bias may be nil.
func (f *function) dense(x, weights *ir.Value, axis int, bias value, activation compute.ActivationType) *ir.Value {
	y := mhlo.DotGeneral(f.b, widen(f.b, x), widen(f.b, weights), mhlo.DotDimensionNumbers{
		LHSContracting: []int{x.Type().Rank() - 1}, RHSContracting: []int{axis},
	})
	return convertLike(f.b, activate(f.b, f.addBias(y, bias), activation), x)
}

// addBias adds a bias, if it is not nil, along the last axes of x.
func (f *function) addBias(x *ir.Value, bias value) *ir.Value {
	if bias == nil {
		return x
	}
	return chlo.BroadcastAdd(f.b, x, widen(f.b, f.use(bias)))
}

// FusedAttentionQKVProjection makes three products, as each is then stored where it
// belongs with its bias added.
func (f *function) FusedAttentionQKVProjection(input, weight, biasQ, biasK, biasV value, queryDim, keyDim int) (_, _, _ value, _ error) {
	x, weights := f.factors(input, weight)
	edges := []int{0, queryDim, queryDim + keyDim, queryDim + 2*keyDim}
	if got := weights.Type(); got.Dim(1) != edges[3] {
		f.b.Errorf("tfir: the weights of a projection are a %v, want %d columns", got, edges[3])
	}
	var projections []*ir.Value
	for i, bias := range []value{biasQ, biasK, biasV} {
		columns := mhlo.Slice(f.b, weights, []int{0, edges[i]}, []int{weights.Type().Dim(0), edges[i+1]}, nil)
		projections = append(projections, f.dense(x, columns, 0, bias, compute.ActivationNone))
	}
	return three(f.results(projections, func(int) []string { return f.axes[x] }))
}

func (f *function) FusedGelu(operand value, exact bool) (value, error) {
	x := f.use(operand)
	return f.resultLike(convertLike(f.b, gelu(f.b, widen(f.b, x), exact), x), x)
}

// gelu returns x·Φ(x), or its approximation by tanh.
func gelu(b *builder.Builder, x *ir.Value, exact bool) *ir.Value {
	var erf *ir.Value
	if exact {
		erf = mhlo.Erf(b, scale(b, x, 1/math.Sqrt2))
	} else {
		cubic := mhlo.Add(b, x, scale(b, mhlo.Multiply(b, x, mhlo.Multiply(b, x, x)), 0.044715))
		erf = mhlo.Tanh(b, scale(b, cubic, math.Sqrt(2/math.Pi)))
	}
	return mhlo.Multiply(b, scale(b, x, 0.5), shift(b, erf, 1))
}

func activate(b *builder.Builder, x *ir.Value, activation compute.ActivationType) *ir.Value {
	switch activation {
	case compute.ActivationNone:
		return x
	case compute.ActivationRelu:
		return mhlo.Maximum(b, x, mhlo.FullLike(b, x, 0))
	case compute.ActivationGelu:
		return gelu(b, x, true)
	case compute.ActivationSilu:
		return mhlo.Multiply(b, x, mhlo.Logistic(b, x))
	case compute.ActivationHardSwish:
		return mhlo.Multiply(b, x, mhlo.Clamp(b, mhlo.FullLike(b, x, 0), shift(b, scale(b, x, 1.0/6), 0.5), mhlo.FullLike(b, x, 1)))
	case compute.ActivationTanh:
		return mhlo.Tanh(b, x)
	}
	b.Errorf("tfir: activation %d: %w", activation, compute.ErrNotImplemented)
	return nil
}

func scale(b *builder.Builder, x *ir.Value, factor float64) *ir.Value {
	return mhlo.Multiply(b, x, mhlo.FullLike(b, x, factor))
}

func shift(b *builder.Builder, x *ir.Value, offset float64) *ir.Value {
	return mhlo.Add(b, x, mhlo.FullLike(b, x, offset))
}
