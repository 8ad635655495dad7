package portable

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// apply is [kernel.Plan.Apply] as ops, in place of op. The changes of form around the
// routine can then be fused, or done now for constants.
func (l lowering) apply(plan kernel.Plan, op ir.Op) {
	operands := op.AllOperands()
	for i, x := range operands {
		operands[i] = l.reformed(x, plan.DType, plan.Orders[i])
	}
	result := l.create(op, plan.Routine, ir.Tensor(plan.DType, plan.Dims...), operands)
	replace(op, l.reformed(result, op.ResultAt(0).Type().DType(), plan.Restore))
}

// reform names a constant in another form, which all of its users share.
type reform struct {
	of    *ir.DenseAttr
	dtype tensor.DType
	order string
}

// reformed returns x as dtype, and transposed unless the order is nil.
func (l lowering) reformed(x *ir.Value, dtype tensor.DType, order []int) *ir.Value {
	converts, moves := x.Type().DType() != dtype, kernel.Moves(dimsOf(x), order)
	if dense, ok := ir.DenseValue(x); ok && (converts || moves) {
		key := reform{dense, dtype, fmt.Sprint(order)}
		if _, splat := dense.Splat(); !splat && l.reforms[key] == nil && l.mayKeep(int64(x.Type().Len())*int64(dtype.Size())) {
			l.reforms[key] = mhlo.Constant(l.b, kernel.Arranged(kernel.Convert(dense.Tensor(), dtype), order))
		}
		if made := l.reforms[key]; made != nil {
			return made
		}
	}
	if converts {
		x = mhlo.Convert(l.b, x, dtype)
	}
	if moves {
		return mhlo.Transpose(l.b, x, order...)
	}
	if dims := intlist.Pick(dimsOf(x), order); order != nil && !slices.Equal(dims, dimsOf(x)) {
		return mhlo.Reshape(l.b, x, dims...)
	}
	return x
}

// maxWindow is the longest side of a window that is pooled here. Eval checks that
// there is room for the tables of a longer one.
const maxWindow = 31

func planOf(op ir.Op) (kernel.Plan, bool) {
	dtype := op.ResultAt(0).Type().DType()
	switch op := op.(type) {
	case *mhlo.DotGeneralOp:
		return dot(op.LHS, op.RHS, op.Dimensions, dtype), true
	case *mhlo.DotOp:
		return dot(op.LHS, op.RHS, mhlo.DotDimensions(op.LHS.Type().Rank()), dtype), true
	case *mhlo.ConvolutionOp:
		if d := op.Dimensions; op.LHS.Type().Rank() == len(d.InputSpatial)+2 { // else Eval refuses it
			return kernel.Convolve(kernel.Convolution{
				Input:  kernel.Pixels(d.InputBatch, d.InputSpatial, d.InputFeature),
				Output: kernel.Pixels(d.OutputBatch, d.OutputSpatial, d.OutputFeature),
				Kernel: append(slices.Clip(d.KernelSpatial), d.KernelInputFeature, d.KernelOutputFeature),
				Window: fuse.Window(op.Window()), FeatureGroups: op.FeatureGroupCount, BatchGroups: op.BatchGroupCount,
			}, dimsOf(op.LHS), dimsOf(op.RHS), dtype), true
		}
	case *mhlo.ReduceOp:
		if m, ok := reducerOf(op.Body, op.Inputs[0], op.Inits[0]); ok {
			return kernel.Reduce(m, dimsOf(op.Inputs[0]), dtype, op.Dimensions), true
		}
	case *mhlo.ReduceWindowOp:
		return windowPlan(op)
	case *mhlo.ConcatenateOp:
		parts := make([]tensor.Shape, len(op.Operands))
		for i, x := range op.Operands {
			parts[i] = dimsOf(x)
		}
		return kernel.Concatenation(parts, dtype, op.Dimension), true
	}
	return kernel.Plan{}, false
}

func windowPlan(op *mhlo.ReduceWindowOp) (kernel.Plan, bool) {
	x, window := op.Inputs[0], fuse.Window(op.Window())
	m, ok := reducerOf(op.Body, x, op.Inits[0])
	if !ok {
		return kernel.Plan{}, false
	}
	if c, ok := kernel.CumulationOf(window, dimsOf(x)); ok {
		if init, ok := ir.ConstantOf(op.Inits[0]); ok && m.Absorbs(init) {
			return c.Plan(m, dimsOf(x), x.Type().DType()), true
		}
	}
	if !isSmall(op.WindowDimensions) {
		return kernel.Plan{}, false
	}
	return kernel.ReduceWindow(m, dimsOf(x), x.Type().DType(), window), true
}

func isSmall(window []int) bool {
	const maxRank = 4 // of the dimensions that it slides along
	sliding := slices.DeleteFunc(slices.Clone(window), func(n int) bool { return n == 1 })
	return len(sliding) <= maxRank && !slices.ContainsFunc(sliding, func(n int) bool { return n > maxWindow })
}

func dot(lhs, rhs *ir.Value, d mhlo.DotDimensionNumbers, dtype tensor.DType) kernel.Plan {
	return kernel.Dot(
		kernel.Factor{Shape: dimsOf(lhs), Batch: d.LHSBatching, Contracted: d.LHSContracting},
		kernel.Factor{Shape: dimsOf(rhs), Batch: d.RHSBatching, Contracted: d.RHSContracting}, dtype)
}

// reducerOf is [monoidOf], if the initial value has that dtype too.
func reducerOf(body *ir.Region, x, init *ir.Value) (kernel.Monoid, bool) {
	m, ok := monoidOf(body, x)
	return m, ok && init.Type() == x.Type().WithDims()
}

// monoidOf returns what body does, if it combines scalars of x's own dtype.
func monoidOf(body *ir.Region, x *ir.Value) (kernel.Monoid, bool) {
	op, ok := mhlo.Combiner(body)
	if !ok || op.ResultAt(0).Type() != x.Type().WithDims() {
		return 0, false
	}
	return kernel.MonoidNamed(op.OpName(), x.Type().DType())
}
