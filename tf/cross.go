package tf

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
	"github.com/tfir/tfir/tf/internal/sparse"
)

// CrossedFeatures is the form of an op that crosses sparse and dense matrices of strings or
// i64. A row of its sparse result has a value for each way to take one from that row of each.
type CrossedFeatures struct {
	ir.Operation
	Indices       []*ir.Value `size:"N"`
	Values        []*ir.Value `size:"sparse_types"`
	Shapes        []*ir.Value `size:"N"`
	DenseInputs   []*ir.Value `size:"dense_types"`
	OutputIndices *ir.Value   `ir:"result" tf:"=i64"`
	OutputValues  *ir.Value   `ir:"result" tf:"out_type=string"`
	OutputShape   *ir.Value   `ir:"result" tf:"=i64"`
}

// CrossHashing says what a combination of values becomes: their text, joined by "_X_", or with
// HashedOutput their fingerprint, which begins as HashKey, modulo NumBuckets unless that is 0.
type CrossHashing struct {
	HashedOutput bool  `ir:"hashed_output"`
	NumBuckets   int64 `ir:"num_buckets"`
	HashKey      int64 `ir:"hash_key"`
}

// SparseCrossOp crosses features into strings or hashes.
type SparseCrossOp struct {
	CrossedFeatures
	CrossHashing
}

// SparseCrossV2Op crosses features into strings, joined by the scalar Sep.
type SparseCrossV2Op struct {
	CrossedFeatures
	Sep *ir.Value
}

// RaggedCrossOp is [SparseCrossOp] with ragged inputs too, and a ragged result. InputOrder
// has an R, S or D for each ragged, sparse or dense input.
type RaggedCrossOp struct {
	ir.Operation
	CrossHashing
	RaggedValues    []*ir.Value `size:"ragged_values_types"`
	RaggedRowSplits []*ir.Value `size:"ragged_splits_types"`
	SparseIndices   []*ir.Value `size:"Nsparse"`
	SparseValues    []*ir.Value `size:"sparse_values_types"`
	SparseShape     []*ir.Value `size:"Nsparse"`
	DenseInputs     []*ir.Value `size:"dense_types"`
	InputOrder      string      `ir:"input_order"`
	OutputValues    *ir.Value   `ir:"result" tf:"out_values_type"`
	OutputRowSplits *ir.Value   `ir:"result" tf:"out_row_splits_type"`
}

var (
	_ = ir.Define[SparseCrossOp]("tf.SparseCross", ir.Pure|ir.SegmentedOperands)
	_ = ir.Define[SparseCrossV2Op]("tf.SparseCrossV2", ir.Pure|ir.SegmentedOperands)
	_ = ir.Define[RaggedCrossOp]("tf.RaggedCross", ir.Pure|ir.SegmentedOperands|ir.ExplicitTypes)
)

var ofCrossable = among("strings or i64", tensor.String, tensor.I64)

func expectCrossable(indices, values, shapes, dense []*ir.Value) error {
	if len(indices) != len(values) || len(shapes) != len(values) {
		return errors.New("each sparse tensor must have three parts")
	}
	faults := []error{ofCrossable.expectAll("a dense input", dense, 2)}
	for i, shape := range shapes {
		faults = append(faults, ofCrossable.expectSparse(indices[i], values[i], shape))
	}
	return cmp.Or(faults...)
}

// crossColumns returns the rows of n sparse tensors, in three lists, and of the dense ones after them.
func crossColumns(env *ir.Env, in []*tensor.Tensor, n int) ([]sparse.Ragged, error) {
	var columns []sparse.Ragged
	for _, t := range sparseList(in[:3*n]) {
		column, err := t.Rows(env)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	for _, dense := range in[3*n:] {
		columns = append(columns, sparse.RowsOf(dense))
	}
	return columns, nil
}

func (h *CrossHashing) elem() *ir.Type {
	if h.HashedOutput {
		return ir.Scalar(tensor.I64)
	}
	return ir.Scalar(tensor.String)
}

func (h *CrossHashing) cross(env *ir.Env, columns []sparse.Ragged) (sparse.Ragged, error) {
	if h.HashedOutput {
		return sparse.CrossHashes(env, columns, uint64(h.HashKey), h.NumBuckets)
	}
	return sparse.CrossStrings(env, columns, "_X_")
}

func (op *CrossedFeatures) infer(elem *ir.Type, faults ...error) ([]*ir.Type, error) {
	return infers(sparseTypes(elem, ir.Dynamic, 2), append(faults, expectCrossable(op.Indices, op.Values, op.Shapes, op.DenseInputs))...)
}

func (op *CrossedFeatures) eval(env *ir.Env, in []*tensor.Tensor, cross func(*ir.Env, []sparse.Ragged) (sparse.Ragged, error)) ([]*tensor.Tensor, error) {
	columns, err := crossColumns(env, in, len(op.Values))
	if err != nil {
		return nil, err
	}
	crossed, err := cross(env, columns)
	if err != nil {
		return nil, err
	}
	return crossed.Sparse().Parts(), nil
}

func (op *SparseCrossOp) Infer() ([]*ir.Type, error) { return op.infer(op.elem()) }

func (op *SparseCrossOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.eval(env, in, op.cross)
}

func (op *SparseCrossV2Op) Infer() ([]*ir.Type, error) {
	return op.infer(ir.Scalar(tensor.String), ofStrings.expect("sep", op.Sep, 0))
}

func (op *SparseCrossV2Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	last := len(in) - 1
	return op.eval(env, in[:last], func(env *ir.Env, columns []sparse.Ragged) (sparse.Ragged, error) {
		return sparse.CrossStrings(env, columns, firstString(in[last]))
	})
}

func (op *RaggedCrossOp) Infer() ([]*ir.Type, error) {
	return infers([]*ir.Type{ir.TensorOf(op.elem(), ir.Dynamic), anyLength(op.OutputRowSplits)},
		ofCrossable.expectAll("ragged values", op.RaggedValues, 1), ofIndices.expectAll("row splits", op.RaggedRowSplits, 1),
		agree("the numbers of ragged values and splits", len(op.RaggedValues), len(op.RaggedRowSplits)),
		expectCrossable(op.SparseIndices, op.SparseValues, op.SparseShape, op.DenseInputs), ofIndices.expect("output_row_splits", op.OutputRowSplits))
}

func (op *RaggedCrossOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	n := len(op.RaggedValues)
	others, err := crossColumns(env, in[2*n:], len(op.SparseValues))
	if err != nil {
		return nil, err
	}
	waiting := map[rune][]sparse.Ragged{'S': others[:len(op.SparseValues)], 'D': others[len(op.SparseValues):]}
	for i, values := range in[:n] {
		column := sparse.Ragged{Splits: [][]int64{kernel.Indices(in[n+i])}, Values: values}
		if err := column.Check(); err != nil {
			return nil, err
		}
		waiting['R'] = append(waiting['R'], column)
	}
	var columns []sparse.Ragged
	for _, kind := range op.InputOrder {
		if len(waiting[kind]) == 0 || len(op.InputOrder) != n+len(others) {
			return nil, fmt.Errorf("input_order %q does not name each input once", op.InputOrder)
		}
		columns, waiting[kind] = append(columns, waiting[kind][0]), waiting[kind][1:]
	}
	crossed, err := op.cross(env, columns)
	if err != nil {
		return nil, err
	}
	return []*tensor.Tensor{crossed.Values, rows.Ints(op.OutputRowSplits.Type().DType(), crossed.Splits[0])}, nil
}
