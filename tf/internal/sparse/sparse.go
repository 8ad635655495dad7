// Package sparse holds the loops of the ops on sparse and ragged tensors.
package sparse

import (
	"errors"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
)

// Tensor is a tensor that lists some of its elements.
type Tensor struct {
	Indices []int64        // the coordinates of each value in turn
	Values  *tensor.Tensor // a vector
	Shape   []int
}

// New returns the sparse tensor of three parts whose shapes fit together.
func New(indices, values, shape *tensor.Tensor) Tensor {
	return Tensor{kernel.Indices(indices), values, shape.Ints()}
}

// Parts returns the matrix of indices, the values and the shape.
func (t Tensor) Parts() []*tensor.Tensor {
	rank := len(t.Shape)
	return []*tensor.Tensor{tensor.Of(t.Indices, t.Values.Len(), rank), t.Values, tensor.FromInts(tensor.I64, t.Shape, rank)}
}

func (t Tensor) index(i int) []int64 { return t.Indices[i*len(t.Shape):][:len(t.Shape)] }

// Coordinates returns each value's coordinate along an axis, which must be in range.
func (t Tensor) Coordinates(axis int) ([]int64, error) {
	if axis >= len(t.Shape) {
		return nil, fmt.Errorf("the sparse tensor has shape %v, and needs a dimension %d", t.Shape, axis)
	}
	coordinates := make([]int64, t.Values.Len())
	for i := range coordinates {
		if coordinates[i] = t.index(i)[axis]; coordinates[i] < 0 || coordinates[i] >= int64(t.Shape[axis]) {
			return nil, t.outOfBounds(i)
		}
	}
	return coordinates, nil
}

func (t Tensor) outOfBounds(i int) error {
	return fmt.Errorf("indices[%d] is %v, which is outside the shape %v", i, t.index(i), t.Shape)
}

// Offsets returns where each value lies in the dense tensor, in row-major order. The
// axes that are dropped, which may be none, do not count.
func (t Tensor) Offsets(dropped ...int) ([]int64, error) {
	if err := tensor.Shape(t.Shape).Check(); err != nil {
		return nil, err
	}
	offsets := make([]int64, t.Values.Len())
	for i := range offsets {
		for d, c := range t.index(i) {
			if c < 0 || c >= int64(t.Shape[d]) {
				return nil, t.outOfBounds(i)
			}
			if !slices.Contains(dropped, d) {
				offsets[i] = offsets[i]*int64(t.Shape[d]) + c
			}
		}
	}
	return offsets, nil
}

// Dense returns t with the scalar fill for the elements that it does not list. If strict,
// the indices must be in row-major order, without repeats.
func (t Tensor) Dense(m rows.Memory, fill *tensor.Tensor, strict bool) (*tensor.Tensor, error) {
	offsets, err := t.Offsets()
	if err != nil {
		return nil, err
	}
	for i := 1; strict && i < len(offsets); i++ {
		if offsets[i] <= offsets[i-1] {
			return nil, fmt.Errorf("indices[%d] is %v, which is repeated or out of order", i, t.index(i))
		}
	}
	out, err := rows.Filled(m, fill, t.Shape...)
	if err == nil {
		rows.Copy(out, offsets, t.Values, nil, 1)
	}
	return out, err
}

// byRow groups t's values by their first coordinate, as [rows.Group] does.
func (t Tensor) byRow(m rows.Memory) (order, splits []int64, err error) {
	ids, err := t.Coordinates(0)
	if err == nil {
		err = rows.Reserve(m, tensor.I64, t.Shape[0], len(t.Shape))
	}
	if err != nil {
		return nil, nil, err
	}
	order, splits = rows.Group(ids, t.Shape[0])
	return order, splits, nil
}

// fillsRowsInOrder reports whether t's values are ordered by row, and each row has one.
func (t Tensor) fillsRowsInOrder() bool {
	row, rank := int64(-1), len(t.Shape)
	for at := 0; rank > 0 && at < len(t.Indices); at += rank {
		if next := t.Indices[at]; next < max(row, 0) || next > row+1 {
			return false
		}
		row = t.Indices[at]
	}
	return rank > 0 && row+1 == int64(t.Shape[0])
}

// FillEmptyRows returns t ordered by row, with fill at the start of each row that had no
// value. It also returns which rows those were, and where each of t's values went.
func (t Tensor) FillEmptyRows(m rows.Memory, fill *tensor.Tensor) (filled Tensor, empty []bool, places []int64, err error) {
	if t.fillsRowsInOrder() {
		places = make([]int64, t.Values.Len())
		for i := range places {
			places[i] = int64(i)
		}
		return t, make([]bool, t.Shape[0]), places, nil
	}
	order, splits, err := t.byRow(m)
	if err != nil {
		return Tensor{}, nil, nil, err
	}
	empty, places = make([]bool, t.Shape[0]), make([]int64, len(order))
	n := len(order)
	for r := range empty {
		if empty[r] = splits[r] == splits[r+1]; empty[r] {
			n++
		}
	}
	filled = Tensor{Indices: make([]int64, n*len(t.Shape)), Shape: t.Shape}
	next := 0
	for r := range empty {
		if empty[r] {
			filled.index(next)[0] = int64(r)
			next++
		}
		for _, i := range order[splits[r]:splits[r+1]] {
			copy(filled.index(next), t.index(int(i)))
			places[i] = int64(next)
			next++
		}
	}
	if filled.Values, err = rows.Filled(m, fill, n); err == nil {
		rows.Copy(filled.Values, places, t.Values, nil, 1)
	}
	return filled, empty, places, err
}

