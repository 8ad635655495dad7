package tf

import (
	"cmp"
	"fmt"
	"math"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
	"github.com/tfir/tfir/tf/internal/segment"
	"github.com/tfir/tfir/tf/internal/sparse"
)

// RaggedBincountOp is [DenseBincountOp] for the rows of a ragged matrix.
type RaggedBincountOp struct {
	ir.Operation
	Splits, Values, Size, Weights *ir.Value
	BinaryOutput                  bool      `ir:"binary_output,optional"`
	Output                        *ir.Value `ir:"result" tf:"T"`
}

// SparseBincountOp is [DenseBincountOp] for a sparse vector, or the rows of a sparse matrix.
type SparseBincountOp struct {
	ir.Operation
	Indices, Values, DenseShape, Size, Weights *ir.Value
	BinaryOutput                               bool      `ir:"binary_output,optional"`
	Output                                     *ir.Value `ir:"result" tf:"T"`
}

// SparseCounts is the form of an op that is [DenseBincountOp] with a sparse result. That has
// MaxLength bins or, if that is negative, as many as the values need and at least MinLength.
type SparseCounts struct {
	ir.Operation
	MinLength        int       `ir:"minlength" default:"-1"`
	MaxLength        int       `ir:"maxlength" default:"-1"`
	BinaryOutput     bool      `ir:"binary_output"`
	OutputIndices    *ir.Value `ir:"result" tf:"=i64"`
	OutputValues     *ir.Value `ir:"result" tf:"output_type"`
	OutputDenseShape *ir.Value `ir:"result" tf:"=i64"`
}

// DenseCountSparseOutputOp counts a vector, or each row of a matrix.
type DenseCountSparseOutputOp struct {
	SparseCounts
	Values, Weights *ir.Value
}

// RaggedCountSparseOutputOp counts each row of a ragged matrix.
type RaggedCountSparseOutputOp struct {
	SparseCounts
	Splits, Values, Weights *ir.Value
}

// SparseCountSparseOutputOp counts a sparse vector, or each row of a sparse matrix.
type SparseCountSparseOutputOp struct {
	SparseCounts
	Indices, Values, DenseShape, Weights *ir.Value
}

var (
	_ = ir.Define[RaggedBincountOp]("tf.RaggedBincount", ir.Pure)
	_ = ir.Define[SparseBincountOp]("tf.SparseBincount", ir.Pure)
	_ = ir.Define[DenseCountSparseOutputOp]("tf.DenseCountSparseOutput", ir.Pure)
	_ = ir.Define[RaggedCountSparseOutputOp]("tf.RaggedCountSparseOutput", ir.Pure)
	_ = ir.Define[SparseCountSparseOutputOp]("tf.SparseCountSparseOutput", ir.Pure)
)

func raggedTally(env *ir.Env, splits, values, weights *tensor.Tensor, binary bool) (segment.Tally, error) {
	t, starts := segment.Tally{Values: kernel.Indices(values), Weights: weights, Binary: binary, Memory: env}, kernel.Indices(splits)
	if err := rows.CheckSplits(starts, values.Len()); err != nil {
		return t, err
	}
	t.Rows, t.Owners = []int{len(starts) - 1}, make([]int64, 0, values.Len())
	for row, end := range starts[1:] {
		for int64(len(t.Owners)) < end {
			t.Owners = append(t.Owners, int64(row))
		}
	}
	return t, nil
}

func sparseTally(env *ir.Env, x sparse.Tensor, weights *tensor.Tensor, binary bool) (t segment.Tally, err error) {
	if t = (segment.Tally{Values: kernel.Indices(x.Values), Weights: weights, Binary: binary, Memory: env}); len(x.Shape) != 1 {
		t.Owners, err = x.Coordinates(0)
		t.Rows = x.Shape[:min(len(x.Shape), 1)]
	}
	return t, err
}

func expectBins(size, weights *ir.Value) error {
	return cmp.Or(ofIndices.expect("size", size, 0), ofReals.expect("weights", weights))
}

func (op *RaggedBincountOp) Infer() ([]*ir.Type, error) {
	return infersOne(ir.TensorOf(op.Weights.Type().Elem(), rowCount(op.Splits), knownSize(op.Size, 0)),
		ofI64.expect("splits", op.Splits, 1), ofIndices.expect("values", op.Values), expectBins(op.Size, op.Weights))
}

func (op *RaggedBincountOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	t, err := raggedTally(env, in[0], in[1], in[3], op.BinaryOutput)
	if err != nil {
		return nil, err
	}
	return yields(t.Dense(firstInt(in[2])))
}

func (op *SparseBincountOp) Infer() ([]*ir.Type, error) {
	t, size := ir.UnrankedOf(op.Weights.Type().Elem()), knownSize(op.Size, 0)
	if rank := op.DenseShape.Type().Dim(0); rank == 1 {
		t = t.WithDims(size)
	} else if rank > 1 {
		t = t.WithDims(knownSize(op.DenseShape, 0), size)
	}
	return infersOne(t, ofIndices.expectSparse(op.Indices, op.Values, op.DenseShape), expectBins(op.Size, op.Weights))
}

func (op *SparseBincountOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	t, err := sparseTally(env, sparse.New(in[0], in[1], in[2]), in[4], op.BinaryOutput)
	if err != nil {
		return nil, err
	}
	return yields(t.Dense(firstInt(in[3])))
}

func inferCounts(weights *ir.Value, rank int, faults ...error) ([]*ir.Type, error) {
	return infers(sparseTypes(weights.Type().Elem(), ir.Dynamic, min(rank, 2)), append(faults, ofReals.expect("weights", weights))...)
}

func (op *SparseCounts) count(t segment.Tally, err error) ([]*tensor.Tensor, error) {
	if err != nil {
		return nil, err
	}
	size := op.MaxLength
	if size < 0 {
		size = max(op.MinLength, 1)
		for _, v := range t.Values {
			if size = max(size, int(v)+1); v == math.MaxInt64 {
				return nil, fmt.Errorf("there is no bin for the value %d", v)
			}
		}
	}
	counts, err := t.Sparse(size)
	if err != nil {
		return nil, err
	}
	return counts.Parts(), nil
}

func (op *DenseCountSparseOutputOp) Infer() ([]*ir.Type, error) {
	return inferCounts(op.Weights, op.Values.Type().Rank(), ofIndices.expect("values", op.Values, 1, 2))
}

func (op *DenseCountSparseOutputOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if in[0].Rank() == 1 {
		return op.count(segment.Tally{Values: kernel.Indices(in[0]), Weights: in[1], Binary: op.BinaryOutput, Memory: env}, nil)
	}
	return op.count(raggedTally(env, tensor.Vector(sparse.RowsOf(in[0]).Splits[0]...), in[0], in[1], op.BinaryOutput))
}

func (op *RaggedCountSparseOutputOp) Infer() ([]*ir.Type, error) {
	return inferCounts(op.Weights, 2, ofI64.expect("splits", op.Splits, 1), ofIndices.expect("values", op.Values))
}

func (op *RaggedCountSparseOutputOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.count(raggedTally(env, in[0], in[1], in[2], op.BinaryOutput))
}

func (op *SparseCountSparseOutputOp) Infer() ([]*ir.Type, error) {
	return inferCounts(op.Weights, op.DenseShape.Type().Dim(0), ofIndices.expectSparse(op.Indices, op.Values, op.DenseShape))
}

func (op *SparseCountSparseOutputOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.count(sparseTally(env, sparse.New(in[0], in[1], in[2]), in[3], op.BinaryOutput))
}
