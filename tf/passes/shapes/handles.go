package shapes

import (
	"cmp"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
)

// handles refines what a variable or a list that op yields holds.
func (in *inference) handles(op ir.Op) {
	switch op := op.(type) {
	case *tf.VarHandleOp:
		in.variable(op.Resource)
	case *tf.EmptyTensorListOp:
		in.list(op.Handle, op.ElementShape, nil)
	case *tf.TensorListReserveOp:
		in.list(op.Handle, op.ElementShape, nil)
	case *tf.TensorListFromTensorOp:
		in.list(op.OutputHandle, op.ElementShape, tf.RowType(op.Tensor.Type()))
	default:
		if _, ok := writtenItem(op); ok {
			in.refine(op.ResultAt(0), op.OperandAt(0).Type())
		}
	}
}

// variable gives a variable that is only assigned and read a type that covers all its values.
func (in *inference) variable(handle *ir.Value) {
	var assigned, read *ir.Type
	cover := func(covered **ir.Type, t *ir.Type) (ok bool) {
		*covered, ok = ir.Join(cmp.Or(*covered, t), t)
		return ok
	}
	for use := range handle.Uses() {
		assignment, assigns := use.User().(*tf.AssignVariableOp)
		reading, reads := use.User().(*tf.ReadVariableOp)
		if covered := assigns && cover(&assigned, assignment.Value.Type()) || reads && cover(&read, reading.Value.Type()); !covered {
			return
		}
	}
	if held := cmp.Or(assigned, read); held != nil && held.IsTensor() {
		in.setType(handle, merged(handle.Type(), ir.UnrankedOf(tf.Resource(held))))
	}
}

// writtenItem returns the type of the items that op adds to the list that it takes and yields.
func writtenItem(op ir.Op) (*ir.Type, bool) {
	switch op := op.(type) {
	case *tf.TensorListPushBackOp:
		return op.Tensor.Type(), true
	case *tf.TensorListSetItemOp:
		return op.Item.Type(), true
	case *tf.TensorListScatterIntoExistingListOp:
		return tf.RowType(op.Tensor.Type()), true
	}
	return nil, false
}

// list gives a new list the static type that every item written to it has, if there is one.
// The list's first items, if it has any, have the type item.
func (in *inference) list(handle, elementShape *ir.Value, item *ir.Type) {
	item, queries := followList(handle, item)
	if item == nil || !item.Static() {
		in.refine(handle, tf.List(in.declaredItem(handle, elementShape)))
		return
	}
	// The list's type is about to say more than the element shape that it was made with.
	for _, query := range queries {
		if query.ElementShape.Unused() {
			continue
		}
		shape := elementShape
		if t := query.ElementShape.Type(); t.Elem() != shape.Type().Elem() {
			in.b.SetBefore(query)
			shape = in.cast(shape, t, query.Loc(), false)
		}
		query.ElementShape.ReplaceAllUsesWith(shape)
	}
	in.refine(handle, tf.List(item))
}

// declaredItem returns the type of a new list's items by its element shape, or nil.
func (in *inference) declaredItem(handle, elementShape *ir.Value) *ir.Type {
	item := tf.ItemType(handle.Type())
	if dims, ok := in.dimsIn(elementShape); ok && item != nil {
		return item.WithDims(dims...)
	}
	return item
}

// followList returns the one type of all items written to a list, or nil, and the ops that
// ask for its element shape.
func followList(handle *ir.Value, item *ir.Type) (_ *ir.Type, queries []*tf.TensorListElementShapeOp) {
	pending, seen := []*ir.Value{handle}, map[*ir.Value]bool{}
	for i := 0; i < len(pending); i++ {
		if seen[pending[i]] {
			continue
		}
		seen[pending[i]] = true
		for use := range pending[i].Uses() {
			next, ok := successors(use)
			if written, writes := writtenItem(use.User()); writes {
				ok = use.Index() == 0 && (item == nil || item == written)
				item, next = written, use.User().AllResults()
			}
			if !ok {
				return nil, nil
			}
			if query, asks := use.User().(*tf.TensorListElementShapeOp); asks {
				queries = append(queries, query)
			}
			pending = append(pending, next...)
		}
	}
	return item, queries
}

// successors returns the values that a list becomes through a use that writes no item,
// or false if it is lost from sight.
func successors(use *ir.Use) ([]*ir.Value, bool) {
	switch user := use.User().(type) {
	case *tf.TensorListPopBackOp, *tf.TensorListResizeOp, *tf.IdentityOp, *tf.IdentityNOp, *tf.StopGradientOp:
		return []*ir.Value{user.ResultAt(use.Index())}, true
	case *tf.WhileRegionOp:
		return tf.Carrier{Op: user, Index: use.Index()}.Values(), true
	case *tf.YieldOp:
		if parent := user.ParentOp(); tf.HasControlRegions(parent) {
			return tf.Carrier{Op: parent, Index: use.Index()}.Values(), true
		}
	case *tf.TensorListStackOp, *tf.TensorListGatherOp, *tf.TensorListConcatV2Op, *tf.TensorListLengthOp,
		*tf.TensorListGetItemOp, *tf.TensorListElementShapeOp:
		return nil, true
	}
	return nil, false
}
