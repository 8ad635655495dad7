package shapes

import (
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/passes/internal/trial"
)

const (
	// maxValue bounds the elements of the values that are followed. They are sizes and axes.
	maxValue = 256
	// unknown stands for an element of an integer operand whose value is not known.
	unknown = math.MinInt
)

// valueOf returns what v is known to be, if it is short.
func (in *inference) valueOf(v *ir.Value) (*ir.DenseAttr, bool) {
	if value, ok := ir.DenseValue(v); ok {
		return value, value.Known() && value.Type().Len() <= maxValue
	}
	value, ok := in.values[v]
	return value, ok
}

// operands returns what is known of op's operands.
func (in *inference) operands(op ir.Op) []trial.Operand {
	operands := make([]trial.Operand, op.NumOperands())
	for i := range operands {
		operands[i].Type = op.OperandAt(i).Type()
		if value, known := in.valueOf(op.OperandAt(i)); known {
			operands[i] = trial.Constant(value)
		}
	}
	return operands
}

// intsIn returns the elements of a short tensor of integers, some of which may be [unknown].
func (in *inference) intsIn(v *ir.Value) ([]int, bool) {
	value, known := in.valueOf(v)
	switch t := v.Type(); {
	case !t.DType().IsInteger():
		return nil, false
	case known:
		return value.Tensor().Ints(), true
	case !t.Static() || t.Len() > maxValue:
		return nil, false
	case len(in.elements[v]) == t.Len():
		return slices.Clone(in.elements[v]), true
	default:
		return intlist.Repeat(unknown, t.Len()), true
	}
}

// dimsIn returns the dimensions in a vector that holds a shape.
func (in *inference) dimsIn(v *ir.Value) ([]int, bool) {
	dims, ok := in.intsIn(v)
	for i := range dims {
		dims[i] = max(dims[i], ir.Dynamic)
	}
	return dims, ok && v.Type().Rank() == 1
}

func (in *inference) learn(v *ir.Value, value *ir.DenseAttr) {
	if in.values[v] == nil && value.Type().Len() <= maxValue {
		in.values[v], in.changed = value, true
	}
}

// forwardValues notes that what is known of each value in from holds of its counterpart in to.
func (in *inference) forwardValues(to, from []*ir.Value) {
	for i := range min(len(to), len(from)) {
		if value, known := in.valueOf(from[i]); known {
			in.learn(to[i], value)
		} else if elements, some := in.elements[from[i]]; some {
			in.elements[to[i]] = elements
		}
	}
}

// fold notes what follows about the values of op's results. The op stays.
func (in *inference) fold(op ir.Op) {
	first := op.ResultAt(0)
	if in.values[first] != nil || first.Type().Len() > maxValue {
		return
	}
	for i, value := range (trial.Folder{ValueOf: in.valueOf, Limit: maxValue}).Fold(in.ctx, op) {
		in.learn(op.ResultAt(i), value)
		in.refine(op.ResultAt(i), value.Type())
	}
	if t := first.Type(); t.Rank() == 1 && t.DType().IsInteger() {
		if elements := in.someElements(op); elements != nil {
			in.elements[first] = elements
		}
	}
}

// someElements follows the elements of a vector through the ops that shapes are put together with.
func (in *inference) someElements(op ir.Op) (elements []int) {
	var parts []*ir.Value
	switch op := op.(type) {
	case *tf.ShapeOp:
		for _, size := range op.Input.Type().Dims() {
			if size == ir.Dynamic {
				size = unknown
			}
			elements = append(elements, size)
		}
	case *tf.GatherV2Op:
		params, _ := in.intsIn(op.Params)
		indices, _ := in.intsIn(op.Indices)
		if op.Params.Type().Rank() == 1 && !slices.ContainsFunc(indices, func(i int) bool { return i < 0 || i >= len(params) }) {
			elements = intlist.Pick(params, indices)
		}
	case *tf.PackOp:
		parts = op.Values
	case *tf.ConcatV2Op:
		parts = op.Values
	}
	for _, part := range parts {
		ints, ok := in.intsIn(part)
		if !ok {
			return nil
		}
		elements = append(elements, ints...)
	}
	return elements
}
