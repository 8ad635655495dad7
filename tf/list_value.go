package tf

import (
	"errors"
	"fmt"
	"iter"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
)

// maxListLength keeps a list, whose items need not exist, from asking for any amount of memory.
const maxListLength = 1 << 26

// itemOverhead is about the bytes that an item takes beside its elements.
const itemOverhead = 128

// list is a tensor list at run time. It never changes: its items are the leaves of a
// tree, so that setting one copies only the path to it.
type list struct {
	length   int
	capacity int            // negative if there is none
	shape    *tensor.Tensor // what every item must fit, in the form that [ItemShape] reads
	height   int
	size     int64          // of the items
	root     *tensor.Tensor // a tuple of subtrees or items; nil where nothing is set
}

const (
	fanoutBits = 4
	fanout     = 1 << fanoutBits
)

var anyShape = tensor.Scalar[int32](ir.Dynamic)

// ItemShape reads the element_shape operand of a list op: a vector in which -1 is an
// unknown size, or the scalar -1 for an unknown rank.
func ItemShape(t *tensor.Tensor) (ShapeAttr, error) {
	switch {
	case !t.DType().IsInteger() || t.Rank() > 1 || t.Len() > maxShapeOperand:
	case t.Rank() == 0 && t.IntAt(0) == ir.Dynamic:
		return ShapeAttr{}, nil
	case t.Rank() == 1 && !slices.ContainsFunc(t.Ints(), func(size int) bool { return size < ir.Dynamic }):
		return ShapeAttr{true, t.Ints()}, nil
	}
	return ShapeAttr{}, fmt.Errorf("the element shape must be a vector of sizes or -1, but is %v", t)
}

// Tensor returns the shape in the form that [ItemShape] reads.
func (a ShapeAttr) Tensor(dtype tensor.DType) *tensor.Tensor {
	if !a.Ranked {
		return tensor.FromInts(dtype, []int{ir.Dynamic})
	}
	return tensor.FromInts(dtype, a.Dims, len(a.Dims))
}

func (a ShapeAttr) static() bool { return a.Ranked && !slices.Contains(a.Dims, ir.Dynamic) }

// meet returns the shape that holds what both know.
func (a ShapeAttr) meet(b ShapeAttr) (ShapeAttr, error) {
	if !a.Ranked {
		return b, nil
	}
	if !b.Ranked || slices.Equal(a.Dims, b.Dims) {
		return a, nil
	}
	both, ok := ir.MeetShape(ir.Tensor(tensor.Bool, a.Dims...), ir.Tensor(tensor.Bool, b.Dims...))
	if !ok {
		return a, fmt.Errorf("the shapes %v and %v of the list's items do not agree", a.Dims, b.Dims)
	}
	return ShapeAttr{true, both.Dims()}, nil
}

func newList(shape *tensor.Tensor, length int) (list, error) {
	if _, err := ItemShape(shape); err != nil {
		return list{}, err
	}
	return list{capacity: -1, shape: shape.Clone()}.resized(length)
}

// listIn returns the list that a variant holds.
func listIn(variant *tensor.Tensor) (list, error) {
	if variant.DType() == tensor.Tuple && variant.Rank() == 0 {
		if parts, _ := tensor.As[*tensor.Tensor](tensor.Data[*tensor.Tensor](variant)[0]); len(parts) == 3 {
			if header, _ := tensor.As[int64](parts[0]); len(header) == 4 {
				return list{length: int(header[0]), capacity: int(header[1]), height: int(header[2]), size: header[3], shape: parts[1], root: parts[2]}, nil
			}
		}
	}
	return list{}, errors.New("the operand is not a tensor list")
}

// variant is the inverse of [listIn].
func (l list) variant() *tensor.Tensor {
	header := tensor.Vector(int64(l.length), int64(l.capacity), int64(l.height), l.size)
	return tensor.Scalar(tensor.Opaque(l.size+int64(l.length)*itemOverhead, header, l.shape, l.root))
}

func children(node *tensor.Tensor) []*tensor.Tensor { return tensor.Data[*tensor.Tensor](node) }

// at returns item i, or nil if it is not set.
func (l list) at(i int) *tensor.Tensor {
	if i>>(l.height*fanoutBits) > 0 {
		return nil
	}
	node := l.root
	for level := l.height - 1; level >= 0 && node != nil; level-- {
		node = children(node)[i>>(level*fanoutBits)%fanout]
	}
	return node
}

// with returns the list with item, which it keeps, at index i.
func (l list) with(i int, item *tensor.Tensor) list {
	for ; i>>(l.height*fanoutBits) > 0; l.height++ {
		above := [fanout]*tensor.Tensor{l.root}
		l.root = tensor.Vector(above[:]...)
	}
	old, link := l.root, &l.root
	for level := l.height - 1; level >= 0; level-- {
		copied := make([]*tensor.Tensor, fanout)
		if old != nil {
			copy(copied, children(old))
		}
		*link = tensor.Vector(copied...)
		link = &copied[i>>(level*fanoutBits)%fanout]
		old = *link
	}
	*link, l.size = item, l.size+itemSize(item)-itemSize(old)
	return l
}

