package passes

import (
	"errors"
	"fmt"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// The most elements of a buffer. A list that is pushed onto may never come near its capacity.
const (
	maxBuffer        = 1 << 30
	maxGrowingBuffer = 1 << 24
)

var (
	errOrigin    = errors.New("the list or stack does not come from an op that makes one of a known capacity")
	errCapacity  = errors.New("the number of items has no constant limit")
	errItemShape = errors.New("the items do not have one static shape")
)

// layout describes a buffer, which holds the items of a list or a stack as its rows.
type layout struct {
	item     *ir.Type
	capacity int
}

// admit refines the item type by that of one item, and reports whether the two agree.
func (l *layout) admit(item *ir.Type) bool {
	ok := true
	if l.item != nil {
		item, ok = ir.Meet(l.item, item)
	}
	if ok {
		l.item = item
	}
	return ok
}

// check reports why there can be no such buffer of at most limit elements.
func (l *layout) check(limit int) error {
	switch {
	case l.capacity < 0:
		return errCapacity
	case l.item == nil || !l.item.Static():
		return errItemShape
	case !l.item.DType().IsPlain():
		return fmt.Errorf("a buffer cannot hold %v", l.item.Elem())
	}
	if n := l.buffer().Len(); l.capacity == 0 || n < 0 || n > limit {
		return fmt.Errorf("a buffer of type %v would have no rows, or be too large", l.buffer())
	}
	return nil
}

func (l *layout) buffer() *ir.Type { return l.rows(l.capacity) }

func (l *layout) rows(n int) *ir.Type { return l.item.WithDims(append([]int{n}, l.item.Dims()...)...) }

func (l *layout) zeros(b *builder.Builder) *ir.Value {
	value, _ := ir.DenseOf(l.buffer(), tensor.Zeros(l.item.DType())) // one element is a splat
	return denseConstant(b, value)
}

func (l *layout) get(b *builder.Builder, buffer, i *ir.Value) *ir.Value {
	row := l.rows(1)
	slice := &tf.XlaDynamicSliceOp{Input: buffer, StartIndices: l.startOf(b, i), SizeIndices: vector(b, row.Dims()...)}
	return reshape(b, builder.Create(b, slice, row).Output, l.item.Dims()...)
}

func (l *layout) set(b *builder.Builder, buffer, i, item *ir.Value) *ir.Value {
	update := &tf.XlaDynamicUpdateSliceOp{Input: buffer, Update: reshape(b, item, l.rows(1).Dims()...), Indices: l.startOf(b, i)}
	return builder.Create(b, update, l.buffer()).Output
}

func (l *layout) startOf(b *builder.Builder, row *ir.Value) *ir.Value {
	return pack(b, row, make([]int, l.item.Rank()))
}

// pack returns the vector of a scalar and some constants.
func pack(b *builder.Builder, first *ir.Value, rest []int) *ir.Value {
	values := []*ir.Value{first}
	for _, n := range rest {
		values = append(values, scalar(b, n))
	}
	return builder.Create(b, &tf.PackOp{Values: values}, ir.Tensor(tensor.I32, len(values))).Output
}
