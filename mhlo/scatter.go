package mhlo

import (
	"errors"
	"fmt"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// ScatterOp gives the inputs with windows of Updates combined into them, one at
// each vector of ScatterIndices. Body takes an element of each input, then one of
// each update, and returns the new elements. Updates out of range are dropped, and
// those for one element are applied in the order of their index vectors.
type ScatterOp struct {
	ir.Operation
	Inputs           []*ir.Value
	ScatterIndices   *ir.Value
	Updates          []*ir.Value
	Dimensions       ScatterDimensionNumbers `ir:"scatter_dimension_numbers"`
	IndicesAreSorted bool                    `ir:"indices_are_sorted,optional"`
	UniqueIndices    bool                    `ir:"unique_indices,optional"`
	Body             *ir.Region
	Results          []*ir.Value `ir:"result"`
}

var _ = ir.Define[ScatterOp]("mhlo.scatter", ir.PureIfRegionsAre)

// Scatter returns x with combine(element, update) in place of each element that
// the indices reach. combine may be [Add], say, or [Overwrite].
func Scatter(b *builder.Builder, x, indices, updates *ir.Value, dimensions ScatterDimensionNumbers, combine BinaryFunc) *ir.Value {
	op := builder.Create(b, &ScatterOp{
		Inputs: []*ir.Value{x}, ScatterIndices: indices, Updates: []*ir.Value{updates},
		Dimensions: dimensions, Body: BinaryBody(b, x.Type(), combine),
	})
	if b.Err() != nil {
		return nil
	}
	return op.Results[0]
}

// Overwrite is the [BinaryFunc] with which a [Scatter] replaces elements.
func Overwrite(_ *builder.Builder, _, update *ir.Value) *ir.Value { return update }

func (s ScatterDimensionNumbers) indexing() indexing {
	return indexing{
		window: s.UpdateWindowDims, collapsed: s.InsertedWindowDims, indexed: s.ScatterDimsToOperandDims,
		operandBatching: s.InputBatchingDims, indicesBatching: s.ScatterIndicesBatchingDims, vectorDim: s.IndexVectorDim,
	}
}

func (op *ScatterOp) Infer() ([]*ir.Type, error) {
	if len(op.Inputs) != len(op.Updates) {
		return nil, fmt.Errorf("there are %d updates for %d inputs", len(op.Updates), len(op.Inputs))
	}
	input, err := commonShape(op.Inputs)
	if err != nil {
		return nil, err
	}
	updates, err := commonShape(op.Updates)
	if err != nil {
		return nil, fmt.Errorf("updates: %w", err)
	}
	if err := op.Dimensions.indexing().checkUpdates(input, op.ScatterIndices.Type(), updates); err != nil {
		return nil, err
	}
	scalars := allShapedLike(input.WithDims(), ir.TypesOf(op.Updates))
	combined, err := accumulatorTypes(op.Body, ir.TypesOf(op.Inputs), scalars, nil)
	if err != nil {
		return nil, err
	}
	return allShapedLike(input, combined), nil
}

func (x indexing) checkUpdates(input, indices, updates *ir.Type) error {
	if err := x.check(input, indices); err != nil {
		return err
	}
	if want := x.stackType(updates, indices, unknownDims(len(x.window))); !ir.Compatible(updates, want) {
		return fmt.Errorf("the updates have type %v, want %v for indices of type %v", updates, want, indices)
	}
	for i, d := range x.spanned() {
		if exceeds(updates.Dim(x.window[i]), input, d) {
			return fmt.Errorf("dimension %d of the updates, %v, is larger than dimension %d of %v", x.window[i], updates, d, input)
		}
	}
	return nil
}

func (op *ScatterOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if err := checkRunnable(op); err != nil {
		return nil, err
	}
	n, args := len(op.Inputs), op.Body.Entry().Args()
	inputs, updates := make([]*tensor.Tensor, n), make([]*tensor.Tensor, n)
	for i, arg := range args[:n] {
		dtype := arg.Type().DType()
		if dtype != args[n+i].Type().DType() {
			return nil, errors.New("only a body that combines scalars of one type can be run")
		}
		inputs[i], updates[i] = kernel.Convert(in[i], dtype), kernel.Convert(in[n+1+i], dtype)
	}
	indices, g, t := in[n], op.Dimensions.indexing().kernel(), kernel.ThreadsOf(env)
	// A monoid's loops would round a narrow float only once, not after each update.
	if monoid, ok := monoidOf(op.Body); ok && (!inputs[0].DType().IsFloat() || inputs[0].DType().Bits() >= 32) {
		return one(kernel.Scatter{Monoid: &monoid}.Apply(t, inputs[0], indices, updates[0], g))
	}
	if op.Overwrites() {
		return one(kernel.Scatter{}.Apply(t, inputs[0], indices, updates[0], g))
	}
	return kernel.ScatterWith(lanes(env, op.Body), inputs, indices, updates, g)
}

// Overwrites reports whether there is one input, and the body just returns the update.
func (op *ScatterOp) Overwrites() bool {
	body := op.Body.Entry()
	return len(op.Inputs) == 1 && body.First() == body.Last() && body.Last().OperandAt(0) == body.Args()[1]
}
