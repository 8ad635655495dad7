package canonical

import (
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/pattern"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// statePatterns returns the patterns for variables, lists and assertions.
func statePatterns() []rewrite.Pattern {
	handle := pattern.Any()
	return []rewrite.Pattern{
		substitute("tf-read-of-cast", pattern.Op[*tf.ReadVariableOp](pattern.Op[*tf.CastOp](handle)), "tf.ReadVariableOp", handle),
		itemOfTensor(),
		rewrite.For("tf-element-shape", elementShape),
		rewrite.For("tf-assertion-holds", func(op *tf.AssertOp, rw *rewrite.Rewriter) error {
			if holds, known := truth(op.Condition); !known || !holds {
				return rw.Skip("the condition is not known to hold")
			}
			return rw.Erase(op)
		}),
	}
}

// itemOfTensor reads an item of a list from the tensor that the list was made of.
func itemOfTensor() rewrite.Pattern {
	rows, index := pattern.Any(), pattern.Any().Where(func(v *ir.Value) bool { return v.Type().Rank() == 0 })
	list := pattern.Op[*tf.TensorListFromTensorOp](rows, pattern.Any()).Where(func(op *tf.TensorListFromTensorOp) bool {
		shape, known := ir.ConstantOf(op.ElementShape)
		if !known {
			return false
		}
		item, err := tf.ItemShape(shape)
		row := tf.RowType(op.Tensor.Type())
		both, fits := ir.MeetShape(row, item.Of(row.Elem()))
		return err == nil && fits && both == row
	})
	item := pattern.Op[*tf.TensorListGetItemOp](list, index, pattern.Any())
	return pattern.Rewrite("tf-item-of-tensor", item, func(m *pattern.Match, rw *rewrite.Rewriter) error {
		return gatherRows(heir{rw, item.In(m)}, rows.In(m), index.In(m))
	})
}

// elementShape trusts the type of a list that comes from outside. Another list's may say
// more than the element shape that the list was made with.
func elementShape(op *tf.TensorListElementShapeOp, rw *rewrite.Rewriter) error {
	item, dtype := tf.ItemType(op.InputHandle.Type()), op.ElementShape.Type().DType()
	_, inFunction := op.InputHandle.Block().ParentOp().(*ir.FuncOp)
	if op.InputHandle.Def() != nil || !inFunction || item == nil || !item.Static() || dtype != tensor.I32 && dtype != tensor.I64 {
		return rw.Skip("the list is no argument with items of a static shape")
	}
	return rw.Replace(op, vector(rw, dtype, item.Dims()...))
}