// Reshape returns the coordinates that a matrix of them has when the shape from becomes to,
// and that shape with its one -1, if any, worked out.
func Reshape(m rows.Memory, indices *tensor.Tensor, from, to []int) (*tensor.Tensor, []int, error) {
	open := slices.Index(to, -1)
	shape := slices.Clone(to)
	if open >= 0 {
		shape[open] = 1
	}
	if err := errors.Join(tensor.Shape(from).Check(), tensor.Shape(shape).Check()); err != nil {
		return nil, nil, err
	}
	size, known := tensor.Shape(from).Len(), tensor.Shape(shape).Len()
	if open >= 0 && known > 0 {
		shape[open] = size / known
	}
	n := indices.Shape()[0]
	switch {
	case tensor.Shape(shape).Len() != size || open >= 0 && known == 0:
		return nil, nil, fmt.Errorf("a sparse tensor of shape %v cannot be given the shape %v", from, to)
	case slices.Equal(from, shape):
		return indices, shape, nil
	case size == 0 && n > 0:
		return nil, nil, fmt.Errorf("a sparse tensor of shape %v cannot hold %d values", from, n)
	}
	if err := rows.Reserve(m, tensor.I64, n, len(shape)); err != nil {
		return nil, nil, err
	}
	in, out := Tensor{Indices: kernel.Indices(indices), Shape: from}, Tensor{Indices: make([]int64, n*len(shape)), Shape: shape}
	strides := tensor.Shape(shape).Strides()
	for i := range n {
		var offset int64
		for d, c := range in.index(i) {
			offset = offset*int64(from[d]) + c
		}
		for d, stride := range strides {
			out.index(i)[d], offset = offset/int64(stride), offset%int64(stride)
		}
	}
	return tensor.Of(out.Indices, n, len(shape)), shape, nil
}

// take returns the values of t at picks.
func (t Tensor) take(picks []int64) Tensor {
	return Tensor{kernel.Indices(rows.Take(t.Parts()[0], picks)), rows.Take(t.Values, picks), t.Shape}
}

// Reorder returns t with its values in row-major order.
func (t Tensor) Reorder() Tensor {
	order := make([]int64, t.Values.Len())
	for i := range order {
		order[i] = int64(i)
	}
	slices.SortStableFunc(order, func(a, b int64) int { return slices.Compare(t.index(int(a)), t.index(int(b))) })
	return t.take(order)
}

// Slice returns the part of t that begins at start and has the given size, or what there is of it.
func (t Tensor) Slice(start, size []int) Tensor {
	picks := []int64{}
next:
	for i := range t.Values.Len() {
		for d, c := range t.index(i) {
			if int(c) < start[d] || int(c)-start[d] >= size[d] {
				continue next
			}
		}
		picks = append(picks, int64(i))
	}
	out := t.take(picks)
	out.Shape = make([]int, len(t.Shape))
	for d, n := range t.Shape {
		out.Shape[d] = max(min(size[d], n-start[d]), 0)
		for i := range picks {
			out.index(i)[d] -= int64(start[d])
		}
	}
	return out
}

// Concat joins one or more tensors of the same rank along an axis.
func Concat(parts []Tensor, axis int) (Tensor, error) {
	out := Tensor{Shape: slices.Clone(parts[0].Shape)}
	out.Shape[axis] = 0
	values := make([]*tensor.Tensor, len(parts))
	for p, part := range parts {
		if !slices.Equal(part.Shape[:axis], out.Shape[:axis]) || !slices.Equal(part.Shape[axis+1:], out.Shape[axis+1:]) {
			return Tensor{}, fmt.Errorf("shapes %v and %v may differ only along axis %d", parts[0].Shape, part.Shape, axis)
		}
		first := len(out.Indices)
		out.Indices, values[p] = append(out.Indices, part.Indices...), part.Values
		for i := first + axis; i < len(out.Indices); i += len(out.Shape) {
			out.Indices[i] += int64(out.Shape[axis])
		}
		out.Shape[axis] += part.Shape[axis]
	}
	out.Values = kernel.Concatenate(values, 0)
	return out.Reorder(), nil
}

// OnlyRow returns a tensor whose first dimension is 1 without that dimension.
func OnlyRow(t Tensor) Tensor {
	out := Tensor{make([]int64, 0, t.Values.Len()*(len(t.Shape)-1)), t.Values, t.Shape[1:]}
	for i := range t.Values.Len() {
		out.Indices = append(out.Indices, t.index(i)[1:]...)
	}
	return out
}
