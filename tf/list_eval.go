package tf

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// oneIndex returns the integer that an operand holds.
func oneIndex(t *tensor.Tensor, name string) (int, error) {
	if !t.DType().IsInteger() || t.Len() != 1 {
		return 0, fmt.Errorf("%s must be one integer, but is %v", name, ir.TypeOf(t))
	}
	return int(t.IntAt(0)), nil
}

// indexVector returns the integers that an operand holds.
func indexVector(t *tensor.Tensor, name string) ([]int, error) {
	if !t.DType().IsInteger() || t.Rank() != 1 {
		return nil, fmt.Errorf("%s must be a vector of integers, but is %v", name, ir.TypeOf(t))
	}
	return t.Ints(), nil
}

// listAnd returns the list that is the first operand and the integer that is the second.
func listAnd(in []*tensor.Tensor, name string) (list, int, error) {
	l, err := listIn(in[0])
	if err != nil {
		return l, 0, err
	}
	n, err := oneIndex(in[1], name)
	return l, n, err
}

func listResult(l list, err error) ([]*tensor.Tensor, error) {
	if err != nil {
		return nil, err
	}
	return []*tensor.Tensor{l.variant()}, nil
}

// heldAs returns the dtype of the tensors that are v at run time.
func heldAs(v *ir.Value) tensor.DType {
	switch t := v.Type(); {
	case IsVariant(t):
		return tensor.Tuple
	case IsResource(t):
		return tensor.String
	default:
		return Stored(t).DType()
	}
}

func (*EmptyTensorListOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	l, err := newList(in[0], 0)
	if err == nil {
		l.capacity, err = oneIndex(in[1], "max_num_elements")
	}
	return listResult(l, err)
}

func (*TensorListReserveOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	n, err := oneIndex(in[1], "num_elements")
	if err != nil {
		return nil, err
	}
	return listResult(newList(in[0], n))
}

func (*TensorListFromTensorOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if in[0].Rank() == 0 {
		return nil, errors.New("a scalar has no rows")
	}
	l, err := newList(in[1], in[0].Shape()[0])
	if err != nil {
		return nil, err
	}
	indices := intlist.Span(0, l.length)
	return listResult(l.scattered(env, in[0], indices))
}

func (*TensorListScatterOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return listResult(scatterIntoNew(env, in, -1))
}

func (*TensorListScatterV2Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	n, err := oneIndex(in[3], "num_elements")
	if err != nil {
		return nil, err
	}
	return listResult(scatterIntoNew(env, in, n))
}

func scatterIntoNew(env *ir.Env, in []*tensor.Tensor, length int) (list, error) {
	indices, err := indexVector(in[1], "indices")
	if err != nil {
		return list{}, err
	}
	if length == -1 {
		length = slices.Max(append(indices, -1)) + 1
	}
	l, err := newList(in[2], length)
	for i := 0; err == nil && i < len(indices); i++ {
		err = l.checkIndex(indices[i])
	}
	if err != nil {
		return l, err
	}
	return l.scattered(env, in[0], indices)
}

func (*TensorListSplitOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	lengths, err := indexVector(in[2], "lengths")
	if err != nil {
		return nil, err
	}
	l, err := newList(in[1], len(lengths))
	if err != nil {
		return nil, err
	}
	x, first := in[0], 0
	misfit := func() error { return fmt.Errorf("the lengths %v do not divide the rows of a %v", in[2], ir.TypeOf(x)) }
	for i, n := range lengths {
		if x.Rank() == 0 || n < 0 || n > x.Shape()[0]-first {
			return nil, misfit()
		}
		part := rowsOf(x, first, n)
		if _, err := tail(l.itemShape()).meet(ShapeAttr{true, part.Shape()[1:]}); err != nil {
			return nil, err
		}
		l, first = l.with(i, part), first+n
	}
	if x.Rank() == 0 || first != x.Shape()[0] {
		return nil, misfit()
	}
	return listResult(l, nil)
}

// tail returns a shape without its first dimension.
func tail(shape ShapeAttr) ShapeAttr {
	return ShapeAttr{shape.Ranked, shape.Dims[min(1, len(shape.Dims)):]}
}

// kept returns an item that lasts for the run. During one, an executor overwrites numbers, but never strings.
func kept(item *tensor.Tensor) *tensor.Tensor {
	if item.DType() == tensor.String {
		return item
	}
	return item.Clone()
}

func (op *TensorListSetItemOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	l, i, err := listAnd(in, "index")
	if err == nil && op.ResizeIfIndexOutOfBounds && i >= l.length {
		l, err = l.resized(i + 1)
	}
	if err != nil {
		return nil, err
	}
	return listResult(l.put(i, kept(in[2])))
}

func (*TensorListScatterIntoExistingListOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	l, err := listIn(in[0])
	if err != nil {
		return nil, err
	}
	indices, err := indexVector(in[2], "indices")
	if err != nil {
		return nil, err
	}
	return listResult(l.scattered(env, in[1], indices))
}

func (*TensorListPushBackOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	l, err := listIn(in[0])
	if err != nil {
		return nil, err
	}
	if l.length == l.capacity {
		return nil, fmt.Errorf("the list is full, with %d items", l.length)
	}
	if l, err = l.resized(l.length + 1); err != nil {
		return nil, err
	}
	return listResult(l.put(l.length-1, kept(in[1])))
}