func itemSize(item *tensor.Tensor) int64 {
	if item == nil {
		return 0
	}
	return item.Size()
}

// put is [list.with] for an item that must fit the list's shape.
func (l list) put(i int, item *tensor.Tensor) (list, error) {
	if err := l.checkIndex(i); err != nil {
		return l, err
	}
	if _, err := l.itemShape().meet(ShapeAttr{true, item.Shape()}); err != nil {
		return l, err
	}
	return l.with(i, item), nil
}

func (l list) checkIndex(i int) error {
	if i < 0 || i >= l.length {
		return fmt.Errorf("index is %d, which is not in [0, %d)", i, l.length)
	}
	return nil
}

func (l list) resized(length int) (list, error) {
	if length < 0 || length > maxListLength {
		return l, fmt.Errorf("the length of a list must be in [0, %d], but is %d", maxListLength, length)
	}
	for i := length; i < l.length; i++ {
		if l.at(i) != nil {
			l = l.with(i, nil)
		}
	}
	l.length = length
	return l, nil
}

// items yields each item, or nil for one that is not set.
func (l list) items() iter.Seq[*tensor.Tensor] {
	return func(yield func(*tensor.Tensor) bool) {
		for i := 0; i < l.length && yield(l.at(i)); i++ {
		}
	}
}

func (l list) itemShape() ShapeAttr {
	shape, _ := ItemShape(l.shape) // newList has checked it
	return shape
}

// shapeWith returns what the list and an element_shape operand say of the items' shape.
func (l list) shapeWith(operand *tensor.Tensor) (ShapeAttr, error) {
	shape, err := ItemShape(operand)
	if err != nil {
		return shape, err
	}
	return shape.meet(l.itemShape())
}

// commonShape returns the dimensions that agree with shape and with each item that is set.
func commonShape(shape ShapeAttr, items iter.Seq[*tensor.Tensor]) (dims []int, err error) {
	for item := range items {
		if item != nil {
			if shape, err = shape.meet(ShapeAttr{true, item.Shape()}); err != nil {
				return nil, err
			}
		}
	}
	if !shape.static() {
		return nil, fmt.Errorf("no item is set, and the element shape %s is not fully known", ir.AttrString(shape))
	}
	return shape.Dims, nil
}

// zeros is [tensor.Zeros] for dimensions that a program chose.
func zeros(env *ir.Env, dtype tensor.DType, dims ...int) (*tensor.Tensor, error) {
	if err := rows.Reserve(env, dtype, dims...); err != nil {
		return nil, err
	}
	return tensor.Zeros(dtype, dims...), nil
}

// join returns the tensor of the given dimensions whose elements are those of the
// items, in order. An item that is not set stands for sizeOf(i) zeros.
func join(env *ir.Env, dtype tensor.DType, dims []int, items []*tensor.Tensor, sizeOf func(i int) int) (*tensor.Tensor, error) {
	if err := rows.Reserve(env, dtype, dims...); err != nil {
		return nil, err
	}
	parts, unset := make([]*tensor.Tensor, len(items)), tensor.Zeros(dtype, 0)
	for i, item := range items {
		switch {
		case item == nil:
			if unset.Len() != sizeOf(i) {
				unset = tensor.Zeros(dtype, sizeOf(i))
			}
			item = unset
		case item.DType() != dtype:
			return nil, fmt.Errorf("the list holds %v, not %v", item.DType(), dtype)
		}
		parts[i] = item
	}
	return kernel.Interleave(env.NewResult(dtype, dims...), parts, 1), nil
}

// rowsOf returns a copy of n rows of x, from first on.
func rowsOf(x *tensor.Tensor, first, n int) *tensor.Tensor {
	starts, dims := make([]int, x.Rank()), slices.Clone(x.Shape())
	starts[0], dims[0] = first, n
	return kernel.Slice(x, starts, nil, dims)
}

// scattered returns the list with row i of x at indices[i], grown as far as that needs.
func (l list) scattered(env *ir.Env, x *tensor.Tensor, indices []int) (list, error) {
	if x.Rank() == 0 || x.Shape()[0] != len(indices) {
		return l, fmt.Errorf("a %v does not have %d rows", ir.TypeOf(x), len(indices))
	}
	if err := env.Reserve(x.Size() + bytesFor(itemOverhead, int64(len(indices)))); err != nil {
		return l, err
	}
	for i, index := range indices {
		row, err := rowsOf(x, i, 1).Reshape(x.Shape()[1:]...)
		if err == nil && index >= l.length {
			l, err = l.resized(index + 1)
		}
		if err == nil {
			l, err = l.put(index, row)
		}
		if err != nil {
			return l, err
		}
	}
	return l, nil
}
