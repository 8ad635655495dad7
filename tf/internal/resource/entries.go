package resource

import (
	"cmp"
	"slices"

	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
)

// entries is a table's content: a row of keys and of values for each entry.
type entries struct {
	index        index
	keys, values matrix
	free         []int64 // the rows that hold no entry
	text         int64   // the bytes of the strings in all rows
}

// end returns the number of the first row that has never held an entry.
func (e *entries) end() int { return e.index.len() + len(e.free) }

func (e *entries) room() int { return e.keys.Len() / e.keys.width }

// rowSize returns the bytes of a row, with its part of the index but without text.
func (e *entries) rowSize() int64 {
	const inIndex = 48
	return inIndex + int64(2*e.keys.width*e.keys.DType().Size()) + int64(e.values.width*e.values.DType().Size())
}

func (e *entries) size() int64 { return int64(e.room())*e.rowSize() + e.text }

func (e *entries) insert(env Env, keys, values *tensor.Tensor) error {
	n := keys.Len() / e.keys.width
	text := textOf(keys) + textOf(values)
	if err := cmp.Or(env.Announce(text), env.Reserve(text)); err != nil {
		return err
	}
	if err := e.makeRoom(env, e.index.len()+n); err != nil {
		return err
	}
	inBatches(n, e.keys.width+e.values.width, func(first, end int) {
		e.put(ownText(matrix{keys, e.keys.width}.cut(first, end)), ownText(matrix{values, e.values.width}.cut(first, end)))
	})
	return nil
}

func (e *entries) remove(keys *tensor.Tensor) {
	inBatches(keys.Len()/e.keys.width, e.keys.width, func(first, end int) {
		e.free = append(e.free, e.index.remove(matrix{keys, e.keys.width}.cut(first, end))...)
	})
}

// makeRoom sees to it that there are so many rows.
func (e *entries) makeRoom(env Env, need int) error {
	if need <= e.room() {
		return nil
	}
	room := max(need, 2*e.room())
	if err := cmp.Or(env.Announce(int64(room)*e.rowSize()), rows.Reserve(env, tensor.U8, room, int(e.rowSize()))); err != nil {
		return err
	}
	for _, r := range []*matrix{&e.keys, &e.values} {
		grown := tensor.Zeros(r.DType(), room*r.width)
		matrix{grown, r.Len()}.put([]int64{0}, r.Tensor)
		r.Tensor = grown
	}
	return nil
}

func (e *entries) put(keys, values *tensor.Tensor) {
	next := e.end()
	places := e.index.place(keys, func() (row int64) {
		if n := len(e.free); n > 0 {
			row, e.free = e.free[n-1], e.free[:n-1]
			return row
		}
		next++
		return int64(next - 1)
	})
	e.text += e.keys.put(places, keys) + e.values.put(places, values)
}

// used returns the rows that hold an entry, in order.
func (e *entries) used() []int64 {
	places := make([]int64, e.end())
	for i := range places {
		places[i] = int64(i)
	}
	for _, row := range e.free {
		places[row] = -1
	}
	return slices.DeleteFunc(places, func(row int64) bool { return row < 0 })
}

// holds reports whether each of the keys has the value that goes with it.
func (e *entries) holds(keys, values *tensor.Tensor) bool {
	places := e.index.find(keys)
	return !slices.Contains(places, -1) && e.values.take(places, values.Shape()...).Identical(values)
}
