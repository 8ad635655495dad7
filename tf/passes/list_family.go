package passes

import (
	"cmp"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// family is the lists that are made from each other or passed into each other, and so
// must have buffers of one type.
type family struct {
	*web
	layout
	ops     []ir.Op
	written []*ir.Type // of the items that those set

	trusted     bool           // the program is taken to keep to its types and to the capacity
	sized       bool           // the length changes
	startsEmpty bool           // every maker makes an empty list
	shape       *tensor.Tensor // the element shape that they were made with, or nil if those differ
}

// listOperand returns the list that op reads or changes, or nil if it makes one. It
// reports whether a buffer can stand in for the list.
func listOperand(op ir.Op) (*ir.Value, bool) {
	switch op.(type) {
	case *tf.EmptyTensorListOp, *tf.TensorListReserveOp, *tf.TensorListFromTensorOp, *tf.TensorListScatterV2Op:
		return nil, true
	case *tf.TensorListSetItemOp, *tf.TensorListScatterIntoExistingListOp, *tf.TensorListPushBackOp, *tf.TensorListPopBackOp,
		*tf.TensorListGetItemOp, *tf.TensorListStackOp, *tf.TensorListGatherOp, *tf.TensorListConcatV2Op,
		*tf.TensorListLengthOp, *tf.TensorListElementShapeOp, *tf.AddNOp, *tf.ZerosLikeOp:
		return op.OperandAt(0), true
	}
	return nil, false
}

func makesList(op ir.Op) bool {
	list, ok := listOperand(op)
	return ok && list == nil
}

// listsOf returns the lists that op takes and then the one that it yields, if a buffer can
// stand in for them.
func listsOf(op ir.Op) []*ir.Value {
	list, ok := listOperand(op)
	if !ok {
		return nil
	}
	switch op.(type) {
	case *tf.AddNOp, *tf.ZerosLikeOp:
		return append(op.AllOperands(), op.ResultAt(0))
	case *tf.TensorListSetItemOp, *tf.TensorListScatterIntoExistingListOp, *tf.TensorListPushBackOp, *tf.TensorListPopBackOp:
		return []*ir.Value{list, op.ResultAt(0)}
	}
	return []*ir.Value{cmp.Or(list, op.ResultAt(0))}
}

// familyOf returns the family of a list and, if a buffer cannot stand in for it, why.
func familyOf(t *tracer, list *ir.Value, trusted bool) (*family, error) {
	f := &family{web: t.trace(list, listsOf), trusted: trusted}
	var makers []ir.Op
	for _, v := range f.origins {
		if !slices.Contains(listsOf(v.Def()), v) {
			return f, errOrigin
		}
		if makesList(v.Def()) {
			makers = append(makers, v.Def())
		}
	}
	for _, op := range makers {
		f.add(op)
	}
	for _, use := range f.users {
		op := use.User()
		if operand, _ := listOperand(op); operand == nil || use.Index() > 0 && !is[*tf.AddNOp](op) {
			return f, fmt.Errorf("the list is handed to %s", op.OpName())
		}
		if use.Index() == 0 {
			f.add(op)
		}
	}
	return f, f.fit(makers)
}

func (f *family) add(op ir.Op) {
	f.ops = append(f.ops, op)
	if item := itemWritten(op); item != nil {
		f.written = append(f.written, item)
	}
	f.sized = f.sized || is[*tf.EmptyTensorListOp](op) || is[*tf.TensorListPopBackOp](op)
}

// fit finds the type of the family's buffers, if there is one that serves all its ops.
func (f *family) fit(makers []ir.Op) error {
	f.capacity = ir.Dynamic
	for _, op := range makers {
		n := capacityOf(op)
		if n < 0 || f.capacity >= 0 && n != f.capacity {
			return errCapacity
		}
		f.capacity = n
	}
	for _, item := range f.written {
		if !item.Static() && !f.trusted || !f.admit(item) {
			return errItemShape
		}
	}
	if err := f.fitElementShapes(makers); err != nil {
		return err
	}
	limit := maxBuffer
	if f.sized && !f.trusted {
		limit = maxGrowingBuffer
	}
	if err := f.check(limit); err != nil {
		return err
	}
	f.startsEmpty = !slices.ContainsFunc(makers, func(op ir.Op) bool { return !is[*tf.EmptyTensorListOp](op) })
	for _, op := range f.ops {
		if ir.LookAhead(op); !f.serves(op) {
			return fmt.Errorf("%s needs more than a buffer of type %v", op.OpName(), f.buffer())
		}
	}
	return nil
}

// fitElementShapes adds what the makers say about the items.
func (f *family) fitElementShapes(makers []ir.Op) error {
	for i, op := range makers {
		value, known := shortConstant(elementShapeOf(op))
		if !known && !f.trusted {
			return errItemShape
		}
		if i == 0 {
			f.shape = value
		} else if f.shape != nil && (!known || !f.shape.Identical(value)) {
			f.shape = nil
		}
		if item := tf.ItemType(op.ResultAt(0).Type()); item != nil && (f.item == nil || f.trusted) && !f.admit(item) {
			return errItemShape
		}
		if known && f.item != nil {
			if shape, err := tf.ItemShape(value); err != nil || !f.admit(shape.Of(f.item.Elem())) {
				return errItemShape
			}
		}
	}
	if f.trusted && f.shape == nil && f.item != nil && f.item.Static() {
		f.shape = tensor.FromInts(tensor.I32, f.item.Dims(), f.item.Rank())
	}
	return nil
}

// shortConstant is [ir.ConstantOf] for what can be a shape. A splat may claim any length.
func shortConstant(v *ir.Value) (*tensor.Tensor, bool) {
	if v.Type().Len() > tensor.MaxRank {
		return nil, false
	}
	return ir.ConstantOf(v)
}

// capacityOf returns the most items that a new list can come to hold, or a negative number.
func capacityOf(maker ir.Op) int {
	if from, ok := maker.(*tf.TensorListFromTensorOp); ok {
		return from.Tensor.Type().Dim(0)
	}
	if count := maker.OperandAt(maker.NumOperands() - 1); isIndex(count) {
		if n, ok := ir.ConstantOf(count); ok {
			return int(n.IntAt(0))
		}
	}
	return ir.Dynamic
}

func isIndex(v *ir.Value) bool { return v.Type().DType() == tensor.I32 && v.Type().Len() == 1 }

// itemWritten returns the type of the items that op sets, or nil if it sets none.
func itemWritten(op ir.Op) *ir.Type {
	switch op := op.(type) {
	case *tf.TensorListFromTensorOp:
		return tf.RowType(op.Tensor.Type())
	case *tf.TensorListScatterV2Op:
		return tf.RowType(op.Tensor.Type())
	case *tf.TensorListScatterIntoExistingListOp:
		return tf.RowType(op.Tensor.Type())
	case *tf.TensorListSetItemOp:
		return op.Item.Type()
	case *tf.TensorListPushBackOp:
		return op.Tensor.Type()
	}
	return nil
}

// elementShapeOf returns op's operand element_shape, or nil.
func elementShapeOf(op ir.Op) *ir.Value {
	if i := slices.IndexFunc(op.Info().Operands(), func(f ir.Field) bool { return f.Name == "element_shape" }); i >= 0 {
		return op.OperandAt(i)
	}
	return nil
}

// serves reports whether op does with a buffer all that it does with the list. One that
// is bound to fail is left to do so.
func (f *family) serves(op ir.Op) bool {
	if operand := elementShapeOf(op); operand != nil && !f.agreesWith(op, operand) {
		return false
	}
	switch op := op.(type) {
	case *tf.TensorListGetItemOp:
		return isIndex(op.Index)
	case *tf.TensorListSetItemOp:
		return isIndex(op.Index) && !op.ResizeIfIndexOutOfBounds
	case *tf.TensorListPushBackOp:
		return f.startsEmpty
	case *tf.AddNOp, *tf.ZerosLikeOp:
		return f.trusted
	case *tf.TensorListScatterV2Op:
		return f.holdsRows(op.Tensor, op.Indices)
	case *tf.TensorListScatterIntoExistingListOp:
		return (!f.sized || f.trusted) && f.holdsRows(op.Tensor, op.Indices)
	case *tf.TensorListStackOp:
		return op.NumElements == -1 || f.sized && f.trusted || !f.sized && op.NumElements == f.capacity
	case *tf.TensorListGatherOp:
		return (!f.sized || f.trusted) && op.Indices.Type().Rank() == 1
	case *tf.TensorListConcatV2Op:
		return !f.sized && f.item.Rank() > 0
	case *tf.TensorListElementShapeOp:
		return f.shape != nil && op.ElementShape.Type().DType().IsSigned()
	}
	return true
}

func (f *family) agreesWith(op ir.Op, elementShape *ir.Value) bool {
	value, known := shortConstant(elementShape)
	if !known {
		return f.trusted
	}
	shape, err := tf.ItemShape(value)
	if is[*tf.TensorListConcatV2Op](op) && len(shape.Dims) > 0 {
		shape.Dims[0] = ir.Dynamic
	}
	return err == nil && ir.Compatible(shape.Of(f.item.Elem()), f.item)
}

// holdsRows reports whether each row of x is known to go to a place in the buffer.
func (f *family) holdsRows(x, indices *ir.Value) bool {
	known, ok := knownIndices(indices)
	if !ok {
		return f.trusted && indices.Type().Rank() == 1 && indices.Type().Static()
	}
	return len(known) == x.Type().Dim(0) && !slices.ContainsFunc(known, func(i int) bool { return i < 0 || i >= f.capacity })
}

// isEveryIndex reports whether indices name each row of the buffer in order.
func (f *family) isEveryIndex(indices *ir.Value) bool {
	known, ok := knownIndices(indices)
	return ok && slices.Equal(known, intlist.Span(0, f.capacity))
}

// knownIndices reads a constant vector, or what a tf.Range from 0 is lowered to.
func knownIndices(v *ir.Value) ([]int, bool) {
	if t := v.Type(); t.Rank() != 1 || !t.DType().IsInteger() || !t.Static() || t.Len() > maxGrowingBuffer {
		return nil, false
	}
	if is[*mhlo.IotaOp](v.Def()) {
		return intlist.Span(0, v.Type().Len()), true
	}
	value, ok := ir.ConstantOf(v)
	if !ok {
		return nil, false
	}
	return value.Ints(), true
}
