package legalize

import (
	"fmt"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
)

// An update becomes arithmetic between a read and a write. It is whole all the same,
// because the runs that write a store take turns.
var variableRules = []rule{
	lower(updating, accumulateVariable[*tf.AssignAddVariableOp](mhlo.Add)),
	lower(updating, accumulateVariable[*tf.AssignSubVariableOp](mhlo.Subtract)),
	lower(anyType, func(op *tf.ResourceGatherNdOp, rw *rewrite.Rewriter) error {
		params := readVariable(rw.Builder, op.Resource, ir.UnrankedOf(op.Output.Type().Elem()))
		return rw.Replace(op, builder.Create(rw.Builder, &tf.GatherNdOp{Params: params, Indices: op.Indices}, op.Output.Type()).Output)
	}),
	lower(anyType, assignStridedSlice),
}

// forwardWrites returns the pattern that replaces a read by the value that was just written.
func forwardWrites() rewrite.Pattern {
	return rewrite.For("forward-writes", func(op *tf.ReadVariableOp, rw *rewrite.Rewriter) error {
		write, ok := op.PrevOp().(*tf.AssignVariableOp)
		if !ok || write.Resource != op.Resource || !write.Value.Type().Static() || !ir.Compatible(write.Value.Type(), op.Value.Type()) {
			return rw.Skip("the op before writes no value of a known shape to the variable")
		}
		return rw.Replace(op, write.Value)
	})
}

// readVariable returns the value of a variable, which is an error unless it has type t.
func readVariable(b *builder.Builder, handle *ir.Value, t *ir.Type) *ir.Value {
	if declared, known := tf.VariableType(handle); known {
		both, ok := ir.Meet(declared, t)
		if !ok {
			b.Errorf("the variable is a %v, where a %v is needed", declared, t)
			return ir.Placeholder(t)
		}
		t = both
	}
	return builder.Create(b, &tf.ReadVariableOp{Resource: handle}, t).Value
}

func writeVariable(b *builder.Builder, handle, value *ir.Value) {
	builder.Create(b, &tf.AssignVariableOp{Assignment: tf.Assignment{Resource: handle, Value: value}})
}

func accumulateVariable[T ir.Op](combine mhlo.BinaryFunc) func(T, *rewrite.Rewriter) error {
	return func(op T, rw *rewrite.Rewriter) error {
		b, handle, value := rw.Builder, op.OperandAt(0), op.OperandAt(1)
		if !tf.IsResource(handle.Type()) {
			return fmt.Errorf("the variable must be a resource handle, but is %v", handle.Type())
		}
		writeVariable(b, handle, combine(b, readVariable(b, handle, value.Type()), value))
		return rw.Erase(op)
	}
}

func assignStridedSlice(op *tf.ResourceStridedSliceAssignOp, rw *rewrite.Rewriter) error {
	b := rw.Builder
	old := readVariable(b, op.Ref, ir.UnrankedOf(op.Value.Type().Elem()))
	update := &tf.TensorStridedSliceUpdateOp{Input: old, Begin: op.Begin, End: op.End, Strides: op.Strides, Value: op.Value, SliceMasks: op.SliceMasks}
	writeVariable(b, op.Ref, builder.Create(b, update, old.Type()).Output)
	return rw.Erase(op)
}
