package passes

import (
	"errors"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// The most elements of a buffer. A list that is pushed onto may never come near its capacity.
const (
	maxBuffer        = 1 << 30
	maxGrowingBuffer = 1 << 24
)

var (
	errCapacity  = errors.New("the number of the list's items has no constant limit")
	errItemShape = errors.New("the list's items do not have one static shape")
)

// family is the lists that are made from each other or meet in a branch or loop, and so
// must have buffers of one type.
type family struct {
	values   []*ir.Value
	ops      []ir.Op
	carriers []tf.Carrier

	item     *ir.Type
	capacity int
	sized    bool           // the length changes
	shape    *tensor.Tensor // the element shape that they were made with, or nil if those differ
}

// listOperand returns the list that op reads or changes, or nil if it makes one. It
// reports whether a buffer can stand in for the list.
func listOperand(op ir.Op) (*ir.Value, bool) {
	switch op.(type) {
	case *tf.EmptyTensorListOp, *tf.TensorListReserveOp, *tf.TensorListFromTensorOp, *tf.TensorListScatterV2Op:
		return nil, true
	case *tf.TensorListSetItemOp, *tf.TensorListScatterIntoExistingListOp, *tf.TensorListPushBackOp, *tf.TensorListPopBackOp,
		*tf.TensorListGetItemOp, *tf.TensorListStackOp, *tf.TensorListGatherOp, *tf.TensorListConcatV2Op,
		*tf.TensorListLengthOp, *tf.TensorListElementShapeOp:
		return op.OperandAt(0), true
	}
	return nil, false
}

// yieldsList reports whether the first result of a list op is the list.
func yieldsList(op ir.Op) bool {
	switch op.(type) {
	case *tf.TensorListSetItemOp, *tf.TensorListScatterIntoExistingListOp, *tf.TensorListPushBackOp, *tf.TensorListPopBackOp:
		return true
	}
	list, _ := listOperand(op)
	return list == nil
}

// carrierOf returns the branch or loop that v comes out of, or is an argument in.
func carrierOf(v *ir.Value) (tf.Carrier, bool) {
	op := v.Def()
	if op == nil {
		op = v.Block().ParentOp()
	}
	return tf.Carrier{Op: op, Index: v.Index()}, tf.HasControlRegions(op)
}

// familyOf returns the family of a list, or why a buffer cannot stand in for it.
func familyOf(list *ir.Value) (*family, error) {
	f := &family{}
	values, ops, carriers := map[*ir.Value]bool{}, map[ir.Op]bool{}, map[tf.Carrier]bool{}
	addValue := func(v *ir.Value) {
		if v != nil && !values[v] {
			values[v], f.values = true, append(f.values, v)
		}
	}
	addOp := func(op ir.Op) {
		if ops[op] {
			return
		}
		ops[op], f.ops = true, append(f.ops, op)
		operand, _ := listOperand(op)
		if addValue(operand); yieldsList(op) {
			addValue(op.ResultAt(0))
		}
	}
	addCarrier := func(c tf.Carrier) {
		if carriers[c] {
			return
		}
		carriers[c], f.carriers = true, append(f.carriers, c)
		for _, use := range c.Sources() {
			addValue(use.Value())
		}
		for _, v := range c.Values() {
			addValue(v)
		}
	}
	addValue(list)
	for i := 0; i < len(f.values); i++ { //nolint:intrange // it grows
		v := f.values[i]
		if c, ok := carrierOf(v); ok {
			addCarrier(c)
		} else if _, ok := listOperand(v.Def()); ok && yieldsList(v.Def()) && v.Index() == 0 {
			addOp(v.Def())
		} else {
			return nil, errors.New("it is not known how the list is made")
		}
		for use := range v.Uses() {
			user := use.User()
			_, loops := user.(*tf.WhileRegionOp)
			_, yields := user.(*tf.YieldOp)
			switch operand, _ := listOperand(user); {
			case operand != nil && use.Index() == 0:
				addOp(user)
			case loops:
				addCarrier(tf.Carrier{Op: user, Index: use.Index()})
			case yields && tf.HasControlRegions(user.ParentOp()):
				addCarrier(tf.Carrier{Op: user.ParentOp(), Index: use.Index()})
			default:
				return nil, fmt.Errorf("the list is handed to %s", user.OpName())
			}
		}
	}
	return f, nil
}

// fit finds the type of the family's buffers, if there is one that serves all its ops.
func (f *family) fit() error {
	f.capacity = ir.Dynamic
	var makers []ir.Op
	for _, op := range f.ops {
		if list, _ := listOperand(op); list == nil {
			makers = append(makers, op)
			n := capacityOf(op)
			if n < 0 || f.capacity >= 0 && n != f.capacity {
				return errCapacity
			}
			f.capacity = n
		}
		if item := itemWritten(op); item != nil {
			if !item.Static() || f.item != nil && item != f.item {
				return errItemShape
			}
			f.item = item
		}
		f.sized = f.sized || is[*tf.EmptyTensorListOp](op) || is[*tf.TensorListPopBackOp](op)
	}
	for i, op := range makers {
		shape, ok := ir.ConstantOf(elementShapeOf(op))
		if !ok {
			return errItemShape
		}
		if i == 0 {
			f.shape = shape
		} else if f.shape != nil && !f.shape.Identical(shape) {
			f.shape = nil
		}
		if f.item == nil {
			f.item = tf.ItemType(op.ResultAt(0).Type())
		}
	}
	if f.item == nil || !f.item.Static() {
		return errItemShape
	}
	if !f.item.DType().IsPlain() {
		return fmt.Errorf("a buffer cannot hold %v", f.item.Elem())
	}
	if n := f.buffer().Len(); f.capacity == 0 || n < 0 || n > maxBuffer || f.sized && n > maxGrowingBuffer {
		return fmt.Errorf("a buffer of type %v would have no rows, or be too large", f.buffer())
	}
	for _, op := range f.ops {
		if !f.serves(op, makers) {
			return fmt.Errorf("%s needs more than a buffer of type %v", op.OpName(), f.buffer())
		}
	}
	return nil
}

func (f *family) buffer() *ir.Type { return f.rows(f.capacity) }

func (f *family) rows(n int) *ir.Type { return f.item.WithDims(append([]int{n}, f.item.Dims()...)...) }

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
func (f *family) serves(op ir.Op, makers []ir.Op) bool {
	if operand := elementShapeOf(op); operand != nil {
		value, ok := ir.ConstantOf(operand)
		if !ok {
			return false
		}
		shape, err := tf.ItemShape(value)
		if is[*tf.TensorListConcatV2Op](op) && len(shape.Dims) > 0 {
			shape.Dims[0] = ir.Dynamic
		}
		if err != nil || !ir.Compatible(shape.Of(f.item.Elem()), f.item) {
			return false
		}
	}
	switch op := op.(type) {
	case *tf.TensorListGetItemOp:
		return isIndex(op.Index)
	case *tf.TensorListSetItemOp:
		return isIndex(op.Index) && !op.ResizeIfIndexOutOfBounds
	case *tf.TensorListPushBackOp:
		return !slices.ContainsFunc(makers, func(op ir.Op) bool { return !is[*tf.EmptyTensorListOp](op) })
	case *tf.TensorListScatterV2Op:
		return f.holdsRows(op.Tensor, op.Indices)
	case *tf.TensorListScatterIntoExistingListOp:
		return !f.sized && f.holdsRows(op.Tensor, op.Indices)
	case *tf.TensorListStackOp:
		return op.NumElements == -1 || !f.sized && op.NumElements == f.capacity
	case *tf.TensorListGatherOp:
		return !f.sized && op.Indices.Type().Rank() == 1
	case *tf.TensorListConcatV2Op:
		return !f.sized && f.item.Rank() > 0
	case *tf.TensorListElementShapeOp:
		return f.shape != nil && op.ElementShape.Type().DType().IsSigned()
	}
	return true
}

// holdsRows reports whether each row of x is known to go to a place in the buffer.
func (f *family) holdsRows(x, indices *ir.Value) bool {
	known, ok := knownIndices(indices)
	return ok && len(known) == x.Type().Dim(0) && !slices.ContainsFunc(known, func(i int) bool { return i < 0 || i >= f.capacity })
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
