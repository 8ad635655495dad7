package tf

import (
	"cmp"
	"fmt"
	"math"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
)

// Stitch is the form of the ops that undo a [DynamicPartitionOp]. Each slice of Data[i] goes
// to the row of Merged that Indices[i] names. Of slices for one row the last stays, and
// a row for which there is none is zero.
type Stitch struct {
	ir.Operation
	Indices, Data []*ir.Value
	Merged        *ir.Value `ir:"result" tf:"T"`
}

type (
	// DynamicStitchOp interleaves slices.
	DynamicStitchOp struct{ Stitch }
	// ParallelDynamicStitchOp is [DynamicStitchOp] for indices that do not repeat.
	ParallelDynamicStitchOp struct{ Stitch }
)

var (
	_ = ir.Define[DynamicStitchOp]("tf.DynamicStitch", ir.Pure)
	_ = ir.Define[ParallelDynamicStitchOp]("tf.ParallelDynamicStitch", ir.Pure)
)

func (op *Stitch) Infer() ([]*ir.Type, error) {
	if len(op.Data) == 0 || len(op.Data) != len(op.Indices) {
		return nil, fmt.Errorf("there are %d tensors of indices and %d of data, want as many, and at least one", len(op.Indices), len(op.Data))
	}
	merged, count, known := ir.UnrankedOf(op.Data[0].Type().Elem()), 0, true
	for i, indices := range op.Indices {
		data := op.Data[i]
		if err := cmp.Or(ofI32.expect("indices", indices), ofAnything.expect("data", data), expectPrefix("indices", indices.Type(), data.Type())); err != nil {
			return nil, err
		}
		both, ok := ir.Meet(merged, withRows(data.Type(), indices.Type().Rank(), ir.Dynamic))
		if !ok {
			return nil, fmt.Errorf("data %d has type %v, whose slices do not fit the rows of %v", i, data.Type(), merged)
		}
		places, constant := knownInts(indices)
		for _, place := range places {
			count = max(count, place+1)
		}
		merged, known = both, known && constant
	}
	if known {
		merged = withRows(merged, 1, count)
	}
	return infersOne(merged)
}

func (op *Stitch) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	n, count := len(op.Data), 0
	places := make([][]int64, n)
	for i := range places {
		places[i] = kernel.Indices(in[i])
		if err := rows.CheckRange("indices", places[i], math.MaxInt32); err != nil {
			return nil, err
		}
		for _, place := range places[i] {
			count = max(count, int(place)+1)
		}
	}
	dims := append([]int{count}, in[n].Shape()[in[0].Rank():]...)
	merged, err := rows.Filled(env, tensor.Zeros(in[n].DType()), dims...)
	if err != nil {
		return nil, err
	}
	for i, data := range in[n:] {
		rows.Copy(merged, places[i], data, nil, rows.Width(merged))
	}
	return yields(merged, nil)
}
