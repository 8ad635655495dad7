package tf

import (
	"cmp"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
	"github.com/tfir/tfir/tf/internal/sparse"
)

// A ragged tensor is its values and, for each ragged dimension, a vector of splits: row i
// has the items from splits[i] up to splits[i+1].

// RaggedTensorToTensorOp cuts a ragged tensor to Shape, or pads it with DefaultValue. A
// dimension of -1, or a Shape of -1, is as large as needed.
//
// Each of RowPartitionTypes is ROW_SPLITS or VALUE_ROWIDS, the row of each item. If the
// outermost is the latter, a FIRST_DIM_SIZE comes before it.
type RaggedTensorToTensorOp struct {
	ir.Operation
	Shape, Values, DefaultValue *ir.Value
	RowPartitionTensors         []*ir.Value
	RowPartitionTypes           []string  `ir:"row_partition_types"`
	Result                      *ir.Value `ir:"result" tf:"T"`
}

// RaggedTensorToSparseOp gives a ragged tensor as a sparse one.
type RaggedTensorToSparseOp struct {
	ir.Operation
	RtNestedSplits   []*ir.Value
	RtDenseValues    *ir.Value
	SparseIndices    *ir.Value `ir:"result" tf:"=i64"`
	SparseValues     *ir.Value `ir:"result" tf:"T"`
	SparseDenseShape *ir.Value `ir:"result" tf:"=i64"`
}

// RaggedGatherOp takes the rows of a ragged tensor at Indices.
type RaggedGatherOp struct {
	ir.Operation
	ParamsNestedSplits         []*ir.Value
	ParamsDenseValues, Indices *ir.Value
	OutputNestedSplits         []*ir.Value `ir:"result" tf:"OUTPUT_RAGGED_RANK*Tsplits=i64"`
	OutputDenseValues          *ir.Value   `ir:"result" tf:"Tvalues"`
}

// RaggedRangeOp gives a row for each range. The operands are vectors of one length, or scalars.
type RaggedRangeOp struct {
	ir.Operation
	Starts, Limits, Deltas *ir.Value
	RtNestedSplits         *ir.Value `ir:"result" tf:"Tsplits=i64"`
	RtDenseValues          *ir.Value `ir:"result" tf:"T=i32"`
}

var (
	_ = ir.Define[RaggedTensorToTensorOp]("tf.RaggedTensorToTensor", ir.Pure)
	_ = ir.Define[RaggedTensorToSparseOp]("tf.RaggedTensorToSparse", ir.Pure)
	_ = ir.Define[RaggedGatherOp]("tf.RaggedGather", ir.Pure|ir.ExplicitTypes)
	_ = ir.Define[RaggedRangeOp]("tf.RaggedRange", ir.Pure|ir.ExplicitTypes)
)

// rowCount returns the number of rows that a vector of splits describes, if that is known.
func rowCount(splits *ir.Value) int { return max(splits.Type().Dim(0)-1, ir.Dynamic) }

func expectRagged(splits []*ir.Value, values *ir.Value) error {
	return cmp.Or(demand(len(splits) > 0, "a ragged tensor needs row splits"),
		ofIndices.expectAll("row splits", splits, 1), ofAnything.expectRows("values", values))
}

const (
	firstDimSize = "FIRST_DIM_SIZE"
	rowSplits    = "ROW_SPLITS"
	valueRowIDs  = "VALUE_ROWIDS"
)

func (op *RaggedTensorToTensorOp) Infer() ([]*ir.Type, error) {
	kinds, levels := op.RowPartitionTypes, op.RowPartitionTensors
	if len(kinds) != len(levels) || len(kinds) == 0 || kinds[0] == valueRowIDs {
		return nil, fmt.Errorf("row_partition_types %v do not describe %d tensors and the number of rows", kinds, len(levels))
	}
	faults := []error{ofIndices.expect("shape", op.Shape, 0, 1), like(op.Values).expect("default_value", op.DefaultValue)}
	if kinds[0] == firstDimSize {
		faults = append(faults, ofIndices.expectOne("the number of rows", levels[0]))
		kinds, levels = kinds[1:], levels[1:]
	}
	for _, kind := range kinds {
		faults = append(faults, expectChoice("a row partition type", kind, rowSplits, valueRowIDs))
	}
	outer := make([]int, 1+len(levels))
	for d := range outer {
		outer[d] = knownSize(op.Shape, d)
	}
	return infersOne(withRows(op.Values.Type(), 1, outer...), append(faults, expectRagged(levels, op.Values))...)
}

