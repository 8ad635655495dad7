package fuse

import (
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// reduction is the one form of products, convolutions, poolings and reductions:
// an element of the result combines one operand, or the product of two, over a
// window.
type reduction struct {
	combiner
	operands []windowed
	init     *ir.Value // or nil
}

// windowed says which elements of a value go into which of a reduction's result:
// those of window, moved to where origin has that element of the result.
type windowed struct {
	value          *ir.Value
	origin, window view
}

// combiner is an associative operation and the bits of its identity.
type combiner struct {
	op       loop.Op
	identity uint64
}

// isAccumulator reports whether reductions are native in dtype.
func isAccumulator(dtype tensor.DType) bool {
	return dtype == tensor.Bool || isNumber(dtype) && dtype.Bits() >= 32
}

// combinerNamed returns what the op of that name does to accumulators of dtype.
func combinerNamed(name string, dtype tensor.DType) (c combiner, ok bool) {
	if !isAccumulator(dtype) {
		return combiner{}, false
	}
	all := uint64(math.MaxUint64) >> (64 - 8*max(dtype.Size(), 4))
	byName := map[string]combiner{"mhlo.and": {loop.And, all}, "mhlo.or": {loop.Or, 0}, "mhlo.xor": {loop.Xor, 0}}
	switch {
	case dtype == tensor.Bool:
		byName["mhlo.maximum"], byName["mhlo.minimum"] = byName["mhlo.or"], byName["mhlo.and"]
	case dtype.IsFloat():
		byName["mhlo.add"], byName["mhlo.multiply"] = combiner{loop.Add, 0}, combiner{loop.Mul, dtype.FloatBits(1)}
		byName["mhlo.maximum"] = combiner{loop.Max, dtype.FloatBits(math.Inf(-1))}
		byName["mhlo.minimum"] = combiner{loop.Min, dtype.FloatBits(math.Inf(1))}
	case dtype.IsSigned():
		byName["mhlo.maximum"], byName["mhlo.minimum"] = combiner{loop.MaxInt, all ^ all>>1}, combiner{loop.MinInt, all >> 1}
		fallthrough
	case dtype.IsUnsigned():
		byName["mhlo.add"], byName["mhlo.multiply"] = combiner{loop.AddInt, 0}, combiner{loop.MulInt, 1}
	}
	c, ok = byName[name]
	return c, ok
}

// combinerOf returns what the body of a reduction of x does.
func combinerOf(body *ir.Region, x *ir.Value) (combiner, bool) {
	op, ok := mhlo.Combiner(body)
	if !ok || op.ResultAt(0).Type() != x.Type().WithDims() {
		return combiner{}, false
	}
	return combinerNamed(op.OpName(), x.Type().DType())
}

// Rereads reports whether op reads an element of an operand for several of its result.
func Rereads(op ir.Op) bool {
	switch op.(type) {
	case *mhlo.DotGeneralOp, *mhlo.ConvolutionOp, *mhlo.ReduceWindowOp:
		return true
	}
	return false
}

// reductionOf returns op as a reduction, if it is one that has native code.
func reductionOf(op ir.Op) (reduction, bool) {
	switch op := op.(type) {
	case *mhlo.DotGeneralOp:
		return product(op.LHS, op.RHS, op.Dimensions), isNativeProduct(op)
	case *mhlo.ConvolutionOp:
		allNamed := op.LHS.Type().Rank() == len(op.Dimensions.InputSpatial)+2 // else Eval refuses it
		if allNamed && !slices.ContainsFunc(op.Window(), isPadded) {
			return convolution(op), isNativeProduct(op)
		}
	case *mhlo.ReduceOp:
		if c, ok := combinerOf(op.Body, op.Inputs[0]); ok {
			x := windowed{value: op.Inputs[0]}
			for d, stride := range stridesOf(x.value) {
				if size := dimsOf(x.value)[d]; slices.Contains(op.Dimensions, d) {
					x.window = x.window.with(size, stride)
				} else {
					x.origin = x.origin.with(size, stride)
				}
			}
			return reduction{c, []windowed{x}, op.Inits[0]}, true
		}
	case *mhlo.ReduceWindowOp:
		if c, ok := combinerOf(op.Body, op.Inputs[0]); ok && !slices.ContainsFunc(op.Window(), isPadded) {
			x, strides := windowed{value: op.Inputs[0]}, stridesOf(op.Inputs[0])
			for d, w := range op.Window() {
				x.origin = x.origin.with(dimsOf(op.Results[0])[d], strides[d]*w.Stride)
				x.window = x.window.with(w.Size, strides[d]*w.WindowDilation)
			}
			return reduction{c, []windowed{x}, op.Inits[0]}, true
		}
	}
	return reduction{}, false
}

// isNativeProduct reports whether op's operands and result are numbers of one dtype, in which sums are native.
func isNativeProduct(op ir.Op) bool {
	return isOfOneNumberType(op) && isAccumulator(op.ResultAt(0).Type().DType())
}

func isOfOneNumberType(op ir.Op) bool {
	dtype := op.ResultAt(0).Type().DType()
	return isNumber(dtype) && !slices.ContainsFunc(op.AllOperands(), func(v *ir.Value) bool { return v.Type().DType() != dtype })
}

// isPadded reports whether a window may lie on anything but the input's elements.
func isPadded(w mhlo.WindowDim) bool { return w.PadLow != 0 || w.PadHigh != 0 || w.BaseDilation != 1 }

// factors is the two operands of a product while their views are being built.
type factors [2]windowed

// keep adds a dimension of the result, with each operand's stride along it.
func (f *factors) keep(size, lhs, rhs int) {
	f[0].origin, f[1].origin = f[0].origin.with(size, lhs), f[1].origin.with(size, rhs)
}

// contract adds a dimension of the window.
func (f *factors) contract(size, lhs, rhs int) {
	f[0].window, f[1].window = f[0].window.with(size, lhs), f[1].window.with(size, rhs)
}

func (f *factors) reduction() reduction {
	sum, _ := combinerNamed("mhlo.add", f[0].value.Type().DType())
	return reduction{combiner: sum, operands: f[:]}
}

func product(lhs, rhs *ir.Value, numbers mhlo.DotDimensionNumbers) reduction {
	f, left, right := factors{{value: lhs}, {value: rhs}}, stridesOf(lhs), stridesOf(rhs)
	for i, d := range numbers.LHSBatching {
		f.keep(dimsOf(lhs)[d], left[d], right[numbers.RHSBatching[i]])
	}
	for d, size := range dimsOf(lhs) {
		if !slices.Contains(numbers.LHSBatching, d) && !slices.Contains(numbers.LHSContracting, d) {
			f.keep(size, left[d], 0)
		}
	}
	for d, size := range dimsOf(rhs) {
		if !slices.Contains(numbers.RHSBatching, d) && !slices.Contains(numbers.RHSContracting, d) {
			f.keep(size, 0, right[d])
		}
	}
	for i, d := range numbers.LHSContracting {
		f.contract(dimsOf(lhs)[d], left[d], right[numbers.RHSContracting[i]])
	}
	return f.reduction()
}

func convolution(op *mhlo.ConvolutionOp) reduction {
	f, image, weights := factors{{value: op.LHS}, {value: op.RHS}}, stridesOf(op.LHS), stridesOf(op.RHS)
	numbers, window, groups := op.Dimensions, op.Window(), op.FeatureGroupCount*op.BatchGroupCount
	features := dimsOf(op.RHS)[numbers.KernelInputFeature] // in one group
	groupStride := features * image[numbers.InputFeature]
	if op.BatchGroupCount > 1 {
		groupStride = dimsOf(op.Result)[numbers.OutputBatch] * image[numbers.InputBatch]
	}
	for d, size := range dimsOf(op.Result) {
		switch d {
		case numbers.OutputBatch:
			f.keep(size, image[numbers.InputBatch], 0)
		case numbers.OutputFeature:
			f.keep(groups, groupStride, size/groups*weights[numbers.KernelOutputFeature])
			f.keep(size/groups, 0, weights[numbers.KernelOutputFeature])
		default:
			i := slices.Index(numbers.OutputSpatial, d)
			f.keep(size, window[i].Stride*image[numbers.InputSpatial[i]], 0)
		}
	}
	overFeatures := func() { f.contract(features, image[numbers.InputFeature], weights[numbers.KernelInputFeature]) }
	if sumsOverBatch(op) {
		overFeatures()
	}
	for i, w := range window {
		tap := weights[numbers.KernelSpatial[i]]
		if w.Reversed {
			f[1].window.offset += (w.Size - 1) * tap
			tap = -tap
		}
		f.contract(w.Size, w.WindowDilation*image[numbers.InputSpatial[i]], tap)
	}
	if !sumsOverBatch(op) {
		overFeatures()
	}
	return f.reduction()
}

// sumsOverBatch reports whether op's features lie outermost in both operands. So they do in the
// gradient of a layer's filters, where they are the batch.
func sumsOverBatch(op *mhlo.ConvolutionOp) bool {
	return op.Dimensions.InputFeature == 0 && op.Dimensions.KernelInputFeature == 0
}
