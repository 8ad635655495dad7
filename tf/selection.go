package tf

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
)

// The ops in this file select elements by their values, so the data decides their results' shapes.

// WhereOp lists the coordinates of the nonzero elements of Input, one to a row.
type WhereOp struct {
	ir.Operation
	Input *ir.Value
	Index *ir.Value `ir:"result" tf:"=i64"`
}

// UniqueOp lists the distinct elements of the vector X in the order that they first appear.
// Idx says which of them each element is.
type UniqueOp struct {
	ir.Operation
	X   *ir.Value
	Y   *ir.Value `ir:"result" tf:"T"`
	Idx *ir.Value `ir:"result" tf:"out_idx=i32"`
}

// UniqueWithCountsOp is [UniqueOp] that also says how often each appears.
type UniqueWithCountsOp struct {
	UniqueOp
	Count *ir.Value `ir:"result" tf:"out_idx=i32"`
}

// UniqueV2Op is [UniqueOp] for the slices along Axis, a vector of one axis or none.
type UniqueV2Op struct {
	UniqueOp
	Axis *ir.Value
}

// UniqueWithCountsV2Op is [UniqueV2Op] that also says how often each appears.
type UniqueWithCountsV2Op struct {
	UniqueV2Op
	Count *ir.Value `ir:"result" tf:"out_idx=i32"`
}

// ListDiffOp lists the elements of the vector X that are not in Y, and their positions.
type ListDiffOp struct {
	ir.Operation
	X, Y *ir.Value
	Out  *ir.Value `ir:"result" tf:"T"`
	Idx  *ir.Value `ir:"result" tf:"out_idx=i32"`
}

// DynamicPartitionOp deals each slice of Data to the output that Partitions names for it.
type DynamicPartitionOp struct {
	ir.Operation
	Data, Partitions *ir.Value
	Outputs          []*ir.Value `ir:"result" tf:"num_partitions*T"`
}

var (
	_ = ir.Define[WhereOp]("tf.Where", ir.Pure)
	_ = ir.Define[UniqueOp]("tf.Unique", ir.Pure|ir.ExplicitTypes)
	_ = ir.Define[UniqueWithCountsOp]("tf.UniqueWithCounts", ir.Pure|ir.ExplicitTypes)
	_ = ir.Define[UniqueV2Op]("tf.UniqueV2", ir.Pure|ir.ExplicitTypes)
	_ = ir.Define[UniqueWithCountsV2Op]("tf.UniqueWithCountsV2", ir.Pure|ir.ExplicitTypes)
	_ = ir.Define[ListDiffOp]("tf.ListDiff", ir.Pure|ir.ExplicitTypes)
	_ = ir.Define[DynamicPartitionOp]("tf.DynamicPartition", ir.Pure|ir.ExplicitTypes)
)

func (op *WhereOp) Infer() ([]*ir.Type, error) {
	return infersOne(ir.Tensor(tensor.I64, ir.Dynamic, op.Input.Type().Rank()), ofPlain.expect("input", op.Input))
}

func (op *WhereOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return yields(rows.Where(env, in[0]))
}

func (op *UniqueOp) Infer() ([]*ir.Type, error) {
	return op.infer(anyLength(op.X), op.X.Type().Dim(0), ofAnything.expect("x", op.X, 1))
}

func (op *UniqueOp) infer(y *ir.Type, n int, faults ...error) ([]*ir.Type, error) {
	types := []*ir.Type{y, ir.TensorOf(op.Idx.Type().Elem(), n), anyLength(op.Idx)}
	return infers(types[:op.NumResults()], append(faults, ofIndices.expect("idx", op.Idx))...)
}

func (op *UniqueOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.distinct(in[0]), nil
}

