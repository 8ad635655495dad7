package gomlx

import (
	"cmp"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapeinference"
	"github.com/gomlx/compute/shapes"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
)

// factors returns the operands of a product, which must have one dtype.
func (f *function) factors(lhs, rhs value) (x, y *ir.Value) {
	if x, y = f.use(lhs), f.use(rhs); x.Type().DType() != y.Type().DType() {
		f.b.Errorf("tfir: the factors %v and %v must have one dtype", x.Type(), y.Type())
	}
	return x, y
}

func (f *function) DotGeneral(lhs value, lhsContracting, lhsBatch []int, rhs value, rhsContracting, rhsBatch []int, config compute.DotGeneralConfig) (value, error) {
	x, y := f.factors(lhs, rhs)
	accumulated := func(v *ir.Value) *ir.Value {
		if config.AccumulatorDType != dtypes.InvalidDType {
			v = mhlo.Convert(f.b, v, f.dtype(config.AccumulatorDType))
		}
		return widen(f.b, v)
	}
	dot := mhlo.DotGeneral(f.b, accumulated(x), accumulated(y), mhlo.DotDimensionNumbers{
		LHSBatching: slices.Clone(lhsBatch), LHSContracting: slices.Clone(lhsContracting),
		RHSBatching: slices.Clone(rhsBatch), RHSContracting: slices.Clone(rhsContracting),
	})
	output := f.dtype(cmp.Or(config.OutputDType, computeDTypes[x.Type().DType()]))
	return f.resultBy(mhlo.Convert(f.b, dot, output), func() (shapes.Shape, error) {
		return shapeinference.DotGeneral(f.shapeOf(x), lhsContracting, lhsBatch, f.shapeOf(y), rhsContracting, rhsBatch, config)
	})
}

func (f *function) ConvGeneral(input, kernel value, axes compute.ConvolveAxesConfig, strides []int, padding [][2]int,
	inputDilations, kernelDilations []int, channelGroups, batchGroups int,
) (value, error) {
	x, weights := f.factors(input, kernel)
	axes, channelGroups, batchGroups = axes.Clone(), max(channelGroups, 1), max(batchGroups, 1)
	op := builder.Create(f.b, &mhlo.ConvolutionOp{
		LHS: widen(f.b, x), RHS: widen(f.b, weights), WindowStrides: slices.Clone(strides), Padding: slices.Clone(padding),
		LHSDilation: slices.Clone(inputDilations), RHSDilation: slices.Clone(kernelDilations),
		FeatureGroupCount: channelGroups, BatchGroupCount: batchGroups,
		Dimensions: mhlo.ConvDimensionNumbers{
			InputBatch: axes.InputBatch, InputFeature: axes.InputChannels, InputSpatial: axes.InputSpatial,
			KernelInputFeature: axes.KernelInputChannels, KernelOutputFeature: axes.KernelOutputChannels, KernelSpatial: axes.KernelSpatial,
			OutputBatch: axes.OutputBatch, OutputFeature: axes.OutputChannels, OutputSpatial: axes.OutputSpatial,
		},
	})
	return f.resultBy(convertLike(f.b, op.Result, x), func() (shapes.Shape, error) {
		return shapeinference.ConvGeneral(f.shapeOf(x), f.shapeOf(weights), axes, strides, padding, inputDilations, kernelDilations, channelGroups, batchGroups)
	})
}