func (op *TensorListPopBackOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	l, err := listIn(in[0])
	if err != nil {
		return nil, err
	}
	if l.length == 0 {
		return nil, errors.New("the list is empty")
	}
	item, err := l.read(env, l.length-1, in[1], heldAs(op.Tensor))
	if err != nil {
		return nil, err
	}
	l, err = l.resized(l.length - 1)
	return []*tensor.Tensor{l.variant(), item}, err
}

func (*TensorListResizeOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	l, size, err := listAnd(in, "size")
	if err != nil {
		return nil, err
	}
	return listResult(l.resized(size))
}

func (op *TensorListGetItemOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	l, i, err := listAnd(in, "index")
	if err != nil {
		return nil, err
	}
	item, err := l.read(env, i, in[2], heldAs(op.Item))
	return []*tensor.Tensor{item}, err
}

// read returns item i, or zeros if it is not set.
func (l list) read(env *ir.Env, i int, elementShape *tensor.Tensor, dtype tensor.DType) (*tensor.Tensor, error) {
	if err := l.checkIndex(i); err != nil {
		return nil, err
	}
	if item := l.at(i); item != nil {
		return item, nil
	}
	shape, err := l.shapeWith(elementShape)
	if err == nil && !shape.static() {
		shape.Dims, err = commonShape(shape, l.items())
	}
	if err != nil {
		return nil, err
	}
	return zeros(env, dtype, shape.Dims...)
}

func (op *TensorListStackOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	l, err := listIn(in[0])
	if err != nil {
		return nil, err
	}
	if op.NumElements != -1 && op.NumElements != l.length {
		return nil, fmt.Errorf("the list has %d items, want %d", l.length, op.NumElements)
	}
	return l.stack(env, slices.Collect(l.items()), in[1], heldAs(op.Tensor))
}

func (op *TensorListGatherOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	l, err := listIn(in[0])
	if err != nil {
		return nil, err
	}
	indices, err := indexVector(in[1], "indices")
	if err != nil {
		return nil, err
	}
	items := make([]*tensor.Tensor, len(indices))
	for i, index := range indices {
		if err := l.checkIndex(index); err != nil {
			return nil, err
		}
		items[i] = l.at(index)
	}
	return l.stack(env, items, in[2], heldAs(op.Values))
}

func (l list) stack(env *ir.Env, items []*tensor.Tensor, elementShape *tensor.Tensor, dtype tensor.DType) ([]*tensor.Tensor, error) {
	shape, err := l.shapeWith(elementShape)
	if err != nil {
		return nil, err
	}
	dims, err := commonShape(shape, slices.Values(items))
	if err != nil {
		return nil, err
	}
	rows, err := join(env, dtype, append([]int{len(items)}, dims...), items, func(int) int { return tensor.Shape(dims).Len() })
	return []*tensor.Tensor{rows}, err
}

func (op *TensorListConcatV2Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	shape, err := ItemShape(in[1])
	if err != nil {
		return nil, err
	}
	if !in[2].DType().IsInteger() {
		return nil, fmt.Errorf("leading_dims must hold integers, but is %v", ir.TypeOf(in[2]))
	}
	return concatList(env, in[0], shape, in[2].Ints(), heldAs(op.Tensor))
}

func (op *TensorListConcatOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return concatList(env, in[0], op.ElementShape, nil, heldAs(op.Tensor))
}

func concatList(env *ir.Env, variant *tensor.Tensor, shape ShapeAttr, leading []int, dtype tensor.DType) ([]*tensor.Tensor, error) {
	l, err := listIn(variant)
	if err != nil {
		return nil, err
	}
	row, err := tail(shape).meet(tail(l.itemShape()))
	if err != nil {
		return nil, err
	}
	items, usual := slices.Collect(l.items()), ir.Dynamic // the rows of an item that is not set
	if dims := l.itemShape().Dims; len(dims) > 0 {
		usual = dims[0]
	} else if !row.static() {
		if dims, err := commonShape(ShapeAttr{}, l.items()); err == nil && len(dims) > 0 {
			usual = dims[0]
		}
	}
	lengths, total := make([]int, len(items)), 0
	for i, item := range items {
		switch {
		case item != nil && item.Rank() == 0:
			err = errors.New("scalars cannot be concatenated")
		case item != nil:
			lengths[i] = item.Shape()[0]
			row, err = row.meet(ShapeAttr{true, item.Shape()[1:]})
		case usual != ir.Dynamic:
			lengths[i] = usual
		case i < len(leading):
			lengths[i] = leading[i]
		default:
			err = fmt.Errorf("item %d is not set, and the number of its rows is not known", i)
		}
		if total += lengths[i]; err == nil && (lengths[i] < 0 || total < 0) {
			err = fmt.Errorf("item %d cannot have %d rows", i, lengths[i])
		}
		if err != nil {
			return nil, err
		}
	}
	if !row.static() {
		return nil, errors.New("no item is set, and the shape of a row is not fully known")
	}
	all, err := join(env, dtype, append([]int{total}, row.Dims...), items, func(i int) int { return lengths[i] * tensor.Shape(row.Dims).Len() })
	return []*tensor.Tensor{all, tensor.FromInts(tensor.I64, lengths, len(lengths))}, err
}

func (*TensorListLengthOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	l, err := listIn(in[0])
	return []*tensor.Tensor{tensor.Scalar(int32(l.length))}, err
}

func (op *TensorListElementShapeOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	l, err := listIn(in[0])
	if err != nil {
		return nil, err
	}
	dtype := op.ElementShape.Type().DType()
	if !dtype.IsSigned() {
		return nil, fmt.Errorf("a shape cannot be a %v", op.ElementShape.Type())
	}
	return []*tensor.Tensor{l.itemShape().Tensor(dtype)}, nil
}