// distinct returns the results for the slices of x along its first dimension.
func (op *UniqueOp) distinct(x *tensor.Tensor) []*tensor.Tensor {
	ids, firsts := rows.Distinct(x)
	dtype := op.Idx.Type().DType()
	out := []*tensor.Tensor{rows.Take(x, firsts), rows.Ints(dtype, ids)}
	if op.NumResults() == len(out) {
		return out
	}
	counts := make([]int64, len(firsts))
	for _, id := range ids {
		counts[id]++
	}
	return append(out, rows.Ints(dtype, counts))
}

func (op *UniqueV2Op) Infer() ([]*ir.Type, error) {
	x := op.X.Type()
	y, n := ir.UnrankedOf(x.Elem()), ir.Dynamic
	if axes, known := knownInts(op.Axis); known && x.Ranked() {
		axis, err := uniqueAxis(axes, x.Rank())
		if err != nil {
			return nil, err
		}
		y, n = x.WithDims(slices.Replace(slices.Clone(x.Dims()), axis, axis+1, ir.Dynamic)...), x.Dim(axis)
	}
	return op.infer(y, n, ofAnything.expect("x", op.X), ofIndices.expect("axis", op.Axis, 1))
}

func uniqueAxis(axes []int, rank int) (int, error) {
	switch {
	case len(axes) == 0 && rank == 1:
		return 0, nil
	case len(axes) != 1:
		return 0, fmt.Errorf("axis has %d elements, want one axis of a tensor of rank %d", len(axes), rank)
	}
	return intlist.WrapAxis(axes[0], rank)
}

func (op *UniqueV2Op) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	axis, err := uniqueAxis(in[1].Ints(), in[0].Rank())
	if err != nil {
		return nil, err
	}
	swap := intlist.Span(0, in[0].Rank())
	swap[0], swap[axis] = axis, 0
	out := op.distinct(kernel.Transpose(in[0], swap))
	out[0] = kernel.Transpose(out[0], swap)
	return out, nil
}

func (op *ListDiffOp) Infer() ([]*ir.Type, error) {
	return infers([]*ir.Type{anyLength(op.X), anyLength(op.Idx)},
		ofAnything.expect("x", op.X, 1), like(op.X).expect("y", op.Y, 1), ofIndices.expect("idx", op.Idx))
}

func (op *ListDiffOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	x, y := in[0], in[1]
	ids, firsts := rows.Distinct(kernel.Concatenate([]*tensor.Tensor{y, x}, 0))
	var kept []int64
	for i, id := range ids[y.Len():] {
		if firsts[id] >= int64(y.Len()) {
			kept = append(kept, int64(i))
		}
	}
	return []*tensor.Tensor{rows.Take(x, kept), rows.Ints(op.Idx.Type().DType(), kept)}, nil
}

func (op *DynamicPartitionOp) Infer() ([]*ir.Type, error) {
	types := make([]*ir.Type, len(op.Outputs))
	for i := range types {
		types[i] = withRows(op.Data.Type(), op.Partitions.Type().Rank(), ir.Dynamic)
	}
	return infers(types, ofAnything.expect("data", op.Data), ofI32.expect("partitions", op.Partitions),
		expectPrefix("partitions", op.Partitions.Type(), op.Data.Type()))
}

// expectPrefix reports a type whose dimensions cannot be the first ones of data.
func expectPrefix(name string, t, data *ir.Type) error {
	fits := !data.Ranked() || t.Rank() <= data.Rank()
	for d, n := range t.Dims() {
		_, same := ir.MeetDim(n, data.Dim(d))
		fits = fits && same
	}
	return demand(fits, "%s has type %v, whose shape must begin that of %v", name, t, data)
}

func (op *DynamicPartitionOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	data, ids := rows.Flatten(in[0], in[1].Rank()), kernel.Indices(in[1])
	if err := rows.CheckRange("partitions", ids, len(op.Outputs)); err != nil {
		return nil, err
	}
	order, splits := rows.Group(ids, len(op.Outputs))
	out := make([]*tensor.Tensor, len(op.Outputs))
	for i := range out {
		out[i] = rows.Take(data, order[splits[i]:splits[i+1]])
	}
	return out, nil
}
