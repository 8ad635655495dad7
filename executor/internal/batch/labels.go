package batch

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
)

// whole labels a dimension that an op needs all of.
const whole = -1

// labelsOf returns a label for each dimension of each of op's operands and then results, as in
// an einsum: op may be divided along the dimensions that share one. It is nil for an op that is not known.
func labelsOf(op ir.Op) [][]int {
	switch op := op.(type) {
	case *mhlo.ReshapeOp:
		return reshapeLabels(op)
	case *mhlo.TransposeOp:
		return [][]int{counted(op.Operand), op.Permutation}
	case *mhlo.BroadcastInDimOp:
		return [][]int{labelled(op.Operand, func(d int) int { return where(op.Operand.Type().Dim(d) > 1, op.Dimensions[d]) }), counted(op.Result)}
	case *mhlo.DotGeneralOp:
		return productLabels(op)
	case *mhlo.ConvolutionOp:
		batch := func(v *ir.Value, at int) []int {
			return labelled(v, func(d int) int { return where(d == at && op.BatchGroupCount == 1, 0) })
		}
		return [][]int{batch(op.LHS, op.Dimensions.InputBatch), nil, batch(op.Result, op.Dimensions.OutputBatch)}
	case *mhlo.ReduceOp:
		return reductionLabels(op)
	case *mhlo.GatherOp:
		return gatherLabels(op)
	}
	keeps := keptBy(op)
	if keeps == nil {
		return nil
	}
	var all [][]int
	for _, v := range append(op.AllOperands(), op.AllResults()...) {
		all = append(all, labelled(v, func(d int) int { return where(keeps(d), d) }))
	}
	return all
}

// keptBy tells which dimensions an op passes on as they are, if its operands are scalars or
// have the rank of its results.
func keptBy(op ir.Op) func(d int) bool {
	alike := func(v, w *ir.Value) func(int) bool {
		return func(d int) bool { return v.Type().Dim(d) == w.Type().Dim(d) }
	}
	but := func(dimensions ...int) func(int) bool {
		return func(d int) bool { return !slices.Contains(dimensions, d) }
	}
	switch op := op.(type) {
	case *mhlo.SliceOp:
		return alike(op.Operand, op.Result)
	case *mhlo.DynamicSliceOp:
		return alike(op.Operand, op.Result)
	case *mhlo.DynamicUpdateSliceOp:
		return alike(op.Update, op.Result)
	case *mhlo.ConcatenateOp:
		return but(op.Dimension)
	case *mhlo.ReverseOp:
		return but(op.Dimensions...)
	case *mhlo.IotaOp:
		return but(op.Dimension)
	case *mhlo.PadOp:
		return func(d int) bool { return op.Low[d] == 0 && op.High[d] == 0 && op.Interior[d] == 0 }
	case *mhlo.ReduceWindowOp:
		return func(d int) bool {
			return op.Window()[d] == mhlo.WindowDim{Size: 1, Stride: 1, BaseDilation: 1, WindowDilation: 1}
		}
	}
	if fuse.IsElementwise(op) {
		return but()
	}
	return nil
}

func labelled(v *ir.Value, label func(d int) int) []int {
	labels := make([]int, v.Type().Rank())
	for d := range labels {
		labels[d] = label(d)
	}
	return labels
}

func counted(v *ir.Value) []int { return intlist.Span(0, v.Type().Rank()) }

func where(divisible bool, label int) int {
	if divisible {
		return label
	}
	return whole
}

// reshapeLabels pairs the dimensions that have equally many elements outside them.
func reshapeLabels(op *mhlo.ReshapeOp) [][]int {
	outside := func(v *ir.Value) []int {
		count := 1
		return labelled(v, func(d int) int {
			label := where(v.Type().Dim(d) > 1, count)
			count *= v.Type().Dim(d)
			return label
		})
	}
	from, to := outside(op.Operand), outside(op.Result)
	return [][]int{
		labelled(op.Operand, func(d int) int { return where(slices.Contains(to, from[d]), from[d]) }),
		labelled(op.Result, func(d int) int { return where(slices.Contains(from, to[d]), to[d]) }),
	}
}

func productLabels(op *mhlo.DotGeneralOp) [][]int {
	numbers := op.Dimensions
	free := len(numbers.LHSBatching) - 1 // the result's latest dimension
	side := func(v *ir.Value, batching, contracting []int) []int {
		return labelled(v, func(d int) int {
			if slices.Contains(batching, d) || slices.Contains(contracting, d) {
				return slices.Index(batching, d)
			}
			free++
			return free
		})
	}
	return [][]int{side(op.LHS, numbers.LHSBatching, numbers.LHSContracting), side(op.RHS, numbers.RHSBatching, numbers.RHSContracting), counted(op.Result)}
}

func reductionLabels(op *mhlo.ReduceOp) [][]int {
	kept := intlist.Others(op.Inputs[0].Type().Rank(), op.Dimensions)
	inputs := labelled(op.Inputs[0], func(d int) int { return where(slices.Contains(kept, d) || fuse.IsAssumed(op), d) })
	var all [][]int
	for _, labels := range [][]int{inputs, nil, kept} {
		for range op.Inputs {
			all = append(all, labels)
		}
	}
	return all
}

func gatherLabels(op *mhlo.GatherOp) [][]int {
	numbers, spanned := op.Dimensions, fuse.SpannedDims(op)
	result, batch := counted(op.Result), intlist.Others(op.Result.Type().Rank(), numbers.OffsetDims)
	indices := slices.Insert(batch, numbers.IndexVectorDim, whole)[:op.StartIndices.Type().Rank()]
	operand := labelled(op.Operand, func(d int) int {
		if i := slices.Index(numbers.OperandBatchingDims, d); i >= 0 {
			return indices[numbers.StartIndicesBatchingDims[i]]
		}
		i := slices.Index(spanned, d)
		if i < 0 {
			return whole
		}
		if op.SliceSizes[d] < op.Operand.Type().Dim(d) {
			result[numbers.OffsetDims[i]] = whole
		}
		return result[numbers.OffsetDims[i]]
	})
	return [][]int{operand, indices, result}
}