func (op *RaggedTensorToTensorOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	shape, fill := in[0], in[2]
	ragged, err := op.ragged(env, in[3:], in[1])
	if err != nil {
		return nil, err
	}
	dims := ragged.Bounds()
	if shape.Rank() > 0 && shape.Len() != len(dims) {
		return nil, fmt.Errorf("shape has rank %d, and the ragged tensor %d", shape.Len(), len(dims))
	}
	for d, n := range shape.Ints() {
		if n >= 0 && d > len(ragged.Splits) && n != dims[d] {
			return nil, fmt.Errorf("shape %v does not fit values of shape %v", shape.Ints(), in[1].Shape())
		} else if n >= 0 {
			dims[d] = n
		}
	}
	item := ir.Tensor(fill.DType(), in[1].Shape()[1:]...)
	if both, _ := Broadcast(ir.TypeOf(fill), item); both != item {
		return nil, fmt.Errorf("default_value %v cannot be broadcast to %v", ir.TypeOf(fill), item)
	}
	return yields(ragged.Dense(env, dims, fill))
}

// ragged returns the tensor that the row partitions describe.
func (op *RaggedTensorToTensorOp) ragged(env *ir.Env, partitions []*tensor.Tensor, values *tensor.Tensor) (r sparse.Ragged, err error) {
	var n int // the rows of the next level
	for i, partition := range partitions {
		switch splits := kernel.Indices(partition); op.RowPartitionTypes[i] {
		case firstDimSize:
			n = firstInt(partition)
		case valueRowIDs:
			if splits, err = sparse.SplitsOf(env, splits, n); err != nil {
				return r, err
			}
			fallthrough
		default:
			if r.Splits = append(r.Splits, splits); len(splits) > 0 {
				n = int(splits[len(splits)-1])
			}
		}
	}
	r.Values = values
	return r, r.Check()
}

func (op *RaggedTensorToSparseOp) Infer() ([]*ir.Type, error) {
	values := op.RtDenseValues.Type()
	rank := values.Rank()
	if values.Ranked() {
		rank += len(op.RtNestedSplits)
	}
	return infers(sparseTypes(values.Elem(), values.Len(), rank), expectRagged(op.RtNestedSplits, op.RtDenseValues))
}

func (op *RaggedTensorToSparseOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	ragged, err := sparse.NewRagged(in[:len(in)-1], in[len(in)-1])
	if err != nil {
		return nil, err
	}
	return ragged.Sparse().Parts(), nil
}

func (op *RaggedGatherOp) Infer() ([]*ir.Type, error) {
	var types []*ir.Type
	for _, splits := range op.OutputNestedSplits {
		types = append(types, anyLength(splits))
	}
	return infers(append(types, withRows(op.ParamsDenseValues.Type(), 1, ir.Dynamic)), ofIndices.expect("indices", op.Indices),
		expectRagged(op.ParamsNestedSplits, op.ParamsDenseValues), ofIndices.expectAll("output_nested_splits", op.OutputNestedSplits))
}

func (op *RaggedGatherOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	levels := len(op.ParamsNestedSplits)
	ragged, err := sparse.NewRagged(in[:levels], in[levels])
	if err == nil {
		ragged, err = ragged.Gather(env, in[levels+1])
	}
	return raggedResults(op.OutputNestedSplits, ragged, err)
}

// raggedResults returns r's splits, with the dtypes of those results, and then its values.
func raggedResults(results []*ir.Value, r sparse.Ragged, err error) ([]*tensor.Tensor, error) {
	if err := cmp.Or(err, agree("the ragged ranks of the op and its result", len(results), len(r.Splits))); err != nil {
		return nil, err
	}
	var out []*tensor.Tensor
	for level, splits := range r.Splits {
		out = append(out, rows.Ints(results[level].Type().DType(), splits))
	}
	return append(out, r.Values), nil
}

func (op *RaggedRangeOp) Infer() ([]*ir.Type, error) {
	lengths := []int{op.Starts.Type().Dim(0), op.Limits.Type().Dim(0), op.Deltas.Type().Dim(0)}
	faults := []error{
		among("i32, i64, f32 or f64", tensor.I32, tensor.I64, tensor.F32, tensor.F64).expect("starts", op.Starts, 0, 1),
		like(op.Starts).expect("limits", op.Limits, 0, 1), like(op.Starts).expect("deltas", op.Deltas, 0, 1),
		ofIndices.expect("rt_nested_splits", op.RtNestedSplits),
	}
	for _, n := range lengths {
		faults = append(faults, agree("the lengths of starts, limits and deltas", n, slices.Max(lengths)))
	}
	return infers([]*ir.Type{anyLength(op.RtNestedSplits), anyLength(op.Starts)}, faults...)
}

func (op *RaggedRangeOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	n := 1
	for _, x := range in {
		if x.Rank() > 0 {
			n = x.Len()
		}
	}
	ragged, err := sparse.Ranges(env, n, in[0], in[1], in[2])
	return raggedResults([]*ir.Value{op.RtNestedSplits}, ragged, err)
}
